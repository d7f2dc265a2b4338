#include "text.hpp"

#include <utf8proc.h>

#include <cerrno>
#include <cstdio>
#include <stdexcept>
#include <string_view>
#include <system_error>

namespace examples {
namespace {

std::string read_all(const std::string& path, const std::string& name) {
  std::FILE* file = path == "-" ? stdin : std::fopen(path.c_str(), "rb");
  std::string text;
  char buffer[1 << 16];
  while (file && std::feof(file) == 0 && std::ferror(file) == 0)
    text.append(buffer, std::fread(buffer, 1, sizeof buffer, file));
  const int problem = !file || std::ferror(file) != 0 ? errno : 0;
  if (file && file != stdin) (void)std::fclose(file);
  if (problem != 0) throw std::runtime_error(name + ": " + std::generic_category().message(problem));
  return text;
}

/// Where `line` stops being UTF-8 text. A zero byte counts: it is how UTF-16 and binary files show.
std::size_t first_bad_byte(std::string_view line) {
  for (std::size_t at = 0; at < line.size();) {
    utf8proc_int32_t character = 0;
    const utf8proc_ssize_t length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(line.data() + at),
                                                     static_cast<utf8proc_ssize_t>(line.size() - at), &character);
    if (length <= 0 || character == 0) return at;
    at += static_cast<std::size_t>(length);
  }
  return std::string_view::npos;
}

}  // namespace

std::vector<std::string> read_lines(const std::string& path) {
  const std::string name = path == "-" ? "standard input" : path;
  const std::string contents = read_all(path, name);
  std::string_view text = contents;
  if (text.substr(0, 3) == "\xEF\xBB\xBF") text.remove_prefix(3);
  const bool is_utf16 = text.substr(0, 2) == "\xFF\xFE" || text.substr(0, 2) == "\xFE\xFF";
  // A lone carriage return ends lines only where nothing else does, so that rows match what `wc -l` counts.
  const char line_end = text.find('\n') == std::string_view::npos ? '\r' : '\n';

  std::vector<std::string> lines;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find(line_end));
    text.remove_prefix(line.size() < text.size() ? line.size() + 1 : line.size());
    if (!line.empty() && line.back() == '\r') line.remove_suffix(1);
    if (const std::size_t at = first_bad_byte(line); at != std::string_view::npos) {
      const bool is_zero = line[at] == '\0';
      throw std::runtime_error(
          name + ": line " + std::to_string(lines.size() + 1) + ", byte " + std::to_string(at + 1) +
          (is_zero ? " is a zero byte, as in UTF-16 or binary files." : " is not UTF-8 text.") +
          " Convert the file, as with: iconv -f " + (is_utf16 || is_zero ? "UTF-16" : "WINDOWS-1252") + " -t UTF-8");
    }
    lines.emplace_back(line);
  }
  return lines;
}

}  // namespace examples
