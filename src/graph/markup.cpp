#include "markup.hpp"

#include <algorithm>
#include <cmath>
#include <locale>
#include <sstream>

namespace axial::detail::graph {
namespace {

/// The bytes of the character that `text` starts with, or 0 if XML does not allow it.
std::size_t character_size(std::string_view text) {
  const auto first = static_cast<unsigned char>(text[0]);
  if (first < 0x80) return first >= ' ' && first != 0x7F ? 1 : 0;
  const std::size_t size = first >= 0xF8 ? 0 : first >= 0xF0 ? 4 : first >= 0xE0 ? 3 : first >= 0xC0 ? 2 : 0;
  if (size == 0 || size > text.size()) return 0;
  char32_t code = first & (0xFFU >> (size + 1));
  for (const char byte : text.substr(1, size - 1)) {
    if ((byte & 0xC0) != 0x80) return 0;
    code = code << 6 | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  constexpr char32_t least[] = {0, 0, 0xA0, 0x800, 0x10000};
  return code < least[size] || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000) || (code | 1) == 0xFFFF ? 0 : size;
}

}  // namespace

std::string preamble() {
  return "digraph {\n"
         "graph [fontname=\"Helvetica,Arial,sans-serif\", fontsize=15, pad=0.2]\n"
         "node [fontname=\"Helvetica,Arial,sans-serif\", fontsize=13]\n"
         "edge [color=\"#667085\", arrowsize=0.7]\n";
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const std::size_t size = character_size(text);
    shown += size == 0 ? "?" : text.substr(0, size);
    text.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return shown;
}

std::string escaped(std::string_view text) {
  // Graphviz cannot read a run of more than 16,384 bytes.
  constexpr std::size_t most = 1000;
  std::string markup;
  for (const char letter : printable(text.substr(0, most))) {
    switch (letter) {
      case '&': markup += "&amp;"; break;
      case '<': markup += "&lt;"; break;
      case '>': markup += "&gt;"; break;
      case '"': markup += "&quot;"; break;
      case '\\': markup += "\\\\"; break;
      case ']': markup += "&#93;"; break;  // Alone in an element, Graphviz would take it for the end of CDATA.
      default: markup += letter;
    }
  }
  return text.size() > most ? markup + "..." : markup;
}

std::string wrapped(std::string_view text, std::size_t width) {
  const std::size_t end = text.size() > width ? text.rfind(' ', width) : std::string_view::npos;
  if (end == std::string_view::npos || end == 0) return escaped(text);
  return escaped(text.substr(0, end)) + "<br/>" + wrapped(text.substr(end + 1), width);
}

// Graphviz refuses an element without text.
std::string tagged(const char* tag, const std::string& markup) {
  return markup.empty() ? "" : std::string("<") + tag + '>' + markup + "</" + tag + '>';
}

std::string coloured(const char* colour, const std::string& markup) {
  return markup.empty() ? "" : std::string("<font color=\"") + colour + "\">" + markup + "</font>";
}

std::string sized(int points, const std::string& markup) {
  return markup.empty() ? "" : "<font point-size=\"" + std::to_string(points) + "\">" + markup + "</font>";
}

const char* colour_of(const std::string& axis, std::vector<std::string>& seen) {
  constexpr const char* colours[] = {"#1d5fd1", "#13803c", "#7a3fc4", "#8a6a00", "#007c89",
                                     "#a0329a", "#3b3f8f", "#5c7a00", "#5d4a3a", "#2f6f9f"};
  const auto place = static_cast<std::size_t>(std::find(seen.begin(), seen.end(), axis) - seen.begin());
  if (place == seen.size()) seen.push_back(axis);
  return colours[place % std::size(colours)];
}

std::string short_number(double number) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text.precision(number == std::round(number) ? 6 : 3);
  text << number;
  return text.str();
}

std::string with_prefix(double number) {
  constexpr const char* prefixes[] = {"", " k", " M", " G", " T", " P", " E"};
  std::size_t power = 0;
  for (; number >= 999.5 && power + 1 < std::size(prefixes); ++power) number /= 1000;
  return short_number(number) + prefixes[power];
}

}  // namespace axial::detail::graph
