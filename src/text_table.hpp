// Tables of plain text.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace axial::detail {

using TextTable = std::vector<std::vector<std::string>>;

inline std::string with_commas(std::int64_t number) {
  std::string text = std::to_string(number);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

/// The characters in UTF-8 text.
inline std::size_t width_of(const std::string& text) {
  return static_cast<std::size_t>(
      std::count_if(text.begin(), text.end(), [](char byte) { return (byte & 0xC0) != 0x80; }));
}

/// The first `text_columns` are aligned to the left, and the others to the right.
inline std::string format_table(const TextTable& table, std::size_t text_columns) {
  // A longer cell sticks out, or every row would grow by its length.
  constexpr std::size_t widest = 200;
  std::vector<std::size_t> widths(table.front().size());
  for (const auto& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (row[i].size() <= widest) widths[i] = std::max(widths[i], width_of(row[i]));
    }
  }
  std::string text;
  for (const auto& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string gap(widths[i] - std::min(widths[i], width_of(row[i])), ' ');
      text += (i < text_columns ? row[i] + gap : gap + row[i]) + "  ";
    }
    text.replace(text.find_last_not_of(' ') + 1, std::string::npos, "\n");
  }
  return text;
}

}  // namespace axial::detail
