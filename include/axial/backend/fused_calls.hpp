// Calls for what is composed from other kernels on the host, where a call costs little. On a GPU each launch and each
// upload counts, so these are one kernel each. Tables are in host memory unless said.
#pragma once

#include <axial/backend/calls.hpp>

namespace axial::detail::kernels {

/// Writes `keys` and `values` into the slots of two pools with the same strides.
struct Append {
  Domain domain;
  std::int64_t slot_stride;
  Operand keys;
  Operand values;
  Operand key_pool;
  void* value_pool;
  /// The slot of each entry, of which there are `slot_count`. Without data, each sequence takes its next slots.
  Operand slots;
  std::int64_t slot_count;
  /// On the device: the length of each sequence, which grows, and then a 0 that the kernel counts in.
  std::int64_t* lengths;
  /// Null unless those are out of date.
  const std::int64_t* true_lengths;
};

/// Turns each pair by `(position + offset) * frequency`. The operands are the first entries of the pairs.
struct Rotate {
  Domain domain;
  const double* frequencies;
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
struct ListPacked {
  bool packs;
  std::int64_t* out;
  std::int64_t count;
  std::int64_t sequences;
  std::int64_t padded_size;
  std::int64_t origin;
  std::int64_t outer_stride;
  std::int64_t inner_stride;
};

/// Fills `out` with normal values, or with uniform ones from `low` up to `high`.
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
struct SlideWindows : OverWindows {
  /// Whether a mean counts the positions past the ends of a sequence.
  bool counts_all;
};

/// A convolution for a library that has some. It returns false, and does nothing, for the others.
struct Convolve : OverWindows {
  Axes out_axes;
  Axes in_axes;
  Axes weight_axes;
};

}  // namespace axial::detail::kernels
