#include "tally.hpp"

#include <algorithm>
#include <cmath>

namespace whisper {
namespace {

/// No word is shorter.
constexpr double negligible_seconds = 0.1;
/// A stated length may count the padding of the encoder, which is a few frames.
constexpr double padding_seconds = 0.5;
/// Programs that write into a pipe cannot know the size, and put about 2 or 4 GiB into the header.
constexpr double placeholder_bytes = 2.1e9;

/// The size that a WAV file gives itself, which FFmpeg does not pass on, or 0.
std::int64_t riff_size(const std::string& head) {
  if (head.size() < 8 || head.compare(0, 4, "RIFF") != 0) return 0;
  std::int64_t size = 0;
  for (std::size_t i = 7; i >= 4; --i) size = size * 256 + static_cast<unsigned char>(head[i]);
  return static_cast<double>(size) < placeholder_bytes ? size + 8 : 0;
}

}  // namespace

std::string seconds_text(double seconds) {
  const long long tenths = std::llround(seconds * 10);
  return std::to_string(tenths / 10) + '.' + std::to_string(tenths % 10) + " s";
}

std::optional<Flaw> Tally::flaw() const {
  const auto is_audible = [&](std::int64_t bytes) {
    return static_cast<double>(bytes) * seconds > negligible_seconds * static_cast<double>(decoded_bytes);
  };
  const bool states_length = seconds_stated * static_cast<double>(decoded_bytes) <= placeholder_bytes * seconds;
  const double least_seconds = states_length ? seconds_stated - padding_seconds : 0;
  const std::string share = seconds_text(seconds) + " of its " + seconds_text(seconds_stated);
  if (is_audible(refused_bytes)) {
    return Flaw{"it is damaged: " + std::to_string(refused_bytes) + " bytes cannot be decoded, the first at " +
                seconds_text(first_refused_at)};
  }
  if (!error.empty()) return Flaw{"it is damaged near " + seconds_text(error_at) + ": " + error};
  if (std::max(seconds, seconds_reached) < least_seconds)
    return Flaw{"it is cut short or damaged: only " + share + " are there"};
  if (const std::int64_t stated = riff_size(file_head); is_audible(stated - file_bytes)) {
    return Flaw{"it is cut short: only " + std::to_string(file_bytes) + " of its " + std::to_string(stated) +
                " bytes are there"};
  }
  // Tags and an index may follow the packets. Some formats give only the place of a page that holds many packets.
  const std::int64_t rest = std::min(file_bytes - end_of_packets - picture_bytes, file_bytes - packet_bytes);
  if (end_of_packets > 0 && rest > 4096 + 32 * packets && is_audible(rest)) {
    return Flaw{std::to_string(rest) + " bytes were not read, as they are no part of its " + seconds_text(seconds) +
                    " of audio. It may be damaged, be several files joined, or have a wrong length in its header",
                refused_bytes > 0 || rest > std::max<std::int64_t>(file_bytes / 5, 16384)};
  }
  if (seconds < least_seconds) return Flaw{"it has gaps: only " + share + " hold audio", false};
  if (audio_tracks > 1)
    return Flaw{"only one of its " + std::to_string(audio_tracks) + " audio tracks was read", false};
  return std::nullopt;
}

}  // namespace whisper
