#include "sampling.hpp"

#include "nest.hpp"

namespace axial::detail::kernels {

std::vector<SampleRow> list_rows(const DrawTokens& call) {
  const Domain& domain = call.domain;
  const Nest nest(domain, all_axes(domain) & ~axis_bit(call.axis),
                  {call.out.strides, call.logits.strides, call.steps.strides}, parents_of(domain, axis_bit(call.axis)));
  std::vector<SampleRow> rows;
  Cursor cursor = nest.start();
  nest.for_each_point(cursor, {}, [&] {
    rows.push_back({cursor.offsets[0], cursor.offsets[1], cursor.offsets[2], length_at(domain, call.axis, cursor.point),
                    call.samplings[cursor.offsets[0]]});
  });
  return rows;
}

}  // namespace axial::detail::kernels
