#include "audio.hpp"

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
}

#include <algorithm>
#include <cstdarg>
#include <cstring>
#include <mutex>
#include <stdexcept>
#include <string_view>

#include "resampler.hpp"
#include "source.hpp"

namespace whisper {

template <class T, void (*Free)(T**)>
struct Freeing {
  void operator()(T* object) const { Free(&object); }
};

template <class T, void (*Free)(T**)>
using Owned = std::unique_ptr<T, Freeing<T, Free>>;

namespace {

template <class T>
T* allocated(T* object) {
  if (!object) throw std::bad_alloc();
  return object;
}

std::string error_text(int status) {
  char text[AV_ERROR_MAX_STRING_SIZE] = {};
  av_strerror(status, text, sizeof text);
  return text;
}

/// Some errors of a container show only in FFmpeg's log. Nothing of it is printed.
void keep_first_error(void* sender, int level, const char* format, std::va_list values) {
  if (level > AV_LOG_ERROR || !sender || *static_cast<const AVClass**>(sender) != avformat_get_class()) return;
  auto* const tally = static_cast<Tally*>(static_cast<AVFormatContext*>(sender)->opaque);
  char text[200] = {};
  if (!tally || !tally->error.empty() || std::vsnprintf(text, sizeof text, format, values) < 0) return;
  tally->error.assign(text, std::strcspn(text, "\n"));
  tally->error_at = tally->seconds;
}

/// Where MP3 or Opus files are joined, their tags reach the decoder as if they were audio.
bool starts_tag(const AVPacket& packet) {
  const std::string_view bytes(reinterpret_cast<const char*>(packet.data), static_cast<std::size_t>(packet.size));
  constexpr std::string_view marks[] = {"ID3", "TAG", "APETAGEX", "LYRICSBEGIN", "OpusHead", "OpusTags"};
  return std::any_of(std::begin(marks), std::end(marks),
                     [&](std::string_view mark) { return bytes.substr(0, mark.size()) == mark; });
}

/// FFmpeg opens a big-endian WAV file, but takes its samples for little-endian, which makes noise of them.
const AVCodec* in_big_endian(const AVCodec* codec) {
  std::string name = codec->name;
  if (name.size() > 2 && name.substr(name.size() - 2) == "le") name[name.size() - 2] = 'b';
  const AVCodec* const twin = avcodec_find_decoder_by_name(name.c_str());
  return twin ? twin : codec;
}

}  // namespace

class AudioReader::Decoding {
 public:
  explicit Decoding(const std::string& path) : source_(path) {
    open_container(path);
    open_decoder();
  }

  /// Takes one packet, and returns false if there was none.
  bool read(Samples& samples) {
    const int status = av_read_frame(container_.get(), packet_.get());
    if (status < 0) {
      if (status != AVERROR_EOF) fail(status);
      if (source_.io()->error < 0) fail(source_.io()->error);
      decode(nullptr, samples);
      resampler_.flush(samples);
      return false;
    }
    count(*packet_);
    if (packet_->stream_index == stream_->index && packet_->size > 0) take(*packet_, samples);
    av_packet_unref(packet_.get());
    return true;
  }

  std::optional<Flaw> finish() {
    const bool needs_rewind = source_.is_pipe() && (container_->iformat->flags & AVFMT_NO_BYTE_SEEK) != 0;
    if (tally_.seconds == 0 && needs_rewind && !tally_.error.empty())
      throw std::runtime_error("its index is at the end, too far back for a pipe. Name the file instead");
    if (tally_.seconds == 0 && (refused_in_a_row_ > 0 || !tally_.error.empty())) refuse(AVERROR_INVALIDDATA);
    // One last packet is what trails the audio, such as padding.
    if (refused_in_a_row_ == 1) tally_.refused_bytes -= last_refused_bytes_;
    tally_.file_bytes = source_.count_bytes();
    tally_.file_head = source_.head();
    tally_.seconds_stated = seconds_stated();
    tally_.audio_tracks = static_cast<int>(
        std::count_if(container_->streams, container_->streams + container_->nb_streams,
                      [](const AVStream* stream) { return stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO; }));
    return tally_.flaw();
  }

 private:
  [[noreturn]] void refuse(int status) const {
    throw std::runtime_error("cannot read it as audio, such as WAV, FLAC, Ogg, MP3 or M4A: " +
                             (tally_.error.empty() ? error_text(status) : tally_.error));
  }

  void fail(int status) {
    if (!tally_.error.empty()) return;
    tally_.error = error_text(status);
    tally_.error_at = tally_.seconds;
  }

  void open_container(const std::string& path) {
    static std::once_flag once;
    std::call_once(once, av_log_set_callback, keep_first_error);
    AVFormatContext* container = allocated(avformat_alloc_context());
    container->opaque = &tally_;
    container->pb = source_.io();
    // A playlist then opens nothing: no address, and no other file either.
    AVDictionary* options = nullptr;
    int status = av_dict_set(&options, "protocol_whitelist", "none", 0);
    // The name's ending tells the formats that have no header.
    if (status >= 0) status = avformat_open_input(&container, ("file:" + path).c_str(), nullptr, &options);
    av_dict_free(&options);
    container_.reset(container);
    if (status < 0) refuse(status);
    // Errors so far were about tags, or about measuring the length.
    tally_.error.clear();
    status = avformat_find_stream_info(container, nullptr);
    if (status < 0) refuse(status);
  }

  void open_decoder() {
    const AVCodec* codec = nullptr;
    int status = av_find_best_stream(container_.get(), AVMEDIA_TYPE_AUDIO, -1, -1, &codec, 0);
    if (status == AVERROR_STREAM_NOT_FOUND) throw std::runtime_error("cannot read it as audio: it has no audio track");
    if (status < 0) refuse(status);
    stream_ = container_->streams[status];
    if (source_.head().compare(0, 4, "RIFX") == 0) codec = in_big_endian(codec);
    decoder_.reset(allocated(avcodec_alloc_context3(codec)));
    status = avcodec_parameters_to_context(decoder_.get(), stream_->codecpar);
    decoder_->codec_id = codec->id;
    decoder_->pkt_timebase = stream_->time_base;
    if (status >= 0) status = avcodec_open2(decoder_.get(), codec, nullptr);
    if (status < 0) refuse(status);
  }

  /// FFmpeg guesses a length from the bit rate where the file states none. A container's is that of its longest stream.
  double seconds_stated() const {
    if (container_->duration_estimation_method == AVFMT_DURATION_FROM_BITRATE) return 0;
    if (stream_->duration > 0) return static_cast<double>(stream_->duration) * av_q2d(stream_->time_base);
    return container_->nb_streams == 1 && container_->duration > 0
               ? static_cast<double>(container_->duration) / AV_TIME_BASE
               : 0;
  }

  void count(const AVPacket& packet) {
    const AVStream& stream = *container_->streams[packet.stream_index];
    if (packet.pts != AV_NOPTS_VALUE) {
      const double end = static_cast<double>(packet.pts) + static_cast<double>(packet.duration);
      tally_.seconds_reached = std::max(tally_.seconds_reached, end * av_q2d(stream.time_base));
    }
    ++tally_.packets;
    tally_.packet_bytes += packet.size;
    if ((stream.disposition & AV_DISPOSITION_ATTACHED_PIC) != 0)
      tally_.picture_bytes += packet.size;
    else if (packet.pos >= 0)
      tally_.end_of_packets = std::max(tally_.end_of_packets, packet.pos + packet.size);
    else if (tally_.end_of_packets > 0)
      tally_.end_of_packets += packet.size;
  }

  void take(const AVPacket& packet, Samples& samples) {
    is_in_tag_ = is_in_tag_ || starts_tag(packet);
    if (decode(&packet, samples)) {
      tally_.decoded_bytes += is_in_tag_ ? 0 : packet.size;
      refused_in_a_row_ = 0;
      return;
    }
    if (tally_.refused_bytes == 0) tally_.first_refused_at = tally_.seconds;
    last_refused_bytes_ = is_in_tag_ ? 0 : packet.size;
    tally_.refused_bytes += last_refused_bytes_;
    ++refused_in_a_row_;
  }

  /// Whether the decoder took the packet. Without one, it gives the frames that it holds back.
  bool decode(const AVPacket* packet, Samples& samples) {
    int status = avcodec_send_packet(decoder_.get(), packet);
    while (status >= 0 && (status = avcodec_receive_frame(decoder_.get(), frame_.get())) >= 0) {
      resampler_.add(*frame_, samples);
      tally_.seconds += static_cast<double>(frame_->nb_samples) / frame_->sample_rate;
      is_in_tag_ = false;
    }
    return status == AVERROR(EAGAIN);
  }

  Source source_;
  Tally tally_;
  Owned<AVFormatContext, avformat_close_input> container_;
  Owned<AVCodecContext, avcodec_free_context> decoder_;
  Owned<AVPacket, av_packet_free> packet_{allocated(av_packet_alloc())};
  Owned<AVFrame, av_frame_free> frame_{allocated(av_frame_alloc())};
  const AVStream* stream_ = nullptr;
  Resampler resampler_;
  bool is_in_tag_ = false;
  std::int64_t refused_in_a_row_ = 0;
  std::int64_t last_refused_bytes_ = 0;
};

AudioReader::AudioReader(const std::string& path) try : path_(path), decoding_(std::make_unique<Decoding>(path)) {
} catch (const std::runtime_error& error) {
  throw AudioError(path + ": " + error.what());
}

AudioReader::~AudioReader() = default;

bool AudioReader::read(Samples& samples) try {
  const std::size_t before = samples.size();
  while (decoding_ && samples.size() == before) {
    if (decoding_->read(samples)) continue;
    flaw_ = decoding_->finish();
    if (flaw_) flaw_->cause.insert(0, path_ + ": ");
    decoding_.reset();
  }
  return samples.size() > before;
} catch (const std::runtime_error& error) {
  throw AudioError(path_ + ": " + error.what());
}

Samples read_audio(const std::string& path) {
  AudioReader reader(path);
  Samples samples;
  while (reader.read(samples)) continue;
  if (reader.flaw() && reader.flaw()->is_loss) throw AudioError(reader.flaw()->cause);
  return samples;
}

}  // namespace whisper
