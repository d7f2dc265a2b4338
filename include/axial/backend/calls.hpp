// One struct for each kernel family: all that a kernel is told, in any space. Axes are positions here, not names.
#pragma once

#include <axial/element/table.hpp>
#include <memory>

namespace axial::detail::kernels {

/// Some axes of a domain, one bit each.
using Axes = std::uint32_t;

constexpr Axes axis_bit(int axis) { return Axes{1} << axis; }

AXIAL_HOST_DEVICE constexpr std::int64_t divide_up(std::int64_t value, std::int64_t step) {
  return (value + step - 1) / step;
}

constexpr std::int64_t round_up(std::int64_t value, std::int64_t step) { return divide_up(value, step) * step; }

/// Fields of a call again, as a type, for spaces that specialise on them.
template <auto... Fields>
struct Known {};

struct Extent {
  std::int64_t size;
  /// Row-major over `parents`; null if the axis has no padding.
  const std::int64_t* lengths;
  const int* parents;
  int parent_count;
};

/// The positions that a kernel visits: those below the length on every axis.
struct Domain {
  int rank;
  Extent axes[max_joint_rank];
};

/// Elements in memory, with a stride for each axis of the domain: 0 along an axis that the operand lacks.
struct Operand {
  void* data;
  Type type;
  std::int64_t strides[max_joint_rank];
};

/// `out = in`, for equal types. They may overlap.
struct Copy {
  Domain domain;
  Operand out;
  Operand in;
};

/// Element `i` of a row is `data[i & mask]`: a mask of 0 repeats a value, of which there are `row_step` copies.
struct RowInput {
  const void* data;
  std::int64_t mask;
};

inline constexpr std::int64_t row_step = 8;

/// Computes `count` elements, a multiple of `row_step`. Returns false if one of them is undefined.
using RowFunction = bool (*)(void* out, const RowInput* inputs, std::int64_t count);

/// `out = function(inputs...)`, where the function is given apart. The operands may overlap.
struct Map {
  Domain domain;
  Operand out;
  const Operand* inputs;
  int input_count;
};

enum class Reduction : std::uint8_t { sum, mean, prod, max, min, argmax, argmin };

/// Reduces the `gone` axes of `in` into the dense `out`, whose valid positions are `result`.
struct Reduce {
  Reduction kind;
  Domain domain;
  Axes gone;
  Domain result;
  Operand out;
  Operand in;
};

enum class Normalization : std::uint8_t { softmax, log_softmax, layer_norm, rms_norm, l2 };

/// Normalises each line along `axis`. `gain` and `bias` may have no data; `out` may be `in`.
struct Normalize {
  Normalization kind;
  Domain domain;
  int axis;
  double epsilon;
  Operand out;
  Operand in;
  Operand gain;
  Operand bias;
};

/// Sums `left * right` over the `summed` axes into the dense `out`, which has `out_count` elements.
struct Product {
  Domain domain;
  Axes left_axes;
  Axes right_axes;
  Axes summed;
  std::int64_t out_count;
  Operand out;
  Operand left;
  Operand right;
};

enum class Activation : std::uint8_t { none, relu, gelu, gelu_tanh, silu, sigmoid, tanh };

/// Asks for the `weight`, over the domain (inputs, outputs), in the form in which a space multiplies by it fastest.
struct PackWeight {
  Domain domain;
  Operand weight;
  /// Over the same domain; it may have no data.
  Operand bias;
  /// The type of what it will multiply.
  Type type;
};

/// What a space makes of that.
using Weight = std::shared_ptr<const void>;

/// The inverse: it writes the dense `weight` and `bias`, those that have data. A missing bias is left as it is.
struct UnpackWeight {
  Domain domain;
  Operand weight;
  Operand bias;
};

/// `out = activation(in * weight + bias)`, summed over `axis`. The outputs of each row are adjacent in `out`.
struct Linear {
  Domain domain;
  int axis;
  Activation activation;
  Operand out;
  Operand in;
};

/// Packed queries and keys, of which each sequence sees only the one with its number.
struct PackedSequences {
  /// The packed one of the query axes, or -1.
  int axis = -1;
  std::int64_t count = 0;
  /// Null for one sequence.
  const std::int64_t* query_lengths = nullptr;
  const std::int64_t* key_lengths = nullptr;
  std::int64_t longest_queries = 0;
  std::int64_t longest_keys = 0;
};

/// `out = softmax(scale * queries . keys + bias) . values`. `bias` and `mask` may have no data.
struct Attention {
  Domain domain;
  int key_axis;
  int depth_axis;
  /// The query axis that may not look ahead, or -1.
  int causal_axis;
  /// The axes that only the queries have, and those of one value, which may include the depth axis.
  Axes query_axes;
  Axes value_axes;
  /// If false, the scale is one over the root of the depth.
  bool has_scale;
  double scale;
  Operand out;
  Operand queries;
  Operand keys;
  Operand values;
  Operand bias;
  Operand mask;
  PackedSequences sequences = {};
};

/// The limit of ids that are known to be good.
inline constexpr std::int64_t no_limit = INT64_MAX;

/// Pairs `direct` with `indexed[ids * id_stride]`. An id must be below the length in `limits`, or below `limit` if that
/// has no data.
struct Lookup {
  Domain domain;
  std::int64_t id_stride;
  std::int64_t limit;
  Operand direct;
  Operand indexed;
  Operand ids;
  Operand limits;
};

/// Copies from `indexed` to `direct`.
struct Gather : Lookup {};

/// Copies or adds `direct` to `indexed`. Only elements of 4 or 8 bytes are added.
struct Scatter : Lookup {
  bool adds;
};

/// Running sums along `axis`, which is no parent.
struct Scan {
  Domain domain;
  int axis;
  bool exclusive;
  bool reversed;
  Operand out;
  Operand in;
};

/// Writes the positions of the first `count` entries of each line along `axis`, which is no parent, in the order of
/// their keys. A shorter line gives fewer.
struct TopK {
  Domain domain;
  int axis;
  bool largest;
  std::int64_t count;
  Operand out;
  Operand in;
};

/// What a lookup reports.
struct BadId {
  bool found;
  std::int64_t id;
  std::int64_t limit;
};

}  // namespace axial::detail::kernels
