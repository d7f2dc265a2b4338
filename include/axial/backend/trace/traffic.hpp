// What the recorder counts for each collective; docs/pictures.md states these conventions.
#pragma once

#include <axial/backend/recorder.hpp>

namespace axial::detail::trace {

enum class Collective : std::uint8_t { all_reduce, all_gather, reduce_scatter, broadcast };

/// Says that the operation under way joins so many `ranks` along that axis of a mesh.
void note_ranks(Signature axis, int ranks);

/// Records a `collective` from the second argument to the first. It counts as no call of a kernel, so an operation that
/// has one besides stays what it was. A backward pass transposes it if it `has_adjoint`.
void record_collective(const char* operation, Collective collective, int ranks, bool has_adjoint,
                       const Arguments& arguments);

}  // namespace axial::detail::trace
