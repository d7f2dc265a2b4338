// The fixed formulas on a GPU.
#pragma once

#include <axial/grad/engine.hpp>

namespace axial::detail::tape {

/// The lengths are on the device.
void launch_fixed(const kernels::Map& call, Fixed formula);

}  // namespace axial::detail::tape
