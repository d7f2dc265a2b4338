#pragma once

#include <string>
#include <vector>

#include "files.hpp"

namespace examples {

/// The most bytes of a line that are kept.
inline constexpr std::size_t longest_line = 1 << 20;

struct Line {
  /// Without a byte order mark or a line end.
  std::string text;
  /// It was longer than `longest_line`.
  bool is_cut = false;
};

/// Reads a UTF-8 file, or standard input for "-", a line at a time.
/// Throws `std::runtime_error` if it cannot be read or is no UTF-8 text.
class LineReader {
 public:
  explicit LineReader(const std::string& path);

  /// Returns false at the end of the file.
  bool read(Line& line);

 private:
  bool has(std::size_t count);
  bool take_line_end();
  std::size_t character_size(std::size_t column);

  std::string name_;
  File file_;
  /// What has been read is used up to `at_`.
  std::string buffer_;
  std::size_t at_ = 0;
  std::size_t line_number_ = 0;
  bool is_at_end_ = false;
  bool is_utf16_ = false;
  bool ends_at_returns_ = false;
};

/// All lines of a small file.
std::vector<std::string> read_lines(const std::string& path);

}  // namespace examples
