// The products that go to cuBLAS. They are planned on the host, so their domains have the host's lengths, and
// `on_device` is the same domain with the device's.
#pragma once

#include <axial/backend/calls.hpp>

namespace axial::detail::kernels::cuda {

/// For floats. Does nothing and returns false if the matrices would have to be added up: if lengths of the result vary
/// over a summed axis.
bool multiply(const Product& call, const Domain& on_device);

Weight pack(const PackWeight& call);
void unpack(const UnpackWeight& call);
void multiply(const Linear& call, const Domain& on_device);

}  // namespace axial::detail::kernels::cuda
