// One struct for each kernel family: all that a kernel is told, in any space. A backend gets each of them as
//
//   run(operation, call, known, joint, out, inputs...)
//
// `operation` is the name for errors, and `call` alone says what to compute. The rest repeats parts of it with their
// types, for spaces that specialise on static sizes or record shapes: `joint` is the shape that the call ranges over,
// `out` the tensor that it writes, and `inputs...` those that it reads, with `Absent` for one that was not given.
//
// The comment of each family ends with its `known`, its inputs, and what `run` returns, if anything.
#pragma once

#include <axial/backend/domain.hpp>
#include <boost/mp11/algorithm.hpp>
#include <memory>

namespace axial::detail {

struct LengthTable;

namespace kernels {

struct WeightRows;

/// Fields of a call again, as a type, for spaces that specialise on them.
template <auto... Fields>
struct Known {};

/// The same for what is no number.
template <class... Types>
struct KnownTypes {};

/// `out = in`, for equal types. They may overlap.
/// `Known<>`; in.
struct Copy {
  Domain domain;
  Operand out;
  Operand in;
  /// Whether `out` is new, so that a kernel may copy the padding too, where that is faster.
  bool may_write_padding = false;
};

/// Element `i` of a row is `data[i & mask]`: a mask of 0 repeats a value, of which there are `row_step` copies.
struct RowInput {
  const void* data;
  std::int64_t mask;
};

inline constexpr std::int64_t row_step = 8;

/// Computes `count` elements, a multiple of `row_step`. Returns false if one of them is undefined.
using RowFunction = bool (*)(void* out, const RowInput* inputs, std::int64_t count);

/// `out = function(inputs...)`, where the function is given apart. The operands may overlap. An input of `Type::none`
/// is a user's function object in host memory, and has strides of 0.
/// `KnownTypes<Formula>`; the operands of the formula. Returns false for an integer division by zero.
struct Map {
  Domain domain;
  Operand out;
  const Operand* inputs;
  int input_count;
  /// Whether the function is harmless on any values, so that a kernel may give it padding.
  bool may_read_padding = false;
  /// As for `Copy`, if that is so.
  bool may_write_padding = false;
  /// The formula's, which decides how many threads the call deserves.
  int cost = 1;
};

enum class Reduction : std::uint8_t { sum, mean, prod, max, min, argmax, argmin };

/// Reduces the `gone` axes of `in` into the dense `out`, whose valid positions are `result`. For 16-bit floats, `out`
/// may be `float`.
/// `Known<kind>`; in. Returns false for the position of the largest or smallest of nothing.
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
/// `Known<kind, axis>`; in, gain, bias.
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
/// `Known<>`; left, right.
struct Product {
  Domain domain;
  Axes left_axes;
  Axes right_axes;
  Axes summed;
  std::int64_t out_count;
  Operand out;
  Operand left;
  Operand right;
  /// Whether both operands are 16-bit floats that were widened to `float`.
  bool holds_short_floats = false;
};

enum class Activation : std::uint8_t { none, relu, gelu, gelu_tanh, silu, sigmoid, tanh };

/// Asks for the `weight`, over the domain (inputs, outputs), in the form in which a space multiplies by it fastest.
/// `Known<>`; weight, bias. `out` is absent, and it returns the `Weight`.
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
/// `Known<>`; none. `out` is the weight or the bias.
struct UnpackWeight {
  Domain domain;
  /// What a `Weight` points to.
  const void* packed;
  Operand weight;
  Operand bias;
};

/// `out = activation(in * weight + bias)`, summed over `axis`. The outputs of each row are adjacent in `out`.
/// `Known<>`; in.
struct Linear {
  Domain domain;
  int axis;
  Activation activation;
  /// What a `Weight` points to.
  const void* packed;
  Operand out;
  Operand in;
  /// If not null, the bias is that of this `Weight`, which `PackWeight` made without inputs. So layers with different
  /// biases can share one weight.
  const void* biased = nullptr;
};

/// Asks for a `Weight` that keeps the format of its `rows`. Any call that takes a `Weight` takes this one too.
/// `Known<>`; what stands for the weight in a trace, bias. `out` is absent, and it returns the `Weight`.
struct PackBlocks {
  const WeightRows* rows;
  /// Over the domain (inputs, outputs); it may have no data.
  Operand bias;
  /// The type of what it will multiply: `float`, or the 16-bit float of the rows.
  Type type;
};

/// The inverse: it writes `count` rows from `first` on to host memory. The `Weight` is one that `PackBlocks` made.
/// `Known<>`; none. `out` is absent.
struct UnpackBlocks {
  const void* packed;
  std::int64_t first;
  std::int64_t count;
  void* out;
};

/// For each of the `ids`, writes the weights of that output side by side into `out`. The domain is that of the ids.
/// `Known<>`; ids. Returns a `BadId`.
struct GatherRows {
  Domain domain;
  /// What a `Weight` points to.
  const void* packed;
  Operand out;
  Operand ids;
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

/// `out = softmax(scale * queries . keys + bias) . values`. `bias` and `mask` may have no data. The keys and values may
/// be 16-bit floats where all else is `float`.
/// `Known<key_axis, depth_axis, causal_axis, sequences.axis, query_axes, value_axes, whether it may have a window>`;
/// queries, keys, values, bias, mask.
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
  /// Of the keys that a query would see without a bias and a mask, it sees only so many, the last. At least 1.
  std::int64_t window = INT64_MAX;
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
/// `Known<>`; indexed, ids. Returns a `BadId`.
struct Gather : Lookup {};

/// Copies or adds `direct` to `indexed`. Only elements of 4 or 8 bytes are added.
/// `Known<adds>`; direct, ids. Returns a `BadId`.
struct Scatter : Lookup {
  bool adds;
};

/// Running sums along `axis`, which is no parent.
/// `Known<axis>`; in.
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
/// `Known<axis>`; in.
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

/// As a `Product` over `axis`, where `right` is at `ids * id_stride`. An id must be below `limit`. Only `right` has the
/// `columns`, and none of its axes has padding.
/// `Known<>`; left, right, ids. Returns a `BadId`.
struct GroupedProduct {
  Domain domain;
  int axis;
  Axes columns;
  std::int64_t id_stride;
  std::int64_t limit;
  Operand out;
  Operand left;
  Operand right;
  Operand ids;
};

/// The fields of `SampleOptions`, which have been checked.
struct Sampling {
  double temperature;
  std::int64_t top_k;
  double top_p;
  std::uint64_t seed;
  std::int64_t step;
};

/// The most logits in a row.
inline constexpr std::int64_t most_logits = 1 << 30;

/// Draws a position from each row of logits along `axis`, which is no parent, into the dense `out`.
/// `Known<>`; logits, steps. Returns a `BadRow`.
struct DrawTokens {
  Domain domain;
  int axis;
  /// In host memory, one for each element of `out`.
  const Sampling* samplings;
  Operand out;
  Operand logits;
  /// They are added to those of the `samplings`, and may have no data.
  Operand steps;
};

enum class RowFlaw : std::uint8_t { none, has_nan, has_no_choice };

/// A row from which nothing can be drawn, by its place in `out`. It gets the position 0.
struct BadRow {
  RowFlaw flaw;
  std::int64_t row;
};

// The fused calls. What the host composes from other kernels costs a launch and an upload for each step on a GPU, so
// there it is one kernel. Tables are in host memory unless said.

/// Writes `keys` and `values` into the slots of two pools with the same strides. A `float` is rounded for pools of
/// 16-bit floats.
/// `Known<the axis of time, the first axis of an entry>`; keys, values. `out` is the pool of keys.
struct Append {
  Domain domain;
  /// -1 if each sequence has one entry. The sequences lie along the axis 0.
  int time_axis;
  std::int64_t slot_stride;
  Operand keys;
  Operand values;
  Operand key_pool;
  void* value_pool;
  /// The slot of each entry, of which there are `slot_count`. Without data, each sequence takes its next slots.
  Operand slots;
  std::int64_t slot_count;
  /// On the device: the length of each sequence, which grows, and then a 0 that the kernel counts in. The host can do
  /// without.
  std::int64_t* lengths;
  /// Null unless those are out of date.
  const std::int64_t* true_lengths;
};

/// Turns each pair by `(position + offset) * frequency`, and scales it. The operands are the first entries of the
/// pairs. `Known<the axis of positions, the axis of pairs>`; in, offsets.
struct Rotate {
  Domain domain;
  int position_axis;
  int pair_axis;
  const double* frequencies;
  double scale;
  /// From the first entry of a pair to the second.
  std::int64_t out_distance;
  std::int64_t in_distance;
  Operand out;
  Operand in;
  /// Without data, each is `offset`.
  Operand offsets;
  std::int64_t offset;
};

enum class CellKind : std::uint8_t { tanh, relu, gru, lstm };

/// One step of a recurrent layer for its first `count` sequences. All is dense and on the device.
/// `Known<>`; input_gates, hidden_gates.
struct CellStep {
  CellKind kind;
  Type type;
  std::int64_t count;
  std::int64_t width;
  /// Each sequence is at the frame `first_frames[sequence] + distance`.
  const std::int64_t* first_frames;
  std::int64_t distance;
  /// The gates from the input, for each frame, and those from the state, for each sequence.
  const void* input_gates;
  const void* hidden_gates;
  /// For each sequence. Only an LSTM has a `cell`.
  void* hidden;
  void* cell;
  /// For each frame.
  void* out;
};

/// Lists `count` offsets. To pack, they are `origin + sequence * outer_stride + position * inner_stride` for each valid
/// position. To unpack, they are the packed positions of all `sequences` of `padded_size`.
/// `Known<>`; none.
struct ListPacked {
  bool packs;
  /// The lengths of the sequences.
  const LengthTable* lengths;
  std::int64_t* out;
  std::int64_t count;
  std::int64_t sequences;
  std::int64_t padded_size;
  std::int64_t origin;
  std::int64_t outer_stride;
  std::int64_t inner_stride;
};

/// Fills `out` with normal values, or with uniform ones from `low` up to `high`.
/// `Known<>`; none.
struct Draw {
  bool is_normal;
  Type type;
  void* out;
  std::int64_t count;
  std::uint64_t seed;
  double low;
  double high;
};

/// Decides for each entry of a dense array whether dropout keeps it.
/// `Known<>`; none.
struct DrawMask {
  int rank;
  std::int64_t sizes[max_rank];
  /// What the seed and its name make of each axis.
  std::uint64_t axis_seeds[max_rank];
  std::uint64_t seed;
  double rate;
  bool* out;
  std::int64_t count;
};

/// The position `p` of the result along `axis` reads the input at `p * stride + tap * dilation - before`.
struct WindowAxis {
  int axis;
  std::int64_t taps;
  std::int64_t stride;
  std::int64_t dilation;
  std::int64_t before;
  /// The input's padded size, and its lengths if it has padding.
  std::int64_t size;
  Operand lengths;
  /// From one tap to the next.
  std::int64_t weight_stride;
  /// The padding after a sequence. A last window may reach past it.
  std::int64_t after;
  /// Whether it is known that no window reaches past the end of its sequence. Then the result's padding may be written.
  bool stays_inside = false;
};

/// The numbers of a `WindowAxis` again, as a type.
template <int Axis, int Taps, int Stride, int Dilation, int Before, bool IsRagged>
struct KnownWindow {};

inline constexpr int most_windows = 3;

/// A function of each window of `in`, whose strides along the windows' axes are those of its own positions.
struct OverWindows {
  Domain domain;
  int count;
  WindowAxis windows[most_windows];
  Operand out;
  Operand in;
  Operand weight;
};

enum class Windowing : std::uint8_t { weighted_sum, max, mean };

/// A depthwise convolution or a pool: the domain has only the axes of the result.
/// `KnownTypes<Known<Windowing, the axes of in that are slid over...>, KnownWindow...>`; in, weight.
struct SlideWindows : OverWindows {
  /// Whether a mean counts the padding before and after a sequence.
  bool counts_all;
  Windowing kind;
  /// What a weighted sum starts from. It has data only in a space that `has_image_calls`, and none of the windows'
  /// axes.
  Operand bias = {};
};

/// A convolution for a library that has some. It returns false, and does nothing, for the others.
/// `Known<>`; in, weight.
struct Convolve : OverWindows {
  Axes out_axes;
  Axes in_axes;
  Axes weight_axes;
  /// As for a `Product`.
  bool holds_short_floats = false;
};

/// Asks for the `weight` of a convolution, over the domain (outputs, inputs, the taps of each window...), in the form
/// in which a space convolves with it fastest.
/// `Known<>`; weight, bias. `out` is absent, and it returns the `Weight`.
struct PackFilter {
  Domain domain;
  Operand weight;
  /// Over the same domain; it may have no data.
  Operand bias;
  /// The type of what it will be slid over, `float` or `double`.
  Type type;
  /// Whether Winograd's algorithm may be used. Then every stride and dilation must be 1.
  bool may_transform;
};

/// `out = activation(convolution + bias)`. The domain has the axes of the result but its channels. Those are adjacent
/// in `out`, as the input's are in `in`. There is no `weight`.
/// `Known<>`; in.
struct ApplyFilter : OverWindows {
  Activation activation;
  /// What a `Weight` points to.
  const void* packed;
};

/// Every backend with elements runs these.
using CommonFamilies = boost::mp11::mp_list<Copy, Map, Reduce, Normalize, Product, PackWeight, UnpackWeight, Linear,
                                            Attention, Gather, Scatter, Scan, TopK, GroupedProduct, DrawTokens>;
/// A space runs these if its traits say so. Of them, the host has `Draw` and `DrawMask`, and draws for the other
/// spaces.
using FusedFamilies =
    boost::mp11::mp_list<Append, Rotate, CellStep, ListPacked, Draw, DrawMask, SlideWindows, Convolve>;
/// A space runs these for floats if its traits say so, as the host does.
using ImageFamilies = boost::mp11::mp_list<SlideWindows, PackFilter, ApplyFilter>;
/// The same for the fused calls of a decoder's step.
using DecoderFamilies = boost::mp11::mp_list<Append, Rotate>;
/// A space runs these for `nn::QuantizedLinear`, and for the `rows` of a layer.
using BlockFamilies = boost::mp11::mp_list<PackBlocks, UnpackBlocks, GatherRows>;
using Families =
    boost::mp11::mp_unique<boost::mp11::mp_append<CommonFamilies, BlockFamilies, FusedFamilies, ImageFamilies>>;

}  // namespace kernels
}  // namespace axial::detail
