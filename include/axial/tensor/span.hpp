// Element access by name at the cost of a raw pointer, for users' own loops and kernels.
#pragma once

#include <axial/shape/queries.hpp>
#include <axial/tensor/traits.hpp>

namespace axial {
namespace detail {

template <int Rank>
using Strides = std::array<std::int64_t, static_cast<std::size_t>(Rank)>;

/// The position that `indices...` give for `A`.
template <class A, class... Named>
AXIAL_HOST_DEVICE constexpr std::int64_t position_on([[maybe_unused]] Index<Named>... indices) {
  return (std::int64_t{0} + ... + (std::is_same_v<A, Named> ? indices.value : 0));
}

}  // namespace detail

/// A trivially copyable accessor. It owns nothing and checks nothing at run time.
template <class T, bool IsDense, class... Axes>
class BasicSpan {
  using List = detail::mp_list<Axes...>;
  using Raggeds = detail::mp_copy_if<List, detail::IsRagged>;

 public:
  BasicSpan() = default;

  /// Made by `x.span()`.
  template <class Space>
  BasicSpan(Space /*space*/, T* data, [[maybe_unused]] const Shape<Axes...>& shape,
            [[maybe_unused]] const std::int64_t* strides)
      : data_(data) {
    using Rule = detail::FirstError<detail::Runs<Space>, typename detail::SpaceTraits<Space>::Exposes>;
    if constexpr (is_error_v<Rule>)
      (void)sizeof(Rule);
    else
      (take<Space, Axes>(shape, strides), ...);
  }

  /// A span of `T` converts to one of `const T`.
  template <class U, std::enable_if_t<std::is_same_v<const U, T> && !std::is_same_v<U, T>, int> = 0>
  AXIAL_HOST_DEVICE BasicSpan(const BasicSpan<U, IsDense, Axes...>& other)
      : data_(other.data_), sizes_(other.sizes_), strides_(other.strides_), lengths_(other.lengths_) {}

  AXIAL_HOST_DEVICE T* data() const { return data_; }

  /// The element at one `Index` for each axis, in any order.
  template <class... Indices>
  AXIAL_HOST_DEVICE AXIAL_RAISES T& operator()([[maybe_unused]] Indices... indices) const {
    using Rule = rules::Element<Shape<Axes...>, Indices...>;
    std::int64_t offset = 0;
    if constexpr (is_error_v<Rule>) {
      offset = sizeof(Rule);
    } else if constexpr (IsDense) {
      ((offset = offset * size<Axes>() + detail::position_on<Axes>(indices...)), ...);
    } else {
      ((offset += strides_.slots()[detail::place_of<List, Axes>] * detail::position_on<Axes>(indices...)), ...);
    }
    return data_[offset];
  }

  /// The padded size of `A`.
  template <class A>
  AXIAL_HOST_DEVICE auto size() const {
    using Rule = detail::Found<Shape<Axes...>, A>;
    if constexpr (is_error_v<Rule>)
      return std::int64_t{sizeof(Rule)};
    else if constexpr (is_static_v<A>)
      return std::int64_t{static_size_v<A>};
    else
      return sizes_.slots()[detail::place_of<detail::WithSizeSlot<List>, A>];
  }

  /// The valid positions of `A` in the sequence that `parents...` pick.
  template <class A, class... Parents>
  AXIAL_HOST_DEVICE auto indices([[maybe_unused]] Parents... parents) const {
    using Rule = rules::Sequence<Shape<Axes...>, A, Parents...>;
    if constexpr (is_error_v<Rule>) {
      return IndexRange<A>(sizeof(Rule));
    } else if constexpr (is_ragged_v<A>) {
      const std::int64_t* lengths = lengths_.slots()[detail::place_of<Raggeds, A>];
      return IndexRange<A>(lengths ? lengths[sequence(detail::ParentsIn<List, A>{}, parents...)] : size<A>());
    } else {
      return IndexRange<A>(size<A>());
    }
  }

 private:
  template <class, bool, class...>
  friend class BasicSpan;

  template <class Space, class A>
  void take([[maybe_unused]] const Shape<Axes...>& shape, [[maybe_unused]] const std::int64_t* strides) {
    constexpr int place = detail::place_of<List, A>;
    if constexpr (!is_static_v<A>)
      sizes_.slots()[detail::place_of<detail::WithSizeSlot<List>, A>] = detail::extent<A>(shape);
    if constexpr (!IsDense) strides_.slots()[place] = strides[place];
    if constexpr (is_ragged_v<A>)
      lengths_.slots()[detail::place_of<Raggeds, A>] =
          detail::Backend<Space>::lengths("span", detail::dims(shape), place);
  }

  template <class... Parents, class... Indices>
  AXIAL_HOST_DEVICE std::int64_t sequence(detail::mp_list<Parents...>, [[maybe_unused]] Indices... indices) const {
    std::int64_t number = 0;
    ((number = number * size<Parents>() + detail::position_on<Parents>(indices...)), ...);
    return number;
  }

  T* data_ = nullptr;
  detail::SizeSlots<List> sizes_;
  detail::Slots<std::int64_t, IsDense ? 0 : sizeof...(Axes)> strides_;
  detail::Slots<const std::int64_t*, detail::mp_size<Raggeds>::value> lengths_;
};

/// What `span()` gives for a `Tensor`, and for a `View`.
template <class T, class... Axes>
using Span = BasicSpan<T, true, Axes...>;
template <class T, class... Axes>
using StridedSpan = BasicSpan<T, false, Axes...>;

}  // namespace axial
