#pragma once

#include <string>
#include <string_view>

namespace axial::detail {

/// A file mapped for reading.
class MappedFile {
 public:
  /// Throws `FormatError` with the path and the system's reason.
  explicit MappedFile(const std::string& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return {static_cast<const char*>(data_), size_}; }

  /// Says that a part of `bytes()` has been copied out, so its pages need not count as this process's memory.
  static void done_with(std::string_view part);

 private:
  void* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace axial::detail
