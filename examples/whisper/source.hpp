// The bytes of a recording, for FFmpeg to read. It never opens a name itself, so no name is taken for a URL.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "common/files.hpp"

struct AVIOContext;

namespace whisper {

class Source {
 public:
  /// "-" is standard input. Throws `std::runtime_error` with the cause.
  explicit Source(const std::string& path);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  AVIOContext* io() const { return io_.get(); }
  bool is_pipe() const { return start_ < 0; }
  /// The first bytes, once they have been read.
  const std::string& head() const { return head_; }

  /// How many bytes there are. A pipe is read to its end for that.
  std::int64_t count_bytes();

 private:
  static int read(void* self, std::uint8_t* bytes, int count);
  static std::int64_t seek(void* self, std::int64_t offset, int whence);

  examples::File file_;
  std::unique_ptr<AVIOContext, void (*)(AVIOContext*)> io_;
  /// Standard input may be a file of which a part has been read.
  std::int64_t start_ = 0;
  std::int64_t bytes_read_ = 0;
  std::string head_;
};

}  // namespace whisper
