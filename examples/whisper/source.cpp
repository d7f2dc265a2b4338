#include "source.hpp"

extern "C" {
#include <libavformat/avio.h>
#include <libavutil/error.h>
#include <libavutil/mem.h>
}

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <stdexcept>

namespace whisper {
namespace {

constexpr int chunk_size = 1 << 15;
/// FFmpeg can go back this far in a pipe. It must for an MP4 file whose index is at the end.
constexpr int pipe_buffer_size = 32 << 20;

void free_io(AVIOContext* io) {
  av_free(io->buffer);
  avio_context_free(&io);
}

}  // namespace

Source::Source(const std::string& path) : file_(examples::open_file(path)), io_(nullptr, free_io) {
  if (!file_) throw std::runtime_error(examples::errno_text());
  if (path != "-" && std::filesystem::is_directory(path)) throw std::runtime_error("it is a folder");
  start_ = ftello(file_.get());
  const int size = is_pipe() ? pipe_buffer_size : chunk_size;
  auto* const buffer = static_cast<std::uint8_t*>(av_malloc(static_cast<std::size_t>(size)));
  if (buffer) io_.reset(avio_alloc_context(buffer, size, 0, this, read, nullptr, is_pipe() ? nullptr : seek));
  if (!io_) {
    av_free(buffer);
    throw std::bad_alloc();
  }
}

std::int64_t Source::count_bytes() {
  if (!is_pipe()) return seek(this, 0, AVSEEK_SIZE);
  std::uint8_t rest[chunk_size];
  while (read(this, rest, chunk_size) > 0) continue;
  return bytes_read_;
}

int Source::read(void* self, std::uint8_t* bytes, int count) {
  Source& source = *static_cast<Source*>(self);
  const std::size_t got =
      std::fread(bytes, 1, static_cast<std::size_t>(std::min(count, chunk_size)), source.file_.get());
  if (got == 0) return std::ferror(source.file_.get()) != 0 ? AVERROR(errno) : AVERROR_EOF;
  if (source.bytes_read_ == 0) source.head_.assign(bytes, bytes + std::min<std::size_t>(got, 8));
  source.bytes_read_ += static_cast<std::int64_t>(got);
  return static_cast<int>(got);
}

std::int64_t Source::seek(void* self, std::int64_t offset, int whence) {
  const Source& source = *static_cast<Source*>(self);
  std::FILE* const file = source.file_.get();
  if (whence == AVSEEK_SIZE) {
    const std::int64_t here = ftello(file) - source.start_;
    const std::int64_t size = seek(self, 0, SEEK_END);
    return seek(self, here, SEEK_SET) < 0 ? AVERROR(errno) : size;
  }
  if (whence == SEEK_SET) offset += std::min(source.start_, INT64_MAX - std::max<std::int64_t>(offset, 0));
  return fseeko(file, offset, whence) != 0 ? AVERROR(errno) : ftello(file) - source.start_;
}

}  // namespace whisper
