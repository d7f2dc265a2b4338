// Walking the lines of a call along its `axis`.
#pragma once

#include "threads.hpp"

namespace axial::detail::kernels::cpu {

/// Neighbouring lines of one length. Offsets and strides count elements.
struct Lines {
  std::int64_t out_offset;
  std::int64_t in_offset;
  /// From one line to the next.
  std::int64_t out_stride;
  std::int64_t in_stride;
  std::int64_t count;
  std::int64_t length;
};

/// Covers the call's domain with `Lines`, on as many threads as a job of `cost` deserves. Each task passes its lines to
/// a visitor of its own, which `make_visitor()` gives.
template <class Call, class MakeVisitor>
void for_each_lines(const Call& call, double cost, const MakeVisitor& make_visitor) {
  const Domain& domain = call.domain;
  const Nest nest(domain, all_axes(domain) & ~axis_bit(call.axis), {call.out.strides, call.in.strides});
  const bool lengths_differ = nest.ends_in(parents_of(domain, axis_bit(call.axis)));
  parallel(nest, cost, 0, [&](const Window& window) {
    auto visit = make_visitor();
    Cursor cursor = nest.start();
    const auto visit_run = [&](std::int64_t count) {
      const Lines lines{cursor.offsets[0],
                        cursor.offsets[1],
                        nest.column_stride(0),
                        nest.column_stride(1),
                        count,
                        length_at(domain, call.axis, cursor.point)};
      if (lines.length > 0) visit(lines);
    };
    if (lengths_differ)
      nest.for_each_point(cursor, window, [&] { visit_run(1); });
    else
      nest.for_each_run(cursor, window, visit_run);
  });
}

}  // namespace axial::detail::kernels::cpu
