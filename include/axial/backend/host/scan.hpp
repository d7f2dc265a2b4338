#pragma once

#include <axial/backend/calls.hpp>

namespace axial::detail::kernels::cpu {

/// The same as `run`, into a new tensor. Its padding is summed too, where that is faster than stepping around it.
void scan_into_new(Scan call);

}  // namespace axial::detail::kernels::cpu
