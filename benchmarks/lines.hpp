#pragma once

#include <algorithm>
#include <vector>

namespace bench {

/// The token ids of `count` lines whose lengths are spread evenly from `shortest` to `longest`, in no order.
inline std::vector<std::vector<int>> make_lines(int count, int shortest, int longest) {
  std::vector<std::vector<int>> lines;
  for (int i = 0; i < count; ++i) {
    auto& line = lines.emplace_back(shortest + i * 13 % count * (longest - shortest) / std::max(count - 1, 1));
    for (std::size_t t = 0; t < line.size(); ++t) line[t] = 1000 + (i * 7919 + static_cast<int>(t) * 104729) % 29000;
  }
  return lines;
}

}  // namespace bench
