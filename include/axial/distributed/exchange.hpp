// Moving the elements of tensors along a line of ranks, which have agreed on their shapes. Nothing here is recorded.
#pragma once

#include <axial/distributed/census.hpp>
#include <axial/grad/flat_parameters.hpp>
#include <axial/ops/create.hpp>
#include <axial/ops/math/reduce.hpp>

namespace axial::detail::ranks {

/// Where a transport has a rank's elements: without gaps, and with the axis that is split outermost.
template <int Rank>
struct Staging {
  Strides<Rank> strides{};
  std::int64_t count = 1;

  /// For the sizes of `dims`, but with `size` for its `axis`.
  Staging(const Dims& dims, int axis, std::int64_t size) {
    for (int other = Rank - 1; other >= 0; --other) {
      if (other == axis) continue;
      strides.data()[other] = count;
      count *= dims.size(other);
    }
    if (axis < 0) return;
    strides.data()[axis] = count;
    count *= size;
  }

  /// Whether elements with these sizes and strides fill it, and lie as they do there.
  bool matches(const Dims& dims, const Strides<Rank>& given) const {
    bool same = dims.element_count() == count;
    for (int axis = 0; axis < Rank; ++axis)
      same = same && (dims.size(axis) <= 1 || given.data()[axis] == strides.data()[axis]);
    return same;
  }

  template <class T, class Space, class S>
  ViewOf<T, Space, S> buffer(const char* operation, const S& shape) const {
    auto slots = detail::uninitialized<T, Space>(operation, training::flat_shape(count));
    return detail::view_of(slots, shape, strides);
  }

  /// `x`, or a copy of it, that lies so.
  template <class X>
  ConstView<X> staged(const char* operation, const X& x) const {
    if (!x.data() && is_tensor_v<X>) fail_on_moved_from(operation);
    if (matches(detail::dims(x.shape()), detail::strides_of(x))) return x;
    const auto copy = buffer<element_t<X>, space_t<X>>(operation, x.shape());
    detail::copy_over(operation, x.shape(), copy, x);
    return copy;
  }

  /// A tensor of the elements that `write(data)` puts there.
  template <class T, class Space, class S, class Write>
  TensorOf<T, Space, S> received(const char* operation, const S& shape, const Write& write) const {
    auto out = detail::uninitialized<T, Space>(operation, shape);
    if (matches(detail::dims(shape), detail::strides_of(shape))) {
      write(out.data());
    } else {
      const auto slots = buffer<T, Space>(operation, shape);
      write(slots.data());
      detail::copy_over(operation, shape, out, slots);
    }
    return out;
  }
};

/// `x` as a tensor that nothing else sees. It takes the buffer of an expiring one.
template <class X>
TensorLike<X, shape_t<X>> owned(X&& x) {
  if constexpr (is_expiring_v<X>) {
    // A picture's open node holds each storage that it has made.
    if (x.data() && (is_traced_v<Plain<X>> || Access::storage(x).is_sole_owner())) return std::forward<X>(x);
  }
  return TensorLike<X, shape_t<X>>(static_cast<const Plain<X>&>(x));
}

template <class X>
inline constexpr bool is_short_v = kernels::is_short_float(kernel_type<element_t<X>>);

/// The sum of `x` over the line.
template <class X>
TensorLike<X, shape_t<X>> sum_along(const char* operation, const Line& line, X&& x) {
  using T = element_t<X>;
  if constexpr (is_short_v<X>) {
    return axial::cast<T>(ranks::sum_along(operation, line, axial::cast<kernels::Computed<T>>(x)));
  } else {
    // The output comes first, as the staged view would share the buffer that it may take.
    Output<TensorLike<X, shape_t<X>>> out(operation, x.shape(), std::forward<X>(x));
    const auto in = Staging<rank_v<X>>(detail::dims(x.shape()), -1, 0).staged(operation, x);
    Wire<space_t<X>>::of(operation, line)
        .sum(operation, in.data(), const_cast<T*>(out.tensor().data()), detail::element_count(x.shape()),
             kernel_type<T>);
    return out.finish();
  }
}

/// The `x` of the rank `root`.
template <class X>
TensorLike<X, shape_t<X>> copy_along(const char* operation, const Line& line, X&& x, int root) {
  auto out = line.rank() == root || is_expiring_v<X>
                 ? ranks::owned(std::forward<X>(x))
                 : detail::uninitialized<element_t<X>, space_t<X>>(operation, x.shape());
  const std::int64_t bytes = detail::element_count(out.shape()) * std::int64_t{sizeof(element_t<X>)};
  Wire<space_t<X>>::of(operation, line).broadcast(operation, out.data(), bytes, root);
  return out;
}

/// A tensor with the shape `WholeShape` that is cut along one axis, and this rank's part of it.
template <class WholeShape, class PartShape>
struct Cut {
  const char* operation;
  Line line;
  int axis;
  /// Of each rank's part.
  Words sizes;
  WholeShape whole;
  PartShape part;

  /// The parts `x` of all ranks, one after another.
  template <class X>
  TensorLike<X, WholeShape> join(const X& x) const {
    const auto in = staging(detail::dims(part)).staged(operation, x);
    return staging(detail::dims(whole)).template received<element_t<X>, space_t<X>>(operation, whole, [&](void* out) {
      Wire<space_t<X>>::of(operation, line).gather(operation, in.data(), out, counts(sizeof(element_t<X>)));
    });
  }

  /// This rank's part of the sum of `x` over the line.
  template <class X>
  TensorLike<X, PartShape> split_sum(const X& x) const {
    using T = element_t<X>;
    if constexpr (is_short_v<X>) {
      return axial::cast<T>(split_sum(axial::cast<kernels::Computed<T>>(x)));
    } else {
      const auto in = staging(detail::dims(whole)).staged(operation, x);
      return staging(detail::dims(part)).template received<T, space_t<X>>(operation, part, [&](void* out) {
        Wire<space_t<X>>::of(operation, line).scatter_sum(operation, in.data(), out, counts(1), kernel_type<T>);
      });
    }
  }

 private:
  /// A part may have less padding than the whole, and is staged with as much.
  Staging<rank_v<WholeShape>> staging(const Dims& of) const { return {detail::dims(whole), axis, of.size(axis)}; }

  Words counts(std::int64_t unit) const {
    Words all = sizes;
    for (std::int64_t& count : all) count *= unit * Staging<rank_v<WholeShape>>(detail::dims(whole), axis, 1).count;
    return all;
  }
};

}  // namespace axial::detail::ranks
