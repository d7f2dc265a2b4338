// The rows of operations.inc as functions to differentiate, in any space.
#pragma once

#include <axial/grad.hpp>

#include "../support/axes.hpp"

// After the axes.
#include "../support/operands.hpp"

/// The derivative of a `Blend` by one of its arguments.
template <int Place>
struct BlendSlope {
  Blend blend;

  template <class T>
  AXIAL_HOST_DEVICE T operator()(T a, T b) const {
    return Place == 0 ? T(a > b) : a > b ? 0 : blend.weight;
  }
  template <class T, class A>
  AXIAL_HOST_DEVICE T operator()(T /*a*/, Index<A> id, int offset) const {
    return static_cast<T>(id.value + offset);
  }
};

/// Weights that move along a line, as `drift` does. So the gradient by that checks theirs.
template <class Scalar>
struct DriftingWeights {
  const Scalar* drift;

  template <class T, class Space, class S>
  auto tensor(const S& shape, std::uint64_t seed) const {
    return random_normal<T, Space>(shape, seed) + random_normal<T, Space>(shape, seed + 100) * *drift;
  }

  template <class Space, class Cell, class In, class Out, class T, class Sizes>
  auto layer(const nn::Recurrent<Cell, In, Out, T, Host>& /*type*/, const Sizes& sizes) const {
    using Layer = nn::Recurrent<Cell, In, Out, T, Space>;
    using Gates = typename Layer::Gates;
    const auto part = [&](const auto& shape, std::uint64_t seed) { return tensor<T, Space>(shape, seed) * 0.7; };
    return Layer({part(Shape<In, Gates>{sizes}, 1), part(Shape<Gates>{}, 2)},
                 {part(Shape<Out, Gates>{}, 3), part(Shape<Gates>{}, 4)});
  }
};

/// What the rows are differentiated by. `Order...` are `Batch`, `Time` and `Channel`, as they are stored.
template <class T, class Space, class... Order>
struct RowVariables {
  using Frames = Tensor<T, Space, Order...>;
  using Number = Tensor<T, Space>;
  BOOST_HANA_DEFINE_STRUCT(RowVariables, (Frames, x), (Frames, y), (Number, drift));
};

template <class T, class Space>
using RowOperands =
    Operands<View<const T, Grad<Space>, Batch, Time, Channel>, View<const Index<Channel>, Grad<Space>, Batch, Time>,
             DriftingWeights<Tensor<T, Grad<Space>>>>;

template <class T, class Space>
struct RowLoss {
  const char* name;
  int needs;
  Tensor<T, Grad<Space>> (*run)(const RowOperands<T, Space>& in);

  /// With `copies`, the operands are results, whose adjoints start otherwise than those of parameters.
  template <class Variables, class Ids>
  auto operator()(const Variables& at, const Ids& ids, bool copies) const {
    const auto frames = [&](const auto& x) -> View<const T, Grad<Space>, Batch, Time, Channel> {
      if (!copies) return transpose<Batch, Time, Channel>(x);
      const auto copy = to<Grad<Space>>(x);
      return transpose<Batch, Time, Channel>(copy);
    };
    return run({frames(at.x), frames(at.y), ids, {&at.drift}});
  }
};

/// A sum of the finite entries of `result`, each with a weight of its own.
template <class T, class Space, class X>
Tensor<T, Grad<Space>> weighted_total(const X& result) {
  if constexpr (std::is_same_v<element_t<X>, T> && std::is_same_v<space_t<X>, Grad<Space>>) {
    const auto weights = random_uniform<T, Grad<Space>>(result.shape(), 5, 0.5, 1.5);
    return sum<AllAxes>(eval(where(isfinite(lazy(result)), lazy(result) * weights, 0)));
  } else {
    return zeros<T, Grad<Space>>(Shape<>{});
  }
}

/// In `Space`, which the rows see, the operands are in `Grad<Inner>`.
template <class T, class Inner, class Space = Grad<Inner>>
std::vector<RowLoss<T, Inner>> all_row_losses() {
#undef DERIVABLE
#define DERIVABLE(f) with_derivatives(f, BlendSlope<0>{f}, BlendSlope<1>{f})
#define OPERATION(name, needs, ...) \
  {#name, needs, [](const RowOperands<T, Inner>& in) { return weighted_total<T, Inner>(__VA_ARGS__); }},
  return {
#include "../support/operations.inc"
  };
#undef OPERATION
#undef DERIVABLE
#define DERIVABLE(f) f
}

/// Random variables with NaN in their padding, and ids for them.
template <class T, class... Order>
std::pair<RowVariables<T, Host, Order...>, Labels<Channel, Batch, Time>> row_variables(const Ints& lengths,
                                                                                       std::int64_t channels,
                                                                                       std::uint64_t seed) {
  const Shape<Order...> shape{batch_of(lengths), Size<Channel>{channels}};
  const auto frames = [&](std::uint64_t own_seed) {
    auto out = full<T>(shape, junk);
    assign(out, random_normal<T>(shape, own_seed));
    return out;
  };
  auto ids = full<Index<Channel>>(batch_of(lengths), -7);
  if (channels > 0)
    assign(ids, cast<Index<Channel>>(cast<int>(random_uniform(ids.shape(), seed, 0, double(channels)))));
  return {{frames(3 * seed), frames(3 * seed + 1), random_uniform<T>(Shape<>{}, seed, -0.3, 0.3)}, std::move(ids)};
}
