// Reading recordings, a piece at a time.
#pragma once

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "samples.hpp"
#include "tally.hpp"

namespace whisper {

/// Its text has the file's name and the cause.
struct AudioError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Reads the sound of any file that FFmpeg decodes. Its calls throw `AudioError`.
class AudioReader {
 public:
  /// `path` is a local file, or "-" for standard input.
  explicit AudioReader(const std::string& path);
  ~AudioReader();

  /// Appends the next samples. It returns false when there are no more.
  bool read(Samples& samples);

  /// After the last samples: what may be missing from them. Damaged parts are skipped.
  const std::optional<Flaw>& flaw() const { return flaw_; }

 private:
  class Decoding;

  std::string path_;
  std::unique_ptr<Decoding> decoding_;
  std::optional<Flaw> flaw_;
};

/// All samples of a short recording. It also throws if some are lost.
Samples read_audio(const std::string& path);

}  // namespace whisper
