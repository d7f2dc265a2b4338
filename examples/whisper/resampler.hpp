#pragma once

#include <memory>
#include <tuple>

#include "samples.hpp"

struct AVFrame;
struct SwrContext;

namespace whisper {

/// Makes one channel at 16 kHz of decoded frames, whose rate, channels and format may change at any time.
class Resampler {
 public:
  Resampler();

  /// Both append to `samples`, and throw `std::runtime_error` with the cause. `flush` gives what the filter holds back.
  void add(const AVFrame& frame, Samples& samples);
  void flush(Samples& samples);

 private:
  void start(const AVFrame& frame);
  void convert(const AVFrame* frame, Samples& samples);

  std::unique_ptr<SwrContext, void (*)(SwrContext*)> context_;
  std::tuple<int, int, int> rate_channels_format_;
};

}  // namespace whisper
