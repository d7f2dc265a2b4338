#pragma once

#include <functional>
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

  /// Gives a `part` of `bytes()` to `reader` in pieces. Each is dropped once it is read, so that a large tensor is not
  /// in memory twice.
  void read(std::string_view part, const std::function<void(std::string_view)>& reader) const;

  /// Says that a `part` has been read, so its pages need not count as this process's memory.
  void release(std::string_view part) const;

 private:
  void* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace axial::detail
