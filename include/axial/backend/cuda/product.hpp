// Products and layers. They are planned on the host, so their domains have the host's lengths, and
// `on_device` is the same domain with the device's.
#pragma once

#include <axial/backend/cuda/checks.hpp>

namespace axial::detail::kernels::cuda {

/// For floats. Does nothing and returns false if the matrices would have to be added up: if lengths of the result vary
/// over a summed axis.
bool multiply(const Product& call, const Domain& on_device);

Weight pack(const PackWeight& call);
Weight pack(const PackBlocks& call);
void unpack(const UnpackWeight& call);
void unpack(const UnpackBlocks& call);
BadId gather_rows(const GatherRows& call, const Domain& on_device, Subject subject);
void multiply(const Linear& call, const Domain& on_device);

}  // namespace axial::detail::kernels::cuda
