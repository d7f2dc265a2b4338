#include "audio.hpp"

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libswresample/swresample.h>
}

#include <algorithm>
#include <cmath>
#include <tuple>

namespace whisper {

template <class T, void (*Free)(T**)>
struct Freeing {
  void operator()(T* object) const { Free(&object); }
};

template <class T, void (*Free)(T**)>
using Owned = std::unique_ptr<T, Freeing<T, Free>>;

class AudioReader::Decoding {
 public:
  explicit Decoding(const std::string& path) : path_(path) {
    av_log_set_level(AV_LOG_QUIET);
    // With the prefix no name is a URL, and with the whitelist no playlist opens one.
    const std::string url = path == "-" ? "pipe:0" : "file:" + path;
    AVDictionary* options = nullptr;
    check(av_dict_set(&options, "protocol_whitelist", path == "-" ? "pipe" : "file", 0));
    AVFormatContext* file = nullptr;
    const int status = avformat_open_input(&file, url.c_str(), nullptr, &options);
    av_dict_free(&options);
    file_.reset(file);
    check(status);
    check(avformat_find_stream_info(file, nullptr));

    const AVCodec* codec = nullptr;
    const int index = av_find_best_stream(file, AVMEDIA_TYPE_AUDIO, -1, -1, &codec, 0);
    if (index == AVERROR_STREAM_NOT_FOUND) refuse("it has no audio track");
    stream_ = file->streams[check(index)];
    decoder_.reset(avcodec_alloc_context3(codec));
    if (!decoder_ || !packet_ || !frame_) throw std::bad_alloc();
    check(avcodec_parameters_to_context(decoder_.get(), stream_->codecpar));
    decoder_->pkt_timebase = stream_->time_base;
    check(avcodec_open2(decoder_.get(), codec, nullptr));
  }

  /// Takes one packet. After the last one it returns false, and fills `flaws`.
  bool read(Samples& samples, Flaws& flaws) {
    const int status = av_read_frame(file_.get(), packet_.get());
    if (status < 0) {
      decode(nullptr, samples);
      resample(nullptr, samples);
      flaws = flaws_after(status);
      return false;
    }
    // An empty packet would tell the decoder that the stream has ended.
    if (packet_->stream_index == stream_->index && packet_->size > 0 && !decode(packet_.get(), samples)) {
      if (++refused_ == 1) first_refused_at_ = seconds_;
    }
    av_packet_unref(packet_.get());
    return true;
  }

 private:
  static std::string error_text(int status) {
    char text[AV_ERROR_MAX_STRING_SIZE] = {};
    return av_make_error_string(text, sizeof text, status);
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw AudioError(path_ + ": cannot read it as audio: " + cause);
  }

  int check(int status) const {
    if (status < 0) refuse(error_text(status));
    return status;
  }

  /// Whether the decoder took the packet. Without one, it gives the frames that it holds back.
  bool decode(const AVPacket* packet, Samples& samples) {
    int status = avcodec_send_packet(decoder_.get(), packet);
    while (status >= 0 && (status = avcodec_receive_frame(decoder_.get(), frame_.get())) >= 0) {
      const std::tuple kind{frame_->sample_rate, frame_->ch_layout.nb_channels, frame_->format};
      if (kind != kind_) {
        resample(nullptr, samples);
        kind_ = kind;
        start_resampler();
      }
      resample(frame_.get(), samples);
      seconds_ += static_cast<double>(frame_->nb_samples) / frame_->sample_rate;
    }
    return status == AVERROR(EAGAIN);
  }

  void start_resampler() {
    const auto [rate, channels, format] = kind_;
    // A header with a tiny rate would turn a small file into days of audio.
    if (rate < 1000) refuse("a sample rate of " + std::to_string(rate) + " Hz is too low for speech");
    if (channels > 64) refuse("it has " + std::to_string(channels) + " channels, and FFmpeg mixes at most 64");
    AVChannelLayout mono{}, given{};
    av_channel_layout_default(&mono, 1);
    av_channel_layout_default(&given, channels);
    SwrContext* resampler = nullptr;
    check(swr_alloc_set_opts2(&resampler, &mono, AV_SAMPLE_FMT_FLT, sample_rate, &given,
                              static_cast<AVSampleFormat>(format), rate, 0, nullptr));
    resampler_.reset(resampler);
    // The mean, as FFmpeg's own mix leaves out the subwoofer's channel, where a recorder has just another microphone.
    const std::vector<double> weights(static_cast<std::size_t>(channels), 1.0 / channels);
    check(swr_set_matrix(resampler, weights.data(), channels));
    check(swr_init(resampler));
  }

  /// Without a frame, it gives the samples that the filter holds back.
  void resample(const AVFrame* frame, Samples& samples) {
    if (!resampler_) return;
    const int count = frame ? frame->nb_samples : 0;
    const int room = check(swr_get_out_samples(resampler_.get(), count));
    Samples made(static_cast<std::size_t>(room));
    auto* out = reinterpret_cast<std::uint8_t*>(made.data());
    auto** const in = frame ? const_cast<const std::uint8_t**>(frame->extended_data) : nullptr;
    made.resize(static_cast<std::size_t>(check(swr_convert(resampler_.get(), &out, room, in, count))));
    if (!std::all_of(made.begin(), made.end(), [](float sample) { return std::isfinite(sample); }))
      refuse("a sample is NaN or infinite");
    samples.insert(samples.end(), made.begin(), made.end());
  }

  /// It is 0 for an estimate, and in a pipe, whose writer puts any number into the header as it cannot know the length.
  double seconds_stated() const {
    if (file_->duration_estimation_method != AVFMT_DURATION_FROM_STREAM || !file_->pb || !file_->pb->seekable) return 0;
    if (stream_->duration > 0) return static_cast<double>(stream_->duration) * av_q2d(stream_->time_base);
    // A file's own length is that of its longest stream, and may count from time 0.
    if (file_->nb_streams > 1) return 0;
    return (static_cast<double>(file_->duration) - std::max(static_cast<double>(file_->start_time), 0.0)) /
           AV_TIME_BASE;
  }

  Flaws flaws_after(int status) const {
    if (seconds_ == 0 && status != AVERROR_EOF) check(status);
    if (seconds_ == 0 && refused_ > 0) refuse("none of its packets can be decoded");
    Flaws flaws;
    if (refused_ > 0) {
      flaws.skipped = path_ + ": skipped " + std::to_string(refused_) + (refused_ == 1 ? " packet" : " packets") +
                      " that cannot be decoded, the first at " + seconds_text(first_refused_at_);
    }
    // A stated length may count the encoder's padding, which is a few frames.
    const double stated = seconds_stated();
    if (status != AVERROR_EOF)
      flaws.loss = path_ + ": cannot read beyond " + seconds_text(seconds_) + ": " + error_text(status);
    else if (seconds_ < stated - 0.5)
      flaws.loss = path_ + ": only " + seconds_text(seconds_) + " of its " + seconds_text(stated) + " can be read";
    return flaws;
  }

  std::string path_;
  Owned<AVFormatContext, avformat_close_input> file_;
  const AVStream* stream_ = nullptr;
  Owned<AVCodecContext, avcodec_free_context> decoder_;
  Owned<AVPacket, av_packet_free> packet_{av_packet_alloc()};
  Owned<AVFrame, av_frame_free> frame_{av_frame_alloc()};
  Owned<SwrContext, swr_free> resampler_;
  /// The rate, channels and sample format that the resampler takes.
  std::tuple<int, int, int> kind_;
  double seconds_ = 0;
  std::int64_t refused_ = 0;
  double first_refused_at_ = 0;
};

AudioReader::AudioReader(const std::string& path) : decoding_(std::make_unique<Decoding>(path)) {}

AudioReader::~AudioReader() = default;

bool AudioReader::read(Samples& samples) {
  if (!decoding_) return false;
  if (!decoding_->read(samples, flaws_)) decoding_.reset();
  return true;
}

Samples read_audio(const std::string& path) {
  AudioReader reader(path);
  Samples samples;
  while (reader.read(samples)) continue;
  if (!reader.flaws().loss.empty()) throw AudioError(reader.flaws().loss);
  return samples;
}

std::string seconds_text(double seconds) {
  const long long tenths = std::llround(seconds * 10);
  return std::to_string(tenths / 10) + '.' + std::to_string(tenths % 10) + " s";
}

}  // namespace whisper
