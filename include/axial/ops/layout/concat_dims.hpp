// The sizes and lengths after concatenating or stacking.
#pragma once

#include <axial/ops/layout/reshape_dims.hpp>

namespace axial::detail {

/// One of the shapes that are joined.
struct JoinPart {
  /// Its joined axis has no place.
  Source from;
  /// That axis, or -1 for a part of a stack, which is one entry.
  int axis;

  std::int64_t size() const { return axis < 0 ? 1 : from.dims.size(axis); }
  std::int64_t length(const Point& derived) const {
    return axis < 0 ? 1 : from.dims.length(axis, from.trace_back(derived));
  }
};

/// Joins `parts` along the axis at `place`. It and the ragged axes under it may differ from part to part.
void join_dims(const DimsWriter& to, int place, const std::vector<JoinPart>& parts);

}  // namespace axial::detail
