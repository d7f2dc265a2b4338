// The sizes and lengths after packing sequences one behind another, and after unpacking them.
#pragma once

#include <axial/ops/layout/reshape_dims.hpp>

namespace axial::detail {

/// Where each sequence of a packed axis starts.
void write_sequence_starts(const Dims& dims, int packed, std::int64_t* starts);

/// Packs the axes `outer` and `inner` into the first axis of `to`.
void pack_dims(const DimsWriter& to, const Source& from, int outer, int inner);

/// Unpacks the axis `packed` into the two axes that stand in its place in `to`.
void unpack_dims(const DimsWriter& to, const Source& from, int packed);

}  // namespace axial::detail
