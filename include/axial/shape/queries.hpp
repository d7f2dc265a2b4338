// Questions to a shape, tensor or view.
#pragma once

#include <axial/shape/shape.hpp>
#include <vector>  // It has the tags of iterators, and <iterator> is slow to compile.

namespace axial {

/// The size of `A`; for a ragged axis, its padded size.
template <class A, class X, detail::if_shaped<X> = 0>
auto size([[maybe_unused]] const X& x) {
  // Only a shard that is named as one gives the size of this rank's part.
  using Rule = detail::mp_if_c<has_axis_v<X, A>, detail::Found<shape_t<X>, A>, detail::Present<shape_t<X>, A>>;
  if constexpr (is_error_v<Rule>)
    return std::int64_t{sizeof(detail::Diagnosis<Rule>)};
  else
    return detail::extent<A>(detail::shape_of(x));
}

/// The length of each sequence along `A`, row-major over those of its parents that `x` has. A `Packed` axis gives
/// the lengths that it remembers, and an axis that is not ragged is one sequence.
template <class A, class X, detail::if_shaped<X> = 0>
auto lengths([[maybe_unused]] const X& x) {
  using Rule = detail::Found<shape_t<X>, A>;
  if constexpr (is_error_v<Rule>)
    return std::vector<std::int64_t>(sizeof(detail::Diagnosis<Rule>));
  else
    return detail::dims(detail::shape_of(x)).all_lengths(axis_position_v<X, A>);
}

/// The positions from 0 up to a length, as `Index<A>`.
template <class A>
class IndexRange {
 public:
  class iterator {  // NOLINT(readability-identifier-naming): the standard's spelling
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = Index<A>;
    using difference_type = std::int64_t;
    using pointer = const Index<A>*;
    using reference = Index<A>;

    iterator() = default;
    AXIAL_HOST_DEVICE explicit iterator(std::int64_t position) : index_(position) {}
    AXIAL_HOST_DEVICE Index<A> operator*() const { return index_; }
    AXIAL_HOST_DEVICE iterator& operator++() {
      ++index_;
      return *this;
    }
    AXIAL_HOST_DEVICE iterator operator++(int) { return iterator(index_.value++); }
    AXIAL_HOST_DEVICE bool operator==(iterator other) const { return index_ == other.index_; }
    AXIAL_HOST_DEVICE bool operator!=(iterator other) const { return index_ != other.index_; }

   private:
    Index<A> index_;
  };

  AXIAL_HOST_DEVICE explicit IndexRange(std::int64_t length) : length_(length) {}
  AXIAL_HOST_DEVICE iterator begin() const { return iterator(0); }
  AXIAL_HOST_DEVICE iterator end() const { return iterator(length_); }
  AXIAL_HOST_DEVICE std::int64_t size() const { return length_; }

 private:
  std::int64_t length_;
};

namespace detail {

/// Throws `IndexError` unless `point` is a valid position on each of the `known` axes.
inline void check_point(const char* operation, const Dims& dims, const Point& point, AxisBits known) {
  for (int axis = 0; axis < dims.rank(); ++axis) {
    const std::int64_t position = point.data()[axis];
    if ((known & bit(axis)) == 0 || (0 <= position && position < dims.size(axis))) continue;
    fail<IndexError>(operation, {"position ", position, " is outside ", dims.name(axis), " of size ", dims.size(axis)});
  }
  for (int axis = 0; axis < dims.rank(); ++axis) {
    const AxisBits needed = dims.info(axis).parent_bits | bit(axis);
    if ((known & needed) != needed || point.data()[axis] < dims.length(axis, point)) continue;
    fail<IndexError>(operation, {"position ", point.data()[axis], " of ", dims.name(axis), " is padding: sequence ",
                                 dims.sequence_at(axis, point), " has length ", dims.length(axis, point)});
  }
}

/// The point that `indices...` name, checked.
template <class Axes, class... Named>
Point checked_point(const char* operation, const Extents<Axes>& extents, Index<Named>... indices) {
  Point point{};
  ((point[place_of<Axes, Named>] = indices.value), ...);
  detail::check_point(operation, detail::dims(extents), point, Places<mp_list<Named...>, Axes>::bits);
  return point;
}

}  // namespace detail

/// The valid positions of `A` in the sequence that `parents...` pick: `for (auto t : indices<Time>(x, b))`.
template <class A, class X, class... Parents, detail::if_shaped<X> = 0>
auto indices([[maybe_unused]] const X& x, [[maybe_unused]] Parents... parents) {
  using Rule = rules::Sequence<shape_t<X>, A, Parents...>;
  if constexpr (is_error_v<Rule>) {
    return IndexRange<A>(sizeof(detail::Diagnosis<Rule>));
  } else if constexpr (!is_ragged_v<A>) {
    return IndexRange<A>(detail::extent<A>(detail::shape_of(x)));
  } else {
    const auto& shape = detail::shape_of(x);
    const detail::Point point = detail::checked_point("indices", shape, parents...);
    return IndexRange<A>(detail::dims(shape).length(axis_position_v<X, A>, point));
  }
}

}  // namespace axial
