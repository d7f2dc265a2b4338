// Reading recordings, and cutting them into what the model hears at once.
#pragma once

#include <string>
#include <vector>

namespace whisper {

/// One channel at 16 kHz.
using Samples = std::vector<float>;

/// Any format that libsndfile reads; "-" is standard input. Throws `std::runtime_error` with the file's name.
Samples read_audio(const std::string& path);

/// Parts of at most 30 seconds. Each but the last ends at the quietest moment of its last 5, so as not to cut a word.
std::vector<Samples> cut_into_windows(const Samples& samples);

}  // namespace whisper
