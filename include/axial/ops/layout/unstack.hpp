// Views of the parts of an axis: `unstack` and `split_into`.
#pragma once

#include <axial/ops/layout/slice.hpp>
#include <axial/rules/join.hpp>
#include <tuple>

namespace axial {
namespace detail {

/// Throws unless the sizes of the parts make up the axis.
void check_part_sizes(const Dims& dims, int axis, const std::vector<std::int64_t>& sizes);

std::vector<std::int64_t> equal_part_sizes(const Dims& dims, int axis, std::int64_t count);

template <class A, class X>
std::vector<ViewLike<X, shape_t<X>>> parts_of(X&& x, const std::vector<std::int64_t>& sizes) {
  check_part_sizes(detail::dims(x.shape()), axis_position_v<X, A>, sizes);
  std::vector<ViewLike<X, shape_t<X>>> parts;
  std::int64_t begin = 0;
  for (const std::int64_t size : sizes) {
    parts.push_back(detail::sliced<shape_t<X>, A>("split_into", x, begin, begin + size));
    begin += size;
  }
  return parts;
}

}  // namespace detail

/// A `std::vector` of `select(x, i)` for each position of `A`.
template <class A, class X, detail::if_shaped<X> = 0>
auto unstack([[maybe_unused]] X&& x) {
  using Rule = rules::Select<detail::Dense<X>, A>;
  if constexpr (is_error_v<Rule>) {
    return std::vector<Invalid>(sizeof(detail::Diagnosis<Rule>));
  } else {
    std::vector<detail::ViewLike<X, Rule>> entries;
    for (std::int64_t i = 0; i < axial::size<A>(x); ++i) entries.push_back(detail::selected<Rule, A>(x, i, "unstack"));
    return entries;
  }
}

/// A `std::vector` of slices of the run-time axis `A`, with `sizes` that add up to its own.
template <class A, class X, detail::if_shaped<X> = 0>
auto split_into([[maybe_unused]] X&& x, [[maybe_unused]] const std::vector<std::int64_t>& sizes) {
  using Rule = rules::Slice<detail::Dense<X>, A>;
  if constexpr (is_error_v<Rule>)
    return std::vector<Invalid>(sizeof(detail::Diagnosis<Rule>));
  else
    return detail::parts_of<A>(x, sizes);
}

/// The same for `count` parts of one size.
template <class A, class X, class Integer, detail::if_shaped<X> = 0,
          std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
auto split_into([[maybe_unused]] X&& x, [[maybe_unused]] Integer count) {
  using Rule = rules::Slice<detail::Dense<X>, A>;
  if constexpr (is_error_v<Rule>)
    return std::vector<Invalid>(sizeof(detail::Diagnosis<Rule>));
  else
    return detail::parts_of<A>(
        x, detail::equal_part_sizes(detail::dims(x.shape()), axis_position_v<X, A>, static_cast<std::int64_t>(count)));
}

/// A `std::tuple` of views, in which the static `Parts...` take the place of `A`, one after another. It undoes
/// `concat`.
template <class A, class... Parts, class X, detail::if_shaped<X> = 0>
auto split_into([[maybe_unused]] X&& x) {
  using Rule = detail::SplitInto<detail::Dense<X>, A, Parts...>;
  if constexpr (is_error_v<Rule>) {
    (void)sizeof(detail::Diagnosis<Rule>);
    return detail::mp_fill<std::tuple<Parts...>, Invalid>{};
  } else {
    detail::check_part_sizes(detail::dims(x.shape()), axis_position_v<X, A>, {static_size_v<Parts>...});
    std::int64_t end = 0;
    const auto next = [&](auto part) {
      using Part = typename decltype(part)::type;
      end += static_size_v<Part>;
      return detail::sliced<rules::SliceAs<Rule, A, Part>, A>("split_into", x, end - static_size_v<Part>, end);
    };
    return std::tuple<decltype(next(detail::mp_identity<Parts>{}))...>{next(detail::mp_identity<Parts>{})...};
  }
}

}  // namespace axial
