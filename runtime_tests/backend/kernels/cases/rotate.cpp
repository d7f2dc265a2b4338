// The axes are a for the batch, b for the positions and c for the pairs.
#include <cmath>

#include "../table.hpp"

namespace suite {
namespace {

void check_rotation(Trial& trial, const Element& element, const Geometry& is, bool is_interleaved, bool has_offsets) {
  const std::int64_t pairs = is.grid.size(2);
  const Array in = trial.input("in", element, is.grid.resized(2, 2 * pairs), is.in);
  const Array out = trial.output("out", element, in.grid, is.out);
  const Array offsets = trial.input("offsets", element_of(type_of<std::int64_t>), is.grid, "a");
  constexpr std::int64_t common_offset = 100000;
  for (const Point& point : offsets.grid)
    offsets.set(point, has_offsets ? 7 * static_cast<Number>(point.at[0]) - 3 : common_offset);
  std::vector<double> frequencies;
  for (std::int64_t pair = 0; pair < pairs; ++pair) frequencies.push_back(1 / static_cast<double>(1 + pair * pair));

  const std::int64_t step = is_interleaved ? 2 : 1;
  const std::int64_t distance = is_interleaved ? 1 : pairs;
  Rotate call{};
  call.domain = is.grid.domain();
  call.position_axis = 1;
  call.pair_axis = 2;
  call.frequencies = frequencies.data();
  call.scale = has_offsets ? 0.75 : 1;
  call.out = out.operand();
  call.in = in.operand();
  call.out_distance = distance * call.out.strides[2];
  call.in_distance = distance * call.in.strides[2];
  call.out.strides[2] *= step;
  call.in.strides[2] *= step;
  if (has_offsets)
    call.offsets = offsets.operand();
  else
    call.offset = common_offset;
  trial.run(call);

  for (const Point& point : is.grid) {
    const Point first = point.with(2, step * point.at[2]);
    const Point second = point.with(2, first.at[2] + distance);
    const Number angle = (static_cast<Number>(point.at[1]) + offsets(point)) * frequencies[point.at[2]];
    // The angle is computed as a double.
    const Number error = 8 * element.computed().epsilon + std::fabs(angle) * 0x1p-50L;
    out.expect(first, call.scale * (in(first)*std::cos(angle) - in(second)*std::sin(angle)), error);
    out.expect(second, call.scale * (in(second)*std::cos(angle) + in(first)*std::sin(angle)), error);
  }
}

}  // namespace

void add_rotations(Table& table) {
  // The last has more frequencies than fit into a kernel's arguments.
  const Geometry geometries[] = {{{2, 0, 3}, "abc", "abc"},
                                 {{1, 1, 1}, "abc", "abc"},
                                 {Grid{3, 5, 7}.ragged('b', {5, 0, 2}), "abc", "Cab+"},
                                 {{2, 2, 131}, "abc", "abc"}};
  for (const Element& element : elements()) {
    if (!element.is_float) continue;
    for (const Geometry& is : geometries) {
      for (const bool is_interleaved : {false, true}) {
        for (const bool has_offsets : {false, true}) {
          table.add("Rotate", element,
                    (is_interleaved ? "neighbours" : "halves") + std::string(has_offsets ? " with offsets" : ""), is,
                    [=, &element](Trial& trial) { check_rotation(trial, element, is, is_interleaved, has_offsets); });
        }
      }
    }
  }
}

}  // namespace suite
