// The header of a GGUF file, and the keys in it.
#pragma once

#include "array.hpp"
#include "mapped_file.hpp"

namespace axial::detail::io {

/// Reads the fields of a header in order, and never past its end. Messages call a field `what`.
class GgufFields {
 public:
  /// Starts at the byte `start` of `file`.
  GgufFields(std::string where, std::string_view file, std::size_t start)
      : where_(std::move(where)), file_(file), position_(start) {}

  /// How messages name the place from now on.
  void enter(std::string where) { where_ = std::move(where); }
  const std::string& where() const { return where_; }
  std::size_t position() const { return position_; }

  std::string_view bytes(std::uint64_t size, const char* what);
  std::uint64_t number(std::size_t size, const char* what) { return little_endian(bytes(size, what), size); }
  std::string_view text(const char* what) { return bytes(number(8, what), what); }
  /// A key, or the name of a tensor.
  std::string_view name(const char* what);
  /// The number of `items` that follow, of which each has at least `size` bytes.
  std::uint64_t count(std::size_t size, const char* items);

 private:
  std::string where_;
  std::string_view file_;
  std::size_t position_;
};

struct GgufKeys {
  /// Reads and checks the `count` keys that `fields` has come to.
  GgufKeys(std::string file_path, std::shared_ptr<const MappedFile> file, GgufFields& fields, std::uint64_t count);

  /// The value of a key that holds a count, or `otherwise` if it is missing.
  std::uint64_t count_at(std::string_view key, std::uint64_t otherwise) const;

  std::string path;
  std::shared_ptr<const MappedFile> mapping;
  /// The bytes of each value, with its type before it.
  std::map<std::string, std::string_view, std::less<>> values;
};

}  // namespace axial::detail::io
