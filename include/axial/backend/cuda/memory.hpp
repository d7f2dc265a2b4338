// What the `Cuda` space keeps on the device: elements and lengths.
#pragma once

#include <axial/backend/cuda/space.hpp>

namespace axial::detail {

Allocation device_storage(const char* operation, std::int64_t count, std::size_t element_size);

/// The values of a table on the device, and behind them the start of each sequence.
const std::int64_t* device_table(const LengthTable& table);

/// The lengths of `axis` on the device; null if it has no padding.
const std::int64_t* device_lengths(const Dims& dims, int axis);

/// `dims` as a domain whose lengths are on the device.
kernels::Domain device_domain(const Dims& dims);

/// Throws unless the current device can use the operands that have data.
void check_reachable(std::initializer_list<const kernels::Operand*> operands);

}  // namespace axial::detail
