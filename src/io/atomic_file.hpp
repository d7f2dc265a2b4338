#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace axial::detail {

/// A new file that takes the place of the one at `path` only when it is whole. All failures throw `FormatError`.
class AtomicFile {
 public:
  explicit AtomicFile(std::string path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  /// As for `lseek`.
  std::int64_t seek(std::int64_t offset, int whence);
  void commit();

 private:
  [[noreturn]] void fail(const std::string& cause) const;
  void check(bool succeeded) const;
  /// Calls `create(name)` with new names beside the target until one is free.
  template <class Create>
  void take_name(Create create);

  std::string path_;
  /// Where symbolic links lead.
  std::string target_;
  std::string folder_;
  /// Empty while the new file has no name, so that a killed process leaves nothing behind.
  std::string name_;
  int descriptor_ = -1;
};

}  // namespace axial::detail
