// Cutting a recording into what the model hears at once.
#pragma once

#include "audio.hpp"

namespace whisper {

/// Takes the next window off the front of `samples`: at most 30 seconds. Unless that is all of them, it ends at the
/// quietest moment of its last 5, so as not to cut a word. Samples after the first 31 seconds make no difference.
Samples cut_window(Samples& samples);

/// The next window of a recording, or no samples at its end. `ahead` keeps what has been read beyond it.
Samples read_window(AudioReader& reader, Samples& ahead);

}  // namespace whisper
