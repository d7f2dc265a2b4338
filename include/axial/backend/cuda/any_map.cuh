// A map with one kernel for all layouts.
#pragma once

#include <axial/backend/cuda/any_loops.cuh>
#include <axial/backend/cuda/map.cuh>

namespace axial::detail::kernels::cuda {

/// With more inputs, packs would not fit in the registers, and single elements keep the memory busy enough.
inline constexpr int most_packed_inputs = 16;

/// As `map`. The lengths are on the device.
template <class Formula, class Out>
bool any_map(const Map& call, const char* operation = nullptr) {
  constexpr int count = Formula::input_count;
  constexpr int width =
      count > most_packed_inputs ? 1 : smaller(any_width<Out>, 16 / SourcesOf<Formula>::largest_size());
  const Operand* operands[count + 1] = {&call.out};
  for (int i = 0; i < count; ++i) operands[i + 1] = &call.inputs[i];
  AnyLoops<count + 1, 1, width> loops{};
  const Buffer strides = loops.bind(call.domain, operands, {~Axes{0}});
  return cuda::launch_map<Formula, Out>(loops, call, operation);
}

}  // namespace axial::detail::kernels::cuda
