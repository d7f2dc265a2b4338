// Moving elements between spaces, and out of tensors.
#pragma once

#include <axial/shape/print.hpp>
#include <axial/tensor/view.hpp>

namespace axial {

/// A copy of `x` in `Space`.
template <class Space, class X, detail::if_shaped<X> = 0>
auto to([[maybe_unused]] const X& x) {
  using From = detail::SpaceTraits<space_t<X>>;
  using Rule = detail::FirstError<detail::Dense<X>, detail::Storable<element_t<X>, Space>,
                                  typename From::template MovesTo<Space>, detail::Dense<X>>;
  constexpr bool leaves = std::is_same_v<Space, Host> || std::is_same_v<Space, typename From::Inner>;
  constexpr bool enters =
      std::is_same_v<space_t<X>, Host> || std::is_same_v<space_t<X>, typename detail::SpaceTraits<Space>::Inner>;
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  } else if constexpr (std::is_same_v<Space, space_t<X>>) {
    return detail::TensorLike<X, Rule>(x);
  } else if constexpr (detail::is_view_v<X>) {
    return axial::to<Space>(detail::TensorLike<X, Rule>(x));
  } else if constexpr (!leaves && !enters && !detail::is_traced_v<Space>) {
    return axial::to<Space>(axial::to<Host>(x));
  } else {
    if (!x.data()) detail::fail_on_moved_from("to");
    auto out = detail::uninitialized<element_t<X>, Space>("to", x.shape());
    detail::Backend<detail::mp_if_c<leaves, space_t<X>, Space>>::transfer(out, x);
    return out;
  }
}

namespace detail {

/// A new tensor in `Space`, without a copy if it was built there.
template <class Space, class X>
auto send(X tensor) {
  if constexpr (std::is_same_v<Space, space_t<X>>)
    return tensor;
  else
    return axial::to<Space>(tensor);
}

void check_value_count(const Dims& dims, std::size_t count);

template <class T, class Space, class S, class Values, class Convert>
TensorOf<T, Space, S> from_range(const S& shape, const Values& values, Convert convert) {
  check_value_count(detail::dims(shape), values.size());
  auto out = detail::uninitialized<T, Host>("from_values", shape);
  T* next = out.data();
  for (const auto& value : values) *next++ = convert(value);
  return detail::send<Space>(std::move(out));
}

template <class T, class Space, class S>
TensorOf<T, Space, S> listed(const S& shape, std::initializer_list<Literal<T>> values) {
  return detail::from_range<T, Space>(shape, values, [](Literal<T> entry) { return entry.value; });
}

/// `x` on the host, for a use that decides no shape. Zeros stand for what is only traced.
template <class X>
TensorOf<element_t<X>, Host, shape_t<X>> peek(const X& x) {
  if constexpr (is_traced_v<X>) {
    auto out = detail::uninitialized<element_t<X>, Host>("to", x.shape());
    detail::fill_all("to", out, element_t<X>{});
    return out;
  } else {
    return axial::to<Host>(x);
  }
}

/// Writes the valid elements of `x` to their places in a dense array.
template <class X>
void read_into(const char* operation, element_t<X>* values, const X& x) {
  if constexpr (std::is_same_v<space_t<X>, Host>)
    detail::copy_over(operation, x.shape(), axial::wrap(values, x.shape()), x);
  else
    detail::read_into(operation, values, axial::to<Host>(x));
}

/// The elements of `x` on the host, with zeros for padding.
template <class X>
TensorOf<element_t<X>, Host, shape_t<X>> zero_padded(const char* operation, const X& x) {
  auto out = detail::uninitialized<element_t<X>, Host>(operation, x.shape());
  detail::fill_all(operation, out, element_t<X>{});
  detail::read_into(operation, out.data(), x);
  return out;
}

}  // namespace detail

/// The elements in the order of the axes, with zeros for padding.
template <class X, detail::if_shaped<X> = 0>
auto to_vector([[maybe_unused]] const X& x) {
  using Rule = detail::Dense<X>;
  if constexpr (is_error_v<Rule>) {
    return std::vector<element_t<X>>(sizeof(detail::Diagnosis<Rule>));
  } else if constexpr (std::is_same_v<element_t<X>, bool>) {
    const auto dense = detail::zero_padded("to_vector", x);
    return std::vector<bool>(dense.data(), dense.data() + detail::element_count(x.shape()));
  } else {
    std::vector<element_t<X>> values(static_cast<std::size_t>(detail::element_count(x.shape())));
    detail::read_into("to_vector", values.data(), x);
    return values;
  }
}

/// The one element of a tensor without axes.
template <class X, detail::if_shaped<X> = 0>
auto item([[maybe_unused]] const X& x) {
  using Rule = detail::FirstError<detail::Dense<X>, detail::Require<rank_v<X> == 0, errors::NotAScalar<shape_t<X>>>>;
  element_t<X> value{};
  if constexpr (is_error_v<Rule>)
    (void)sizeof(detail::Diagnosis<Rule>);
  else
    detail::read_into("item", &value, x);
  return value;
}

template <class Number, class X>
Number detail::only_element(const X& x) {
  if constexpr (is_index_v<element_t<X>>)
    return static_cast<Number>(axial::item(x).value);
  else
    return static_cast<Number>(static_cast<kernels::Computed<element_t<X>>>(axial::item(x)));
}

}  // namespace axial
