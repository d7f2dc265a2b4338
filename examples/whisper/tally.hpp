// FFmpeg skips what it cannot read and goes on. These counts tell whether that has cost any sound.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace whisper {

/// Why the samples may not be all that was recorded.
struct Flaw {
  std::string cause;
  /// Otherwise an intact file may look the same.
  bool is_loss = true;
};

struct Tally {
  /// What was decoded, how far the packets' times reach, and what the file says of itself, or 0.
  double seconds = 0;
  double seconds_reached = 0;
  double seconds_stated = 0;

  /// The packets of all streams, cover art included, and where the last one ends in the file.
  std::int64_t packets = 0;
  std::int64_t packet_bytes = 0;
  std::int64_t picture_bytes = 0;
  std::int64_t end_of_packets = 0;
  std::int64_t file_bytes = 0;
  std::string file_head;
  int audio_tracks = 1;

  /// The audio packets that the decoder took, and those that it refused.
  std::int64_t decoded_bytes = 0;
  std::int64_t refused_bytes = 0;
  double first_refused_at = 0;

  /// FFmpeg's first error about the container.
  std::string error;
  double error_at = 0;

  /// The gravest flaw, at the end of the file.
  std::optional<Flaw> flaw() const;
};

/// As in "12.5 s".
std::string seconds_text(double seconds);

}  // namespace whisper
