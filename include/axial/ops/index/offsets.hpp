// Copying to offsets that the library has computed.
#pragma once

#include <axial/tensor/view.hpp>

namespace axial::detail {

/// Copies each valid element of `x` to `ids * stride` elements past its place in `out`, which has the same shape.
template <class Out, class X, class Offsets>
void scatter_offsets(const char* operation, const Out& out, const X& x, std::int64_t stride, const Offsets& ids) {
  using Axes = AxesOf<X>;
  kernels::Scatter call{};
  call.domain = detail::domain(x.shape());
  call.id_stride = stride;
  call.limit = kernels::no_limit;
  call.direct = detail::operand<Axes>(operation, x);
  call.indexed = detail::operand<Axes>(operation, out);
  call.ids = detail::operand<Axes>(operation, ids);
  call.adds = false;
  Backend<space_t<X>>::run(operation, call, kernels::Known<false>{}, x.shape(), out, x, ids);
}

}  // namespace axial::detail
