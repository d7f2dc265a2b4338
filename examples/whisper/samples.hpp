#pragma once

#include <vector>

namespace whisper {

inline constexpr int sample_rate = 16000;

/// One channel at that rate.
using Samples = std::vector<float>;

}  // namespace whisper
