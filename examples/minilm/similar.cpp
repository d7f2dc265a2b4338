#include "similar.hpp"

#include <algorithm>
#include <tuple>

namespace minilm {

std::vector<Pair> closest_pairs(const Data<Batch, Hidden>& embeddings, std::size_t count) {
  using Other = Prime<Batch>;
  const auto closer = [](const Pair& a, const Pair& b) {
    return std::tie(b.similarity, a.first, a.second) < std::tie(a.similarity, b.first, b.second);
  };
  // A band of rows at a time, and a heap of the best so far, keep the memory linear in the number of lines.
  constexpr std::int64_t band = 512;
  const std::int64_t rows = size<Batch>(embeddings);
  std::vector<Pair> best;
  for (std::int64_t start = 0; start < rows; start += band) {
    const auto cosines = dot<Hidden>(slice<Batch>(embeddings, start, std::min(rows, start + band)),
                                     slice_as<Batch, Other>(embeddings, start, rows));
    for (const auto i : indices<Batch>(cosines)) {
      for (const auto j : indices<Other>(cosines)) {
        const Pair pair{cosines(i, j), start + i.value, start + j.value};
        if (pair.second <= pair.first || (best.size() == count && !closer(pair, best.front()))) continue;
        best.push_back(pair);
        std::push_heap(best.begin(), best.end(), closer);
        if (best.size() <= count) continue;
        std::pop_heap(best.begin(), best.end(), closer);
        best.pop_back();
      }
    }
  }
  std::sort_heap(best.begin(), best.end(), closer);
  return best;
}

}  // namespace minilm
