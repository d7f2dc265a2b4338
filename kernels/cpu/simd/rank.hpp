// The vector loops of ranking. They work on keys: signed integers that are ordered as the elements are.
#pragma once

#include <axial/backend/domain.hpp>

namespace axial::detail::kernels::cpu {

/// So many short lines are ranked at once.
inline constexpr std::int64_t ranked_together = 8;

/// `Key` is `int32_t` or `int64_t`.
template <class Key>
struct RankLoops {
  /// The keys of `count` adjacent elements that are no wider, or their complements if the order `falls`. An integer is
  /// its own key. The two zeros are equal, and so are all NaNs, which come last.
  void (*load_keys)(Key* keys, const void* elements, Type type, std::int64_t count, bool falls);
  /// The place of each key in its line, once that is sorted stably. Both arrays are `[longest][ranked_together]`. The
  /// keys past the `lengths` are replaced by ones that stay in their places.
  void (*find_places)(Key* places, Key* keys, const Key* lengths, std::int64_t longest);
  /// A key that at least `count` of the `keys` do not exceed, and few more. It is the largest one if none is cheap to
  /// find.
  Key (*bound)(const Key* keys, std::int64_t length, std::int64_t count);
  /// Lists the positions of the keys that do not exceed `bound`, and returns their number.
  std::int64_t (*list_within)(std::int32_t* positions, const Key* keys, std::int64_t length, Key bound);
};

template <class Key>
const RankLoops<Key>& rank_loops();

}  // namespace axial::detail::kernels::cpu
