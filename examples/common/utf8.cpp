#include "utf8.hpp"

#include <utf8proc.h>

#include <cstdlib>
#include <memory>
#include <stdexcept>

namespace examples {
namespace {

constexpr std::string_view replacement = "\uFFFD";

/// The size of a character that starts with `first`, or 0 if none does.
std::size_t size_from_first(unsigned char first) {
  return first < 0x80 ? 1 : first < 0xC2 ? 0 : first < 0xE0 ? 2 : first < 0xF0 ? 3 : first < 0xF5 ? 4 : 0;
}

/// Some first bytes narrow the second, which rules out long forms, surrogates and numbers past U+10FFFF.
bool continues(std::string_view start, char next) {
  const auto byte = static_cast<unsigned char>(next);
  const int first = start.size() == 1 ? static_cast<unsigned char>(start[0]) : 0;
  const int lowest = first == 0xE0 ? 0xA0 : first == 0xF0 ? 0x90 : 0x80;
  const int highest = first == 0xED ? 0x9F : first == 0xF4 ? 0x8F : 0xBF;
  return lowest <= byte && byte <= highest;
}

}  // namespace

char32_t take_character(std::string_view& text) {
  utf8proc_int32_t character = 0;
  const utf8proc_ssize_t size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                                 static_cast<utf8proc_ssize_t>(text.size()), &character);
  if (size <= 0) throw std::runtime_error("the text is not UTF-8");
  text.remove_prefix(static_cast<std::size_t>(size));
  return static_cast<char32_t>(character);
}

char32_t take_last_character(std::string_view& text) {
  std::size_t start = text.size() - 1;
  while (start > 0 && is_continuation(text[start])) --start;
  std::string_view last = text.substr(start);
  text = text.substr(0, start);
  return take_character(last);
}

void append_character(std::string& text, char32_t character) {
  utf8proc_uint8_t bytes[4];
  const utf8proc_ssize_t size = utf8proc_encode_char(static_cast<utf8proc_int32_t>(character), bytes);
  text.append(reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size));
}

std::string composed_lower_case(std::string_view text) {
  std::string lower;
  while (!text.empty()) append_character(lower, utf8proc_tolower(static_cast<utf8proc_int32_t>(take_character(text))));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> composed(
      utf8proc_NFC(reinterpret_cast<const utf8proc_uint8_t*>(lower.c_str())), std::free);
  if (!composed) throw std::bad_alloc();
  return reinterpret_cast<const char*>(composed.get());
}

std::string Utf8Stream::add(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) {
    if (!unfinished_.empty() && !continues(unfinished_, byte)) text += finish();
    unfinished_ += byte;
    const std::size_t size = size_from_first(static_cast<unsigned char>(unfinished_[0]));
    if (unfinished_.size() < size) continue;
    text += size == 0 ? replacement : unfinished_;
    unfinished_.clear();
  }
  return text;
}

std::string Utf8Stream::finish() {
  const std::string_view rest = unfinished_.empty() ? "" : replacement;
  unfinished_.clear();
  return std::string(rest);
}

}  // namespace examples
