#include "markup.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <locale>
#include <sstream>

namespace axial::detail::graph {
namespace {

constexpr std::pair<std::string_view, const char*> common_axes[] = {
    {"Batch", "#1d5fd1"},  {"Time", "#13803c"},   {"Prime<Time>", "#c25e00"}, {"Beam", "#b0228f"},
    {"Hidden", "#7a3fc4"}, {"Heads", "#7d7400"},  {"Depth", "#007c89"},       {"Vocab", "#1b2a6b"},
    {"Row", "#6b4226"},    {"Column", "#0088c7"}, {"Out", "#4f8f00"},         {"Channel", "#3f4a56"}};

/// The fully saturated colour whose strongest part has that `brightness`, of at most 255.
std::string from_hue(int degrees, int brightness) {
  std::string colour = "#";
  for (const int peak : {0, 120, 240}) {
    const int distance = std::abs((degrees - peak + 540) % 360 - 180);
    const int part = brightness * std::clamp(120 - distance, 0, 60) / 60;
    for (const int digit : {part / 16, part % 16}) colour += "0123456789abcdef"[digit];
  }
  return colour;
}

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

std::string coloured(const std::string& colour, const std::string& markup) {
  return markup.empty() ? "" : "<font color=\"" + colour + "\">" + markup + "</font>";
}

std::string sized(int points, const std::string& markup) {
  return markup.empty() ? "" : "<font point-size=\"" + std::to_string(points) + "\">" + markup + "</font>";
}

std::string_view whole_of(std::string_view axis) {
  const std::size_t start = axis.find('<') + 1;
  const std::string_view outer = axis.substr(0, start);
  if (outer != "Shard<" && outer != "Local<") return axis;
  std::size_t end = start;
  for (int depth = 0; end + 1 < axis.size() && (depth > 0 || axis[end] != ','); ++end)
    depth += axis[end] == '<' ? 1 : axis[end] == '>' ? -1 : 0;
  return axis.substr(start, end - start);
}

std::string colour_of(std::string_view axis) {
  if (whole_of(axis) != axis) return colour_of(whole_of(axis));
  constexpr std::string_view stand_in = "Broadcast<";
  if (axis.substr(0, stand_in.size()) == stand_in)
    return colour_of(axis.substr(stand_in.size(), axis.size() - stand_in.size() - 1));
  for (const auto& [name, colour] : common_axes) {
    if (name == axis) return colour;
  }
  // FNV-1a, as std::hash differs between libraries.
  std::uint32_t hash = 2166136261U;
  for (const char letter : axis) hash = (hash ^ static_cast<unsigned char>(letter)) * 16777619U;
  // Hues in degrees, away from red and from those of Batch and Time.
  constexpr int hues[] = {30, 42, 54, 68, 84, 100, 172, 184, 196, 252, 266, 280, 294, 308, 322};
  const int hue = hues[hash % std::size(hues)];
  const int shade = static_cast<int>(hash / std::size(hues) % 16);
  // Yellow, green and cyan must be darker than the rest, to be legible on white.
  return from_hue(hue, (hue < 240 ? 95 : 125) + 3 * shade);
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
