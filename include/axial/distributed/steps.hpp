// The few collectives from which all dist:: forms are composed. Each works in every space, and has a gradient.
//
// An adjoint is a share: the true one of a tensor that all ranks have is the sum of theirs. So no ordinary operation
// needs a collective on the way back, and that of a collective is its transpose.
#pragma once

#include <axial/backend/trace/traffic.hpp>
#include <axial/distributed/exchange.hpp>
#include <axial/distributed/rules.hpp>
#include <axial/grad/checkpoint.hpp>
#include <axial/ops/layout/reshape_dims.hpp>

namespace axial::detail::ranks {

/// Each `dist::` form on an `X` starts with one. It makes one node in a picture, and shares out a gradient's seed.
template <class X>
class Form {
 public:
  template <class Mesh>
  Form(const char* operation, [[maybe_unused]] const Mesh& mesh) : one_(operation) {
    if constexpr (tape::is_in_grad_v<X> && !is_traced_v<Plain<X>>) tape::share_among(operation, mesh.size());
  }

 private:
  AsOne<X> one_;
};

/// Whether a collective on an `X` may be left out. A picture shows it on one rank too.
template <class X>
bool is_alone(const Line& line) {
  return line.size == 1 && !is_traced_v<Plain<X>>;
}

template <class X>
Call call_on(const char* operation, const X& x) {
  Call call;
  call.operation = operation;
  call.dims = detail::dims(x.shape());
  call.type = kernel_type<element_t<X>>;
  call.where = Wire<tape::Beneath<space_t<X>>>::where;
  if constexpr (tape::takes_gradient_v<X>)
    call.has_gradient = bool(tape::sink_of(operation, tape::erased(operation, x)));
  return call;
}

/// Records `backward` for the collective that has made `out` of `x`. It runs even if no adjoint reaches it, or if `x`
/// has no gradient here, as that may differ between ranks.
template <class Out, class X, class Backward>
void record_step(const char* operation, const Line& line, const Out& out, const X& x, Backward backward) {
  using Real = kernels::Computed<element_t<X>>;
  using Space = tape::Beneath<space_t<X>>;
  const auto reached = std::make_shared<tape::Array>();
  tape::record_action([=, shape = out.shape(), sink = tape::sink_of(operation, tape::erased(operation, x))] {
    using Adjoint = ViewOf<const Real, Space, shape_t<Out>>;
    const Adjoint adjoint = reached->operand.data ? tape::adjoint_view<Real, Space>(*reached, shape)
                                                  : Adjoint(detail::filled<Real, Space>(operation, shape, 0));
    Call call;
    call.operation = operation;
    call.is_backward = true;
    call.where = Wire<Space>::where;
    const Census agreed(line, call);
    const auto gradient = backward(adjoint);
    if (sink) sink({{}, detail::operand<AxesOf<X>>(operation, gradient)});
  });
  tape::record_result(operation, tape::erased(operation, out),
                      [reached](const tape::Array& adjoint) { *reached = adjoint; });
}

/// `forward(x)`, whose result has that `shape`. Both functions get tensors outside `Grad`.
template <trace::Collective Kind, class S, class X, class Forward, class Backward>
TensorLike<X, S> stepped(const char* operation, const Line& line, [[maybe_unused]] const Census& census,
                         [[maybe_unused]] const S& shape, X&& x, [[maybe_unused]] const Forward& forward,
                         [[maybe_unused]] const Backward& backward) {
  if constexpr (is_traced_v<Plain<X>>) {
    auto out = detail::uninitialized<element_t<X>, space_t<X>>(operation, shape);
    trace::note_ranks(line.name, line.size);
    trace::record_collective(operation, Kind, line.size, tape::is_in_grad_v<X> && is_float_v<element_t<X>>,
                             trace::arguments_of(out, x));
    return out;
  } else if constexpr (!tape::is_in_grad_v<X>) {
    return forward(std::forward<X>(x));
  } else {
    tape::check_current(operation, Access::storage(x));
    auto result = forward(tape::lowered(x));
    Allocation memory = tape::enclose({Access::storage(result), result.data()}, detail::element_count(shape));
    auto out = tape::respaced<space_t<X>>(result, std::move(memory.storage));
    tape::note_write(Access::storage(out));
    if constexpr (is_float_v<element_t<X>>) {
      if (census.has_gradient() && tape::is_recording()) ranks::record_step(operation, line, out, x, backward);
    }
    return out;
  }
}

/// The shape `S` with the part from `begin` up to `end` of the `axis` of `from`, whose axes are in the same places.
template <class S, class From>
S part_shape(const char* operation, const From& from, int axis, dist::Part part) {
  S shape{Unset{}};
  slice_dims(detail::writer(operation, shape), detail::source_for<AxesOf<From>>(from), axis, part.begin, part.end, 1);
  return shape;
}

/// The same for all of that axis.
template <class S, class From>
S renamed_shape(const char* operation, const From& from, int axis) {
  return ranks::part_shape<S>(operation, from, axis, {0, detail::dims(from).size(axis)});
}

/// `x` under the shape `S`, which has another name for its axis `A`.
template <class S, class A, class X>
auto renamed(const char* operation, X&& x) {
  S shape = ranks::renamed_shape<S>(operation, x.shape(), axis_position_v<X, A>);
  const auto strides = detail::strides_of(x);
  return detail::reshaped(std::forward<X>(x), std::move(shape), strides);
}

/// The sum of `x` over the line.
template <class X>
TensorLike<X, shape_t<X>> summed(const char* operation, const Line& line, X&& x) {
  if (ranks::is_alone<X>(line)) return ranks::owned(std::forward<X>(x));
  const auto sum = [operation, line](auto&& y) {
    return ranks::sum_along(operation, line, std::forward<decltype(y)>(y));
  };
  const Census census(line, ranks::call_on(operation, x));
  return ranks::stepped<trace::Collective::all_reduce>(operation, line, census, shape_t<X>(x.shape()),
                                                       std::forward<X>(x), sum, sum);
}

/// The `x` of the rank at the place `root`.
template <class X>
TensorLike<X, shape_t<X>> spread(const char* operation, const Line& line, X&& x, int root) {
  if (ranks::is_alone<X>(line)) return ranks::owned(std::forward<X>(x));
  Call call = ranks::call_on(operation, x);
  call.number = root;
  call.number_name = "root";
  const Census census(line, call);
  const auto copy = [&](auto&& y) { return ranks::copy_along(operation, line, std::forward<decltype(y)>(y), root); };
  const auto collect = [operation, line, root](const auto& adjoint) {
    auto total = ranks::sum_along(operation, line, adjoint);
    if (line.rank() != root) detail::fill_all(operation, total, 0);
    return total;
  };
  return ranks::stepped<trace::Collective::broadcast>(operation, line, census, shape_t<X>(x.shape()),
                                                      std::forward<X>(x), copy, collect);
}

/// The parts `x` of all ranks along `A`, as a tensor with the shape `S`.
template <class S, class A, class X>
TensorLike<X, S> joined(const char* operation, const Line& line, X&& x) {
  constexpr int axis = axis_position_v<X, A>;
  if (ranks::is_alone<X>(line)) return ranks::renamed<S, A>(operation, std::forward<X>(x));
  Call call = ranks::call_on(operation, x);
  call.axis = axis;
  call.loose = bit(axis);
  const Census census(line, call);
  Cut<S, shape_t<X>> cut{operation, line, axis, census.sizes(axis), S{Unset{}}, x.shape()};
  census.write_whole(detail::writer(operation, cut.whole), axis);
  return ranks::stepped<trace::Collective::all_gather>(
      operation, line, census, cut.whole, x, [&](const auto& y) { return cut.join(y); },
      [cut](const auto& adjoint) { return cut.split_sum(adjoint); });
}

/// The call of `shard` or `reduce_scatter`.
template <class X>
Call splitting_call(const char* operation, const X& x, int axis, std::int64_t grain) {
  Call call = ranks::call_on(operation, x);
  call.axis = axis;
  call.number = grain;
  call.number_name = "grain";
  return call;
}

/// This rank's part along `A` of the sum of `x` over the line, as a tensor with the shape `S`.
template <class S, class A, class X>
TensorLike<X, S> split_sum(const char* operation, const Line& line, const X& x, std::int64_t grain) {
  constexpr int axis = axis_position_v<X, A>;
  const Census census(line, ranks::splitting_call(operation, x, axis, grain));
  const auto part_at = [&](int place) { return part_of(operation, axial::size<A>(x), grain, place, line.size); };
  Cut<shape_t<X>, S> cut{operation, line,      axis,
                         {},        x.shape(), ranks::part_shape<S>(operation, x.shape(), axis, part_at(line.rank()))};
  for (int place = 0; place < line.size; ++place) cut.sizes.push_back(part_at(place).size());
  return ranks::stepped<trace::Collective::reduce_scatter>(
      operation, line, census, cut.part, x, [&](const auto& y) { return cut.split_sum(y); },
      [cut](const auto& adjoint) { return cut.join(adjoint); });
}

}  // namespace axial::detail::ranks
