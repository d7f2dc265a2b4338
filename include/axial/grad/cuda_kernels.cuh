// The kernels of a backward pass in the `Cuda` space. Only the formulas of the user's maps are compiled here.
#pragma once

#include <axial/backend/cuda/any_map.cuh>
#include <axial/backend/cuda/scope.hpp>
#include <axial/backend/cuda/space.hpp>
#include <axial/grad/engine.hpp>

namespace axial::detail::tape {

/// The domain of `positions`, with its lengths on the device.
kernels::Domain device_domain(const Positions& positions);

template <>
struct Kernels<Cuda> {
  static const Engine& engine();

  template <class Formula>
  static void map(const Positions& positions, const kernels::Map& call) {
    // The forward pass has checked the same divisors, so there is no need to wait.
    const CudaDeferredChecks deferred;
    detail::on_cuda("grad", [&] {
      kernels::cuda::any_map<Formula, typename Formula::type>(
          {tape::device_domain(positions), call.out, call.inputs, call.input_count}, "grad");
    });
  }
};

}  // namespace axial::detail::tape
