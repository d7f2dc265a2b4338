// Reading recordings, a piece at a time.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "samples.hpp"

namespace whisper {

/// Its text has the file's name and the cause.
struct AudioError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// What went wrong in a recording that could still be read. Each is a message with the file's name, or empty.
struct Flaws {
  /// The decoder refused some packets. An intact file may have those too, such as the tags between joined MP3 files.
  std::string skipped;
  /// Sound is missing.
  std::string loss;
};

/// Reads the sound of any file that FFmpeg decodes. Its calls throw `AudioError`.
class AudioReader {
 public:
  /// `path` is a local file, or "-" for standard input.
  explicit AudioReader(const std::string& path);
  ~AudioReader();

  /// Decodes the next packet and appends its samples, if it has any. It returns false when nothing was left.
  bool read(Samples& samples);

  /// They are known once `read` has returned false.
  const Flaws& flaws() const { return flaws_; }

 private:
  class Decoding;

  std::unique_ptr<Decoding> decoding_;
  Flaws flaws_;
};

/// All samples of a short recording. It also throws if some are lost.
Samples read_audio(const std::string& path);

/// As in "12.5 s".
std::string seconds_text(double seconds);

}  // namespace whisper
