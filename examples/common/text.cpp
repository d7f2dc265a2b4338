#include "text.hpp"

#include <unistd.h>
#include <utf8proc.h>

#include <algorithm>
#include <stdexcept>

namespace examples {

LineReader::LineReader(const std::string& path) : name_(path == "-" ? "standard input" : path), file_(open_file(path)) {
  if (!file_) throw std::runtime_error(name_ + ": " + errno_text());
  // A lone carriage return ends lines only where nothing else does, so that rows match what `wc -l` counts.
  std::size_t seen = 0;
  while (seen < longest_line && has(seen + 1) && buffer_[seen] != '\n') ++seen;
  ends_at_returns_ = seen == longest_line || seen == buffer_.size();
  is_utf16_ = buffer_.compare(0, 2, "\xFF\xFE") == 0 || buffer_.compare(0, 2, "\xFE\xFF") == 0;
  if (buffer_.compare(0, 3, "\xEF\xBB\xBF") == 0) at_ = 3;
}

bool LineReader::read(Line& line) {
  line.text.clear();
  line.is_cut = false;
  if (!has(1)) return false;
  ++line_number_;
  for (std::size_t column = 0; has(1) && !take_line_end();) {
    const char* const next = buffer_.data() + at_;
    const auto is_plain = [](unsigned char byte) { return ' ' <= byte && byte < 0x80; };
    const auto plain = static_cast<std::size_t>(std::find_if_not(next, next + (buffer_.size() - at_), is_plain) - next);
    const std::size_t size = plain > 0 ? plain : character_size(column);
    const std::size_t room = line.is_cut ? 0 : longest_line - column;
    line.text.append(buffer_, at_, size <= room ? size : std::min(plain, room));
    line.is_cut = size > room;
    at_ += size;
    column += size;
  }
  return true;
}

/// Whether `count` more bytes come. It takes what a pipe has, and does not wait for more than those.
bool LineReader::has(std::size_t count) {
  while (buffer_.size() - at_ < count && !is_at_end_) {
    buffer_.erase(0, at_);
    at_ = 0;
    char bytes[1 << 16];
    const ssize_t got = ::read(fileno(file_.get()), bytes, sizeof bytes);
    if (got < 0 && errno != EINTR) throw std::runtime_error(name_ + ": " + errno_text());
    if (got > 0) buffer_.append(bytes, static_cast<std::size_t>(got));
    is_at_end_ = got == 0;
  }
  return buffer_.size() - at_ >= count;
}

bool LineReader::take_line_end() {
  const bool is_return = buffer_[at_] == '\r';
  if (is_return && has(2) && buffer_[at_ + 1] == '\n') ++at_;
  const bool is_end = buffer_[at_] == '\n' || (is_return && (ends_at_returns_ || !has(2)));
  if (is_end) ++at_;
  return is_end;
}

/// The bytes of the next character. A zero byte is no text either: it is how UTF-16 and binary files show.
std::size_t LineReader::character_size(std::size_t column) {
  const auto first = static_cast<unsigned char>(buffer_[at_]);
  has(first >= 0xF0 ? 4 : 1 + (first >= 0x80 ? 1 : 0) + (first >= 0xE0 ? 1 : 0));
  utf8proc_int32_t character = 0;
  const utf8proc_ssize_t size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(&buffer_[at_]),
                                                 static_cast<utf8proc_ssize_t>(buffer_.size() - at_), &character);
  if (size > 0 && first != 0) return static_cast<std::size_t>(size);
  throw std::runtime_error(name_ + ": line " + std::to_string(line_number_) + ", byte " + std::to_string(column + 1) +
                           (first == 0 ? " is a zero byte, as in UTF-16 or binary files." : " is not UTF-8 text.") +
                           " Convert the file, as with: iconv -f " +
                           (is_utf16_ || first == 0 ? "UTF-16" : "WINDOWS-1252") + " -t UTF-8");
}

std::vector<std::string> read_lines(const std::string& path) {
  LineReader reader(path);
  std::vector<std::string> lines;
  for (Line line; reader.read(line);) lines.push_back(line.text);
  return lines;
}

}  // namespace examples
