#pragma once

#include <cstdio>
#include <string>

namespace train {

/// What `printf` would print.
template <class... Values>
std::string formatted(const char* format, Values... values) {
  std::string text(std::snprintf(nullptr, 0, format, values...), ' ');
  (void)std::snprintf(text.data(), text.size() + 1, format, values...);
  return text;
}

}  // namespace train
