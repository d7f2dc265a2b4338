#pragma once

#include "axes.hpp"

namespace whisper {

/// The log-mel spectrogram of each window, which silence makes up to 30 seconds.
Data<Batch, Frame, Mel> log_mel(const std::vector<Samples>& windows);

}  // namespace whisper
