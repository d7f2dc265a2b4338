#pragma once

#include <string>
#include <string_view>

namespace examples {

/// Takes the first character off `text`, which is not empty. Throws `std::runtime_error` if it is no UTF-8.
char32_t take_character(std::string_view& text);
/// The same for the last one.
char32_t take_last_character(std::string_view& text);
void append_character(std::string& text, char32_t character);

/// `text` in lower case, with accents joined to their letters (NFC). Throws `std::runtime_error` if it is no UTF-8.
std::string composed_lower_case(std::string_view text);

/// Whether a byte is a later one of its character.
inline bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

/// Turns the bytes of tokens into valid UTF-8 as they come. Bytes that make no character become U+FFFD.
class Utf8Stream {
 public:
  /// The characters that are whole now. The start of an unfinished one waits for the next call.
  std::string add(std::string_view bytes);
  /// U+FFFD if a character is unfinished, and else nothing.
  std::string finish();

 private:
  std::string unfinished_;
};

}  // namespace examples
