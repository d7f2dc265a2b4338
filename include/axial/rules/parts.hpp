// A `Merged`, `Packed` or `Concat` axis knows its parts. These checks keep a part where its whole says that it is.
#pragma once

#include <axial/rules/checks.hpp>

namespace axial::detail {

/// The smallest parts of `A` as a product, or as a sum if `Join` is `Concat`, outermost first.
template <template <class...> class Join, class A>
struct Leaves {
  static constexpr bool is_neutral = static_size_v<A> == (mp_similar<Join<void>, Concat<>>::value ? 0 : 1);
  using type = mp_if_c<is_neutral, mp_list<>, mp_list<A>>;
};
template <template <class...> class Join, class... Parts>
struct Leaves<Join, Join<Parts...>> {
  using type = mp_append<mp_list<>, typename Leaves<Join, Parts>::type...>;
};
template <template <class...> class Join, class A>
struct Leaves<Join, Prime<A>> {
  using Inner = typename Leaves<Join, A>::type;
  using type = mp_if<std::is_same<Inner, mp_list<A>>, mp_list<Prime<A>>, Inner>;
};
template <class Outer, class Inner>
struct Leaves<Merged, Packed<Outer, Inner>> : Leaves<Merged, Merged<Outer, Inner>> {};
template <class A, class... Same>
struct Leaves<Merged, Concat<A, A, Same...>> {
  using type = mp_if<mp_same<A, Same...>, mp_list<Static<2 + sizeof...(Same)>, A>, mp_list<Concat<A, A, Same...>>>;
};

/// The product or the sum of `sizes` from `begin` up to `end`; -1 unless all are static.
constexpr std::int64_t joined_size(bool is_sum, const int* sizes, int begin, int end) {
  std::int64_t total = is_sum ? 0 : 1;
  for (int i = begin; i < end; ++i) {
    if (sizes[i] < 0) return -1;
    total = is_sum ? total + sizes[i] : total * sizes[i];
  }
  return total;
}

/// Whether each axis that is once in both lists can stand for the same positions in both. A run-time axis may grow or
/// shrink, as when a beam joins the batch, so it must only keep its order and stay off the other end.
template <bool IsSum, class... Old, class... New>
constexpr bool keep_places(mp_list<Old...> /*old*/, mp_list<New...> /*now*/) {
  constexpr int old_count = sizeof...(Old);
  constexpr int new_count = sizeof...(New);
  constexpr int old_sizes[] = {static_size_v<Old>...};
  constexpr int new_sizes[] = {static_size_v<New>...};
  constexpr int places[] = {mp_count<mp_list<Old...>, Old>::value == 1 && mp_count<mp_list<New...>, Old>::value == 1
                                ? static_cast<int>(mp_find<mp_list<New...>, Old>::value)
                                : -1 ...};
  const auto differ = [](std::int64_t a, std::int64_t b) { return a >= 0 && b >= 0 && a != b; };
  for (int from = 0, previous = -1; from < old_count; ++from) {
    const int to = places[from];
    if (to < 0) continue;
    const bool changes_ends = (from == 0 && to == new_count - 1) || (from == old_count - 1 && to == 0);
    const bool moves =
        (from == 0) != (to == 0) || (from == old_count - 1) != (to == new_count - 1) ||
        differ(joined_size(IsSum, old_sizes, 0, from), joined_size(IsSum, new_sizes, 0, to)) ||
        differ(joined_size(IsSum, old_sizes, from + 1, old_count), joined_size(IsSum, new_sizes, to + 1, new_count));
    if (to < previous || changes_ends || (old_sizes[from] >= 0 && moves)) return false;
    previous = to;
  }
  return true;
}

template <class A>
using Unprimed = mp_front<mp_if<mp_similar<A, Prime<void>>, A, mp_list<A>>>;

template <template <class...> class Join, class Whole, class Joined, class Old = typename Leaves<Join, Whole>::type,
          bool = (mp_size<Old>::value > 1)>
struct SamePartsImpl {
  using type = Ok;
};
template <template <class...> class Join, class Whole, class Joined, class Old>
struct SamePartsImpl<Join, Whole, Joined, Old, true> {
  using New = typename Leaves<Join, Joined>::type;
  static constexpr bool is_sum = mp_similar<Join<void>, Concat<>>::value;

  static constexpr bool agree() {
    if constexpr (mp_size<New>::value < 2)
      return true;
    else
      return detail::keep_places<is_sum>(Old{}, New{}) &&
             detail::keep_places<is_sum>(mp_transform<Unprimed, Old>{}, mp_transform<Unprimed, New>{});
  }
  using type = Require<agree(), errors::PartsDiffer<Whole, Joined>>;
};

/// Checks that the axis `Whole` may be called `Joined`, which is one axis or a `Merged` or `Concat` of several.
template <class Whole, class Joined>
struct SameParts {
  using type = FirstError<typename SamePartsImpl<Merged, Whole, Joined>::type,
                          typename SamePartsImpl<Concat, Whole, Joined>::type>;
};

/// Where the static `Part` starts among the leaves of a `Concat` axis; -1 if the types do not tell.
template <class Part, class... Parts>
constexpr std::int64_t start_of_part(mp_list<Parts...> /*leaves*/) {
  using All = mp_list<Parts...>;
  constexpr int sizes[] = {static_size_v<Parts>..., 0};
  if (sizeof...(Parts) < 2 || !is_static_v<Part> || mp_count<All, Part>::value != 1) return -1;
  return joined_size(true, sizes, 0, static_cast<int>(mp_find<All, Part>::value));
}

}  // namespace axial::detail
