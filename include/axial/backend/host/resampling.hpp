// The host's kernels that resample sequences and images. Other spaces compose them from gathers and maps.
#pragma once

#include <axial/backend/calls.hpp>
#include <vector>

namespace axial::detail {

/// `weight` of the way from the entry at `below` to the next. At 0, that one takes no part, and need not exist.
struct Between {
  std::int64_t below;
  double weight;
};

/// Where the entries of a resized sequence lie in the old one. Sequences of one length share a list.
struct Resampling {
  std::vector<Between> points;
  /// Where the list for the old length `shortest + i` starts.
  std::vector<std::int64_t> starts;
  std::int64_t shortest = 0;
  /// The new length of each sequence.
  std::vector<std::int64_t> counts;
  /// If every list is the start of that for the longest sequence: its old and its new length. Else 0.
  std::int64_t shared_length = 0;
  std::int64_t shared_count = 0;

  const Between* points_for(std::int64_t length) const { return points.data() + starts.data()[length - shortest]; }
};

namespace kernels::cpu {

/// An axis of the input that the result does not have as it is.
struct SampledAxis {
  std::int64_t size;
  std::int64_t stride;
  /// Without data, every sequence is full.
  Operand lengths;
};

/// Fills each line of the dense `out` along `axis`, which is no parent, from that of `in`. Both are `float` or
/// `double`.
struct Resample {
  Domain domain;
  int axis;
  Operand out;
  Operand in;
  SampledAxis from;
};

void run(const Resample& call, const Resampling& lists);

/// Where along one side of an image each entry of the result is taken.
struct Coordinate {
  SampledAxis side;
  Operand values;
  /// Unless it is -1, the values are subtracted from the position along this axis of the domain.
  int axis;
};

/// Interpolates between four pixels of `in`, whose images are not empty. All operands have one type of float.
struct Sample {
  Domain domain;
  Operand out;
  Operand in;
  Coordinate row;
  Coordinate column;
};

void run(const Sample& call);

/// The adjoint of taking windows: each tap of each position of `in` is added to the place in the dense `out` that it
/// would have been taken from. A window's `weight_stride` is that of its taps in `in`. Both are `float` or `double`.
struct OverlapAdd : OverWindows {};

/// Returns false, and does nothing, unless the last axis has many adjacent channels.
bool run(const OverlapAdd& call);

}  // namespace kernels::cpu
}  // namespace axial::detail
