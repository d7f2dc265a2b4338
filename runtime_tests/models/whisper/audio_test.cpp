// Reading recordings. They are made here, by the program ffmpeg, from one of Debian's pocketsphinx-testdata.
#include <doctest/doctest.h>
#include <malloc.h>
#include <unistd.h>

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
  Flaws flaws;
};

Heard hear(const std::string& path) {
  AudioReader reader(path);
  Samples samples;
  while (reader.read(samples)) continue;
  return {static_cast<double>(samples.size()) / sample_rate, reader.flaws()};
}

/// Encoders add up to a few frames of silence.
void check_whole(const std::string& path, double seconds = length, const std::string& skipped = "") {
  const Heard heard = hear(path);
  CHECK_MESSAGE((seconds - 0.01 < heard.seconds && heard.seconds < seconds * 1.03), path, ": ", heard.seconds, " s");
  CHECK(heard.flaws.loss == "");
  CHECK(heard.flaws.skipped == skipped);
}

/// While it lives, the output of a shell's command is standard input.
class Piped {
 public:
  explicit Piped(const std::string& command) : file_(popen(command.c_str(), "r"), pclose) {
    dup2(fileno(file_.get()), STDIN_FILENO);
  }
  ~Piped() {
    dup2(before_, STDIN_FILENO);
    close(before_);
  }

 private:
  int before_ = dup(STDIN_FILENO);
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

TEST_CASE_FIXTURE(InFolder, "the usual formats are read whole, from a file and from standard input") {
  ffmpeg(
      "a.flac a.ogg a.opus a.mp3 -movflags +faststart a.m4a a.aac a.webm a.aiff a.au a.caf a.w64 "
      "-ar 44100 -ac 2 -c:a pcm_s24le a.wav -q:a 2 -write_xing 0 no_xing.mp3 -output_ts_offset 5 late_start.webm");
  for (const auto& entry : std::filesystem::directory_iterator(".")) {
    check_whole(entry.path());
    const Piped piped("cat " + entry.path().string());
    check_whole("-");
  }
}

TEST_CASE_FIXTURE(InFolder, "a WAV file gives its exact samples, also if its header has no length") {
  const std::string wav = bytes_of(speech);
  Samples expected;
  for (std::size_t i = 44; i < wav.size(); i += 2)
    expected.push_back(static_cast<float>(static_cast<signed char>(wav[i + 1]) * 256 + (wav[i] & 255)) / 32768);
  CHECK(read_audio(speech) == expected);
  for (const char* size : {"\0\0\0\0", "\xFF\xFF\xFF\xFF", "\0\xF0\xFF\x7F"}) {
    CHECK(read_audio(write("a.wav", std::string(wav).replace(4, 4, size, 4).replace(40, 4, size, 4))) == expected);
    const Piped piped("cat a.wav");
    CHECK(read_audio("-") == expected);
  }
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
  for (const std::string kind : {".mp3", ".aac", ".ogg", ".opus"}) {
    check_whole(write("joined" + kind, bytes_of("a" + kind) + bytes_of("b" + kind) + bytes_of("a" + kind)), 3 * length,
                kind == ".mp3" ? "joined.mp3: skipped 2 packets that cannot be decoded, the first at 7.1 s" : "");
  }
  check_whole(write("twice.mp3", bytes_of("a.mp3") + bytes_of("a.mp3")), 2 * length,
              "twice.mp3: skipped 1 packet that cannot be decoded, the first at 7.1 s");
}

TEST_CASE_FIXTURE(InFolder, "cover art and a longer video are passed over") {
  const std::string cover = " -map 0 -map 1 -c:v png -disposition:v attached_pic ",
                    video = " -map 2 -map 0 -c:v mpeg4 ";
  ffmpeg("-f lavfi -i color=s=200x200:d=0.04,noise=alls=99 -f lavfi -i color=s=16x16:r=2:d=20" + cover + "a.mp3" +
         cover + "a.m4a" + cover + "a.flac" + video + "a.mp4" + video + "a.mkv -map 2 -c:v mpeg4 mute.mp4");
  for (const char* name : {"a.mp3", "a.m4a", "a.flac", "a.mp4", "a.mkv"}) check_whole(name);
  CHECK_THROWS_WITH(hear("mute.mp4"), "mute.mp4: cannot read it as audio: it has no audio track");
}

TEST_CASE_FIXTURE(InFolder, "less sound than a file states is a loss, and the rest is read") {
  ffmpeg("a.flac a.mp3 -movflags +faststart a.m4a a.webm");
  for (const std::string name : {"a.flac", "a.mp3", "a.m4a", "a.webm"}) {
    const std::string bytes = bytes_of(name);
    const Heard half = hear(write("half_" + name, bytes.substr(0, bytes.size() / 2)));
    CHECK((3 < half.seconds && half.seconds < 4));
    CHECK(half.flaws.loss.c_str() == Contains((": only " + seconds_text(half.seconds) + " of its 7.").c_str()));
    const Heard holed = hear(write("hole_" + name, with_hole(bytes)));
    CHECK(holed.seconds > 5);
    CHECK(holed.flaws.loss.c_str() == Contains(" of its 7."));
  }
  CHECK_THROWS_AS(read_audio("half_a.flac"), AudioError);
}

TEST_CASE("an error in reading is a loss, with its cause and its time") {
  const Piped piped("ffmpeg -nostdin -v quiet -f lavfi -i anullsrc=r=16000:cl=mono -t 60 -f wav -");
  AudioReader reader("-");
  Samples samples;
  while (samples.size() < 20 * sample_rate) REQUIRE(reader.read(samples));
  close(STDIN_FILENO);
  while (reader.read(samples)) continue;
  const std::string time = seconds_text(static_cast<double>(samples.size()) / sample_rate);
  CHECK(reader.flaws().loss == "-: cannot read beyond " + time + ": Bad file descriptor");
}

TEST_CASE_FIXTURE(InFolder, "a file of which no packet decodes is refused") {
  ffmpeg("-movflags +faststart a.m4a");
  std::string bytes = bytes_of("a.m4a");
  std::fill(bytes.begin() + static_cast<std::ptrdiff_t>(bytes.find("mdat")) + 4, bytes.end(), '\0');
  CHECK_THROWS_WITH(hear(write("a.m4a", bytes)), "a.m4a: cannot read it as audio: none of its packets can be decoded");
}

TEST_CASE_FIXTURE(InFolder, "absurd samples and rates are refused") {
  ffmpeg("-c:a pcm_f32le a.wav");
  CHECK_THROWS_WITH(hear(write("nan.wav", bytes_of("a.wav").replace(1000, 8, 8, '\xFF'))), Contains("NaN"));
  CHECK_THROWS_WITH(hear(write("slow.wav", bytes_of(speech).replace(24, 4, "\1\0\0\0", 4))),
                    Contains("1 Hz is too low"));
}

TEST_CASE_FIXTURE(InFolder, "a name is a local file") {
  ffmpeg("a.mp3");
  for (const char* name : {"12:30.mp3", "concat:a.mp3|a.mp3", "file:b.mp3", "%d?.mp3"})
    check_whole(write(name, bytes_of("a.mp3")));
  CHECK_THROWS_WITH(hear("file:a.mp3"), Contains("No such file"));
}

TEST_CASE("ten minutes take no more memory than two") {
  const Piped piped("ffmpeg -nostdin -v error -f lavfi -i anullsrc=r=48000:cl=mono:n=48000 -t 600 -f wav -");
  AudioReader reader("-");
  std::size_t samples = 0, early = 0, late = 0;
  for (Samples ahead, window; !(window = read_window(reader, ahead)).empty(); samples += window.size()) {
    std::size_t& peak = samples < 120 * sample_rate ? early : late;
    peak = std::max(peak, mallinfo2().uordblks + mallinfo2().hblkhd);
  }
  CHECK(samples == 600 * sample_rate);
  // FFmpeg keeps an index of up to 1 MiB. The samples would take 30 MB.
  CHECK(late <= early + 2000000);
}
