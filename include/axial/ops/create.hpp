// New tensors. They default to `float` on the `Host`, and take `<T>` or `<T, Space>`.
#pragma once

#include <axial/tensor/transfer.hpp>

namespace axial {
namespace detail {

template <class T, class Space, class S, class... Values>
struct CreateImpl {
  using type = FirstError<shape_t<S>, Storable<T, Space>, Accepts<T, Values>..., MakeShape<AxesOf<S>>>;
};

/// The shape of `S`, if a tensor of `T` in `Space` can be made with it from values of the types `Values...`.
template <class T, class Space, class S, class... Values>
using Create = typename CreateImpl<T, Space, S, Values...>::type;

template <class T, class X>
using Like = mp_if<std::is_void<T>, element_t<X>, T>;

template <class T, class Space, class S, class Value>
TensorOf<T, Space, S> filled(const char* operation, const S& shape, Value value) {
  const T element = detail::to_element<T>(operation, value);
  auto out = detail::uninitialized<T, Space>(operation, shape);
  detail::fill_all(operation, out, element);
  return out;
}

// The calls without their results. The second throws unless the range holds a value of `type`.
kernels::Draw normal_call(kernels::Type type, std::uint64_t seed);
kernels::Draw uniform_call(kernels::Type type, std::uint64_t seed, double low, double high);

/// The values of a `Draw` or a `DrawMask` that lacks only its result.
template <class T, class Space, class S, class Call>
TensorOf<T, Space, S> drawn(const char* operation, const S& shape, Call call) {
  using Where = mp_if_c<has_fused_calls_v<Space> || SpaceTraits<Space>::has_random_calls, Space, Host>;
  auto out = detail::uninitialized<T, Where>(operation, shape);
  call.out = out.data();
  call.count = detail::element_count(shape);
  Backend<Where>::run(operation, call, kernels::Known<>{}, shape, out);
  return detail::send<Space>(std::move(out));
}

}  // namespace detail

template <class T = float, class Space = Host, class S, class Value, detail::if_shaped<S> = 0>
auto full(const S& shape, [[maybe_unused]] Value value) {
  using Rule = detail::Create<T, Space, S, Value>;
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, Space>), __func__, shape);
  else
    return detail::filled<T, Space>("full", detail::shape_of(shape), value);
}

template <class T = float, class Space = Host, class S, detail::if_shaped<S> = 0>
auto zeros(const S& shape) {
  using Rule = detail::Create<T, Space, S>;
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, Space>), __func__, shape);
  else
    return detail::filled<T, Space>("zeros", detail::shape_of(shape), 0);
}

template <class T = float, class Space = Host, class S, detail::if_shaped<S> = 0>
auto ones(const S& shape) {
  using Rule = detail::Create<T, Space, S>;
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, Space>), __func__, shape);
  else
    return detail::filled<T, Space>("ones", detail::shape_of(shape), 1);
}

/// With the shape, lengths and space of `x`, and its element type unless `T` is given.
template <class T = void, class X, class Value, detail::if_shaped<X> = 0>
auto full_like(const X& x, [[maybe_unused]] Value value) {
  using Rule = detail::Create<detail::Like<T, X>, space_t<X>, X, Value>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::filled<detail::Like<T, X>, space_t<X>>("full_like", detail::shape_of(x), value);
}

template <class T = void, class X, detail::if_shaped<X> = 0>
auto zeros_like(const X& x) {
  return axial::full_like<T>(x, 0);
}

template <class T = void, class X, detail::if_shaped<X> = 0>
auto ones_like(const X& x) {
  return axial::full_like<T>(x, 1);
}

/// Takes one value for each element, in storage order, padding slots included.
template <class T = float, class Space = Host, class S, detail::if_shaped<S> = 0>
auto from_values(
    const S& shape,
    [[maybe_unused]] std::initializer_list<typename detail::mp_identity<detail::Literal<T>>::type> values) {
  using Rule = detail::Create<T, Space, S>;
  const detail::AsOne<Space> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, Space>), __func__, shape);
  else
    return detail::listed<T, Space>(detail::shape_of(shape), values);
}

template <class T = float, class Space = Host, class S, class Value, detail::if_shaped<S> = 0>
auto from_values(const S& shape, const std::vector<Value>& values) {
  using Rule = detail::Create<T, Space, S, Value>;
  const detail::AsOne<Space> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, Space>), __func__, shape, values);
  } else {
    return detail::from_range<T, Space>(detail::shape_of(shape), values,
                                        [](Value value) { return detail::to_element<T>("from_values", value); });
  }
}

/// Each element's own position along `A`, as an `Index<A>`. Given a tensor, the result is in its space.
template <class A, class Space = void, class S, detail::if_shaped<S> = 0>
auto iota(const S& shape) {
  using In = detail::mp_if<std::is_void<Space>, space_t<S>, Space>;
  using Rule = detail::FirstError<detail::Present<shape_t<S>, A>, detail::Create<Index<A>, In, S>>;
  const detail::AsOne<Space> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, Space>), __func__, shape);
  } else {
    const std::int64_t count = axial::size<A>(shape);
    auto line = detail::uninitialized<Index<A>, Host>("iota", Shape<A>{Size<A>{count}});
    for (std::int64_t i = 0; i < count; ++i) line.data()[i].value = i;
    auto out = detail::uninitialized<Index<A>, In>("iota", detail::for_own_positions<A>(detail::shape_of(shape)));
    detail::copy_over("iota", out.shape(), out, detail::send<In>(std::move(line)), /*may_write_padding=*/true);
    return out;
  }
}

/// Standard normal values. The seed and an element's place in storage decide it, in every space.
template <class T = float, class Space = Host, class S, detail::if_shaped<S> = 0>
auto random_normal(const S& shape, [[maybe_unused]] std::uint64_t seed) {
  using Rule = detail::FirstError<detail::OfKind<T, detail::fn::Floats>, detail::Create<T, Space, S>,
                                  detail::NoShards<S, errors::ShardedRandom>>;
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, Space>), __func__, shape);
  } else if constexpr (detail::is_traced_v<Space>) {
    return detail::filled<T, Space>(__func__, detail::shape_of(shape), 0);
  } else {
    return detail::drawn<T, Space>("random_normal", detail::shape_of(shape),
                                   detail::normal_call(detail::kernel_type<T>, seed));
  }
}

/// Uniform values from `low` up to, but never at, `high`.
template <class T = float, class Space = Host, class S, detail::if_shaped<S> = 0>
auto random_uniform(const S& shape, [[maybe_unused]] std::uint64_t seed, [[maybe_unused]] double low = 0,
                    [[maybe_unused]] double high = 1) {
  using Rule = detail::FirstError<detail::OfKind<T, detail::fn::Floats>, detail::Create<T, Space, S>,
                                  detail::NoShards<S, errors::ShardedRandom>>;
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, Space>), __func__, shape);
  } else if constexpr (detail::is_traced_v<Space>) {
    return detail::filled<T, Space>(__func__, detail::shape_of(shape), 0);
  } else {
    return detail::drawn<T, Space>("random_uniform", detail::shape_of(shape),
                                   detail::uniform_call(detail::kernel_type<T>, seed, low, high));
  }
}

}  // namespace axial
