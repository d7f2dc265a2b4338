// Reading recordings. They are made here, by the program ffmpeg, from one of Debian's pocketsphinx-testdata.
#include <doctest/doctest.h>
#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <whisper/windows.hpp>

using namespace whisper;

namespace {

using doctest::Contains;

const std::string speech = "/usr/share/pocketsphinx/test/data/librivox/sense_and_sensibility_01_austen_64kb-0870.wav";
constexpr double length = 7.1;

std::string bytes_of(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

std::string with_hole(std::string bytes) {
  return bytes.replace(bytes.size() / 2, bytes.size() / 8, bytes.size() / 8, 'x');
}

struct Heard {
  double seconds = 0;
  Flaw flaw{"", false};
};

Heard hear(const std::string& path) {
  AudioReader reader(path);
  Samples samples;
  while (reader.read(samples)) continue;
  return {static_cast<double>(samples.size()) / sample_rate, reader.flaw().value_or(Flaw{"", false})};
}

/// Encoders add up to a few frames of silence.
void check_whole(const std::string& path, double seconds = length) {
  const Heard heard = hear(path);
  CHECK_MESSAGE((seconds - 0.01 < heard.seconds && heard.seconds < seconds * 1.03), path, ": ", heard.seconds, " s");
  CHECK(heard.flaw.cause.empty());
}

void check_loss(const std::string& path, const char* cause) {
  const Heard heard = hear(path);
  CHECK_MESSAGE((heard.flaw.is_loss && heard.seconds > 0.9), path);
  CHECK(heard.flaw.cause.c_str() == Contains(cause));
}

/// The output of a shell's command, as a file's name.
class Pipe {
 public:
  explicit Pipe(const std::string& command) : file_(popen(command.c_str(), "r"), pclose) {}
  std::string path() const { return "/dev/fd/" + std::to_string(fileno(file_.get())); }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

/// Each test works in an empty folder.
class InFolder {
 public:
  InFolder() {
    REQUIRE(mkdtemp(folder_.data()));
    std::filesystem::current_path(folder_);
  }
  ~InFolder() {
    std::filesystem::current_path(before_);
    std::filesystem::remove_all(folder_);
  }

  static void ffmpeg(const std::string& arguments) {
    REQUIRE(std::system(("ffmpeg -nostdin -v error -i " + speech + ' ' + arguments).c_str()) == 0);
  }

  static std::string write(const std::string& name, const std::string& bytes) {
    std::ofstream(name, std::ios::binary) << bytes;
    return name;
  }

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
  std::string folder_ = std::filesystem::temp_directory_path() / "axial-XXXXXX";
};

}  // namespace

TEST_CASE_FIXTURE(InFolder, "the usual formats are read whole, from a file and from a pipe") {
  ffmpeg(
      "a.flac a.ogg a.opus a.mp3 a.m4a a.aac a.webm a.aiff a.au a.caf a.w64 -ar 44100 -ac 2 -c:a pcm_s24le a.wav "
      "-q:a 2 -write_xing 0 no_xing.mp3");
  for (const auto& entry : std::filesystem::directory_iterator(".")) {
    check_whole(entry.path());
    check_whole(Pipe("cat " + entry.path().string()).path());
  }
}

TEST_CASE_FIXTURE(InFolder, "a WAV file gives its exact samples, also if its header has no length or is big-endian") {
  const std::string wav = bytes_of(speech);
  Samples expected;
  for (std::size_t i = 44; i < wav.size(); i += 2)
    expected.push_back(static_cast<float>(static_cast<signed char>(wav[i + 1]) * 256 + (wav[i] & 255)) / 32768);
  CHECK(read_audio(speech) == expected);
  for (const char* size : {"\0\0\0\0", "\xFF\xFF\xFF\xFF", "\0\xF0\xFF\x7F"})
    CHECK(read_audio(write("a.wav", std::string(wav).replace(4, 4, size, 4).replace(40, 4, size, 4))) == expected);
  std::string big = std::string(wav).replace(0, 4, "RIFX");
  for (const int at : {4, 16, 24, 28, 40}) std::reverse(&big[at], &big[at] + 4);
  for (const int at : {20, 22, 32, 34}) std::swap(big[at], big[at + 1]);
  for (std::size_t at = 44; at < big.size(); at += 2) std::swap(big[at], big[at + 1]);
  CHECK(read_audio(write("big.wav", big)) == expected);
}

TEST_CASE_FIXTURE(InFolder, "a size of about 2 GiB in a header is no promise") {
  ffmpeg("a.au");
  check_whole(write("b.au", bytes_of("a.au").replace(8, 4, "\x7F\0\0\0", 4)));
}

TEST_CASE_FIXTURE(InFolder, "every channel is heard") {
  ffmpeg("-af 'pan=5.1|LFE=c0' six.wav -af 'pan=hexadecagonal|c10=c0' sixteen.wav");
  const Samples alone = read_audio(speech);
  for (const auto& [name, channels] : {std::pair{"six.wav", 6.0F}, {"sixteen.wav", 16.0F}}) {
    const Samples mixed = read_audio(name);
    CHECK(std::equal(mixed.begin(), mixed.end(), alone.begin(), alone.end(),
                     [count = channels](float a, float b) { return std::abs(a * count - b) < 1e-4; }));
  }
}

TEST_CASE_FIXTURE(InFolder, "joined files are read whole, also where the rate and the channels change") {
  ffmpeg("a.mp3 a.aac a.ogg a.opus -ar 48000 -ac 2 b.mp3 -ar 48000 -ac 2 b.aac -ar 48000 -ac 2 b.ogg -ac 2 b.opus");
  for (const std::string kind : {".mp3", ".aac", ".ogg", ".opus"})
    check_whole(write("joined" + kind, bytes_of("a" + kind) + bytes_of("b" + kind) + bytes_of("a" + kind)), 3 * length);
}

TEST_CASE_FIXTURE(InFolder, "cover art and video are passed over, and a second track is mentioned") {
  const std::string cover = " -map 0 -map 1 -c:v png -disposition:v attached_pic ";
  ffmpeg("-f lavfi -i color=s=200x200:d=0.04,noise=alls=99 -f lavfi -i color=s=16x16:r=2:d=20" + cover + "a.mp3" +
         cover + "a.m4a" + cover +
         "a.flac -map 2 -map 0 -c:v mpeg4 video.mp4 -map 0 -map 0 two.mka -map 2 -c:v mpeg4 mute.mp4");
  for (const char* name : {"a.mp3", "a.m4a", "a.flac", "video.mp4"}) check_whole(name);
  check_whole(write("joined.mp3", bytes_of("a.mp3") + bytes_of("a.mp3")), 2 * length);
  const Flaw flaw = hear("two.mka").flaw;
  CHECK((flaw.cause == "two.mka: only one of its 2 audio tracks was read" && !flaw.is_loss));
  CHECK_THROWS_WITH(hear("mute.mp4"), Contains("it has no audio track"));
}

TEST_CASE_FIXTURE(InFolder, "sound that is lost is reported, and the rest is read") {
  ffmpeg("a.wav a.flac a.mp3 -movflags +faststart a.m4a a.webm a.ogg -write_xing 0 plain.mp3 late_index.m4a");
  const auto half = [](const std::string& name) {
    return write("half_" + name, bytes_of(name).substr(0, bytes_of(name).size() / 2));
  };
  for (const char* name : {"a.wav", "a.flac", "a.mp3"}) check_loss(half(name), "it is cut short");
  for (const char* name : {"a.m4a", "a.webm"}) check_loss(half(name), "it is damaged near 3.");
  CHECK_THROWS_WITH(hear(half("late_index.m4a")), Contains("moov atom not found"));
  for (const std::string name : {"a.flac", "a.mp3", "plain.mp3", "a.m4a", "a.ogg"})
    check_loss(write("hole_" + name, with_hole(bytes_of(name))), "it is damaged");
  for (const std::string name : {"a.wav", "a.m4a"})
    check_loss(write("twice_" + name, bytes_of(name) + bytes_of(name)), "several files joined");
  check_loss(write("stale.wav", bytes_of(speech).replace(40, 4, "\0\x80\0\0", 4)), "a wrong length in its header");
  CHECK_THROWS_AS(read_audio("stale.wav"), AudioError);
}

TEST_CASE_FIXTURE(InFolder, "absurd samples and rates are refused") {
  ffmpeg("-c:a pcm_f32le a.wav");
  CHECK_THROWS_WITH(hear(write("nan.wav", bytes_of("a.wav").replace(1000, 8, 8, '\xFF'))), Contains("NaN"));
  CHECK_THROWS_WITH(hear(write("slow.wav", bytes_of(speech).replace(24, 4, "\1\0\0\0", 4))),
                    Contains("1 Hz is too low"));
}

TEST_CASE_FIXTURE(InFolder, "a name is a local file, and a playlist opens no other") {
  ffmpeg("a.mp3");
  for (const char* name : {"12:30.mp3", "concat:a.mp3|a.mp3", "file:b.mp3", "%d?.mp3"})
    check_whole(write(name, bytes_of("a.mp3")));
  CHECK_THROWS_WITH(hear("file:a.mp3"), Contains("No such file"));
  for (const std::string& list :
       {write("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:8\n#EXTINF:7,\na.mp3\n#EXT-X-ENDLIST\n"),
        write("list.txt", "ffconcat version 1.0\nfile a.mp3\n")}) {
    CHECK_THROWS_WITH(hear(list), Contains("cannot read it as audio"));
  }
}

TEST_CASE("ten minutes take no more memory than two") {
  const Pipe pipe("ffmpeg -nostdin -v error -f lavfi -i anullsrc=r=48000:cl=mono:n=48000 -t 600 -f wav -");
  AudioReader reader(pipe.path());
  std::size_t samples = 0, early = 0, late = 0;
  for (Samples ahead, window; !(window = read_window(reader, ahead)).empty(); samples += window.size()) {
    std::size_t& peak = samples < 120 * sample_rate ? early : late;
    peak = std::max(peak, mallinfo2().uordblks + mallinfo2().hblkhd);
  }
  CHECK(samples == 600 * sample_rate);
  // FFmpeg keeps an index of up to 1 MiB. The samples would take 30 MB.
  CHECK(late <= early + 2000000);
}
