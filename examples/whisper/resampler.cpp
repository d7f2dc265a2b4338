#include "resampler.hpp"

extern "C" {
#include <libavutil/frame.h>
#include <libswresample/swresample.h>
}

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace whisper {

Resampler::Resampler() : context_(nullptr, [](SwrContext* context) { swr_free(&context); }) {}

void Resampler::add(const AVFrame& frame, Samples& samples) {
  const std::tuple kind{frame.sample_rate, frame.ch_layout.nb_channels, frame.format};
  if (!context_ || kind != rate_channels_format_) {
    flush(samples);
    start(frame);
    rate_channels_format_ = kind;
  }
  convert(&frame, samples);
}

void Resampler::flush(Samples& samples) {
  if (context_) convert(nullptr, samples);
  context_.reset();
}

void Resampler::start(const AVFrame& frame) {
  const int rate = frame.sample_rate, channels = frame.ch_layout.nb_channels;
  // A header with a tiny rate would turn a small file into days of audio.
  if (rate < 1000) throw std::runtime_error("a sample rate of " + std::to_string(rate) + " Hz is too low for speech");
  AVChannelLayout mono{}, given{};
  av_channel_layout_default(&mono, 1);
  av_channel_layout_default(&given, channels);
  SwrContext* context = nullptr;
  const int status = swr_alloc_set_opts2(&context, &mono, AV_SAMPLE_FMT_FLT, sample_rate, &given,
                                         static_cast<AVSampleFormat>(frame.format), rate, 0, nullptr);
  context_.reset(context);
  // FFmpeg's own mix leaves out the channel for the subwoofer, where a recorder has just another microphone.
  const std::vector<double> weights(static_cast<std::size_t>(channels), 1.0 / channels);
  if (status < 0 || channels > 64 || swr_set_matrix(context, weights.data(), channels) < 0 || swr_init(context) < 0) {
    throw std::runtime_error("cannot resample " + std::to_string(channels) + " channels at " + std::to_string(rate) +
                             " Hz");
  }
}

void Resampler::convert(const AVFrame* frame, Samples& samples) {
  const int count = frame ? frame->nb_samples : 0;
  const int room = std::max(swr_get_out_samples(context_.get(), count), 0);
  const std::size_t before = samples.size();
  samples.resize(before + static_cast<std::size_t>(room));
  float* const first = samples.data() + before;
  auto* out = reinterpret_cast<std::uint8_t*>(first);
  const int made = swr_convert(context_.get(), &out, room,
                               frame ? const_cast<const std::uint8_t**>(frame->extended_data) : nullptr, count);
  if (made < 0) throw std::runtime_error("cannot resample it");
  if (!std::all_of(first, first + made, [](float sample) { return std::isfinite(sample); }))
    throw std::runtime_error("a sample is NaN or infinite");
  samples.resize(before + static_cast<std::size_t>(made));
}

}  // namespace whisper
