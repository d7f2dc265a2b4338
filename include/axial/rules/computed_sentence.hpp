// The message of a `static_assert`, put together at compile time.
#pragma once

#include <axial/axis/name.hpp>

namespace axial::detail {

class Sentence {
 public:
  template <class... Types>
  static constexpr Sentence of(std::string_view plain, std::string_view named) {
    const char* const signatures[] = {signature_of<Types>()...};
    const char* const* next = signatures;
    Sentence sentence;
    sentence.append("axial: ");
    for (const char letter : named) letter == '%' ? sentence.append_type(*next++) : sentence += letter;
    sentence.append(plain.substr(plain.find(". ")));
    return sentence;
  }

  constexpr const char* data() const { return text_; }
  constexpr std::size_t size() const { return size_ < room ? size_ : room; }

  // What `type_in` needs. Letters that find no room are counted, so that it can take them off again.
  constexpr bool empty() const { return size_ == 0; }
  constexpr char back() const { return size_ <= room ? text_[size_ - 1] : ' '; }
  constexpr void pop_back() { --size_; }
  constexpr void operator+=(char letter) {
    if (size_++ < room) text_[size_ - 1] = letter;
  }

 private:
  static constexpr std::size_t room = 1024;
  static constexpr std::size_t longest_type = 240;

  constexpr void append(std::string_view words) {
    for (const char letter : words) *this += letter;
  }

  /// A shape is written as `<<` prints it: `[Batch, Time]`.
  constexpr void append_type(const char* signature) {
    const auto name = type_in<Sentence>(signature);
    std::string_view type(name.data(), name.size());
    const bool is_shape = type.substr(0, 6) == "Shape<";
    if (is_shape) type = type.substr(6, type.size() - 7);
    append(is_shape ? "[" : "");
    append(type.substr(0, longest_type));
    append(type.size() > longest_type ? "..." : "");
    append(is_shape ? "]" : "");
  }

  char text_[room] = {};
  std::size_t size_ = 0;
};

}  // namespace axial::detail
