// What the attention kernels share: which queries and keys a block has, and where its results go.
//
// A *head* is all the queries that share their keys, and its queries are its *rows*. A block has one tile of one head's
// rows. If there are few such blocks, the keys are cut into *parts* with a block each, and a second kernel joins them.
#pragma once

#include <axial/backend/combine.hpp>
#include <axial/backend/cuda/layout.cuh>
#include <axial/backend/cuda/team.cuh>

namespace axial::detail::kernels::cuda {

// Unlike a remainder of `thread_number()`, these are known not to be negative, which spares registers.
AXIAL_DEVICE int lane_number() { return static_cast<int>(threadIdx.x % warp_size); }
AXIAL_DEVICE int warp_number() { return static_cast<int>(threadIdx.x / warp_size); }

namespace attention_tracks {
enum Track { out_track, query_track, key_track, value_track, bias_track, mask_track, position_track };
}

/// The keys and values are of `T`, and the queries, the bias and the result of `Q`. `CausalRagged` is the number of the
/// causal axis among the ragged ones, or -1.
template <class T, class Q, bool IsCausal, int CausalRagged, bool IsPacked, bool HasWindow, bool HasBias, bool HasMask>
struct AttentionForm {
  using Element = T;
  using Query = Q;
  static constexpr bool is_mixed = !std::is_same_v<T, Q>;
  static constexpr bool has_window = HasWindow;
  static constexpr bool is_causal = IsCausal;
  static constexpr int causal_ragged = CausalRagged;
  static constexpr bool is_packed = IsPacked;
  static constexpr bool has_bias = HasBias;
  static constexpr bool has_mask = HasMask;
  /// Whether a key that one row sees may be hidden from another.
  static constexpr bool may_hide = IsCausal || HasBias || HasMask;
  /// Whether the tensor cores may spoil a row, which is then computed again.
  static constexpr bool may_redo = may_hide || is_mixed;
};

/// A bias of minus infinity hides its key, whatever the score.
template <class Real>
AXIAL_DEVICE Real with_bias(Real score, Real bias) {
  return bias == minus_infinity<Real> ? bias : score + bias;
}

/// One element of the result over some of the keys: the `sum` and the `total` have the weights `exp(score - top)`.
template <class Real>
struct Partial {
  Real sum;
  Real top;
  Real total;
};

/// What a sum is multiplied by at the end. Every kernel takes this, so that one part gives the bits of no parts.
template <class Real>
AXIAL_DEVICE Real share_of(Real total) {
  return total == 0 ? 1 : 1 / total;
}

/// The sequences of packed queries and keys.
struct PackedHeads {
  Divisor count;
  /// On the device; null for one sequence.
  const std::int64_t* query_starts;
  const std::int64_t* key_starts;
  /// Along the packed axis of the queries, for each operand.
  std::int64_t strides[attention_tracks::position_track];
};

template <class Form, class Heads, class Rows, class Keys, class Depths, class Columns>
struct AttentionJob : Form {
  using T = typename Form::Element;
  using Q = typename Form::Query;
  using At = typename Heads::At;

  Heads heads;
  Rows rows;
  Keys keys;
  Depths depths;
  Columns columns;
  PackedHeads packed{};
  Divisor row_tiles{};
  Divisor column_tiles{};
  Divisor parts{};
  /// The fewest tiles of keys in a part.
  std::int64_t least_span = 1;
  std::int64_t causal_size = 0;
  /// At most the size of the keys' axis.
  std::int64_t window = 0;
  bool has_scale = false;
  Computed<T> scale = 1;
  Q* out = nullptr;
  /// For several parts, a whole result of `out_count` elements for each.
  Partial<Computed<T>>* partials = nullptr;
  std::int64_t out_count = 0;
  const Q* query_data = nullptr;
  const T* key_data = nullptr;
  const T* value_data = nullptr;
  const Q* bias = nullptr;
  const bool* mask = nullptr;

  AXIAL_DEVICE void emit(std::int64_t offset, const Partial<Computed<T>>& result) const {
    if (partials)
      partials[offset] = result;
    else
      out[offset] = static_cast<Q>(result.sum * share_of(result.total));
  }

  /// The first key of a query whose keys end before `end`. It may be negative.
  template <class Integer>
  AXIAL_DEVICE Integer window_start(Integer end) const {
    return Form::has_window ? end - static_cast<Integer>(window) : 0;
  }
};

/// The offsets of one query, and where the keys that it may see end: -1 if it is padding. `out` counts from the first
/// part's result.
struct QueryRow {
  std::int64_t out;
  std::int64_t query;
  std::int64_t bias;
  std::int64_t mask;
  std::int64_t visible;
};

/// The work of one block, whose tiles have `Queries` rows and `Keys` keys.
template <class Job, int Queries, int Keys>
struct AttentionBlock {
  typename Job::At head = {};
  std::int64_t column_tile = 0;
  std::int64_t first_key = 0;
  std::int64_t end_key = 0;

  /// The whole block calls this. It fills the shared `rows`, and returns false if they are all padding.
  AXIAL_DEVICE bool enter(const Job& job, std::int64_t block, QueryRow* rows) {
    const auto take = [&block](const Divisor& count) {
      const std::int64_t rest = quotient(block, count);
      const std::int64_t digit = block - rest * count.value;
      block = rest;
      return digit;
    };
    column_tile = take(job.column_tiles);
    const std::int64_t part = take(job.parts);
    // The last tiles go first, as they see the most keys.
    const std::int64_t first_row = (job.row_tiles.value - 1 - take(job.row_tiles)) * Queries;
    const std::int64_t sequence = Job::is_packed ? take(job.packed.count) : 0;
    head = job.heads.locate(block);
    if (!job.heads.is_valid(head)) return false;
    head.offsets[attention_tracks::out_track] += part * job.out_count;
    const Lengths lengths =
        Job::is_packed && job.packed.query_starts ? enter_sequence(job, sequence) : lengths_of_head(job);
    if (thread_number() < Queries) rows[thread_number()] = row_at(job, first_row + thread_number(), lengths);
    __syncthreads();
    const std::int64_t seen = most_visible<Queries>(rows);
    const std::int64_t start = Job::has_window && seen >= 0 ? first_visible(job, rows) : 0;
    const std::int64_t tiles = divide_up(larger<std::int64_t>(seen - start, 0), Keys);
    const std::int64_t span = larger(quotient(tiles + job.parts.value - 1, job.parts), job.least_span);
    first_key = start + part * span * Keys;
    end_key = smaller(first_key + span * Keys, seen);
    return seen >= 0;
  }

  /// The whole warp calls this.
  template <int Count>
  AXIAL_DEVICE static std::int64_t most_visible(const QueryRow* rows) {
    std::int64_t most = -1;
    for (int row = lane_number(); row < Count; row += warp_size) most = larger(most, rows[row].visible);
    AXIAL_UNROLL
    for (int distance = 1; distance < warp_size; distance *= 2) most = larger(most, shuffled(most, distance));
    return most;
  }

 private:
  /// The first key in the window of any row. The whole warp calls this.
  AXIAL_DEVICE static std::int64_t first_visible(const Job& job, const QueryRow* rows) {
    std::int64_t least = INT64_MAX;
    for (int row = lane_number(); row < Queries; row += warp_size)
      least = rows[row].visible < 0 ? least : smaller(least, rows[row].visible);
    AXIAL_UNROLL
    for (int distance = 1; distance < warp_size; distance *= 2) least = smaller(least, shuffled(least, distance));
    return larger<std::int64_t>(job.window_start(least), 0);
  }

  /// Along the causal or packed axis, and along the keys.
  struct Lengths {
    std::int64_t queries;
    std::int64_t keys;
  };

  AXIAL_DEVICE Lengths lengths_of_head(const Job& job) const {
    std::int64_t queries = job.causal_size;
    if constexpr (Job::causal_ragged >= 0)
      queries = job.heads.template limit<Job::causal_ragged>(
          head, job.rows.template limit<Job::causal_ragged>(head, queries));
    return {queries, job.keys.length(head)};
  }

  AXIAL_DEVICE Lengths enter_sequence(const Job& job, std::int64_t sequence) {
    using namespace attention_tracks;
    const std::int64_t query = job.packed.query_starts[sequence];
    const std::int64_t key = job.packed.key_starts[sequence];
    head = job.keys.locate(key, head);
    AXIAL_UNROLL
    for (int track = 0; track < position_track; ++track) head.offsets[track] += query * job.packed.strides[track];
    return {job.packed.query_starts[sequence + 1] - query, job.packed.key_starts[sequence + 1] - key};
  }

  AXIAL_DEVICE QueryRow row_at(const Job& job, std::int64_t index, const Lengths& lengths) const {
    using namespace attention_tracks;
    const auto at = job.rows.locate(index, head);
    const std::int64_t position = at.offsets[position_track];
    const bool exists =
        index < job.rows.count() && (!Job::is_packed || position < lengths.queries) && job.rows.is_valid(at);
    // The last query sees all keys.
    const std::int64_t visible =
        Job::is_causal ? larger<std::int64_t>(lengths.keys - lengths.queries + position + 1, 0) : lengths.keys;
    return {at.offsets[out_track], at.offsets[query_track], at.offsets[bias_track], at.offsets[mask_track],
            exists ? visible : -1};
  }
};

template <class T>
struct JoinJob {
  T* out;
  const Partial<Computed<T>>* partials;
  std::int64_t count;
  std::int64_t parts;
};

/// What it makes of the padding does not matter.
template <class T>
__global__ void AXIAL_BLOCK_SIZE(block_size) join_kernel(const __grid_constant__ JoinJob<T> job, EarlyStart start) {
  using Real = Computed<T>;
  constexpr Real lowest = minus_infinity<Real>;
  const std::int64_t block = start.wait();
  const std::int64_t index = block * block_size + thread_number();
  if (index >= job.count) return;
  Real top = lowest;
  for (std::int64_t part = 0; part < job.parts; ++part)
    top = std::fmax(top, job.partials[part * job.count + index].top);
  Real sum = 0;
  Real total = 0;
  for (std::int64_t part = 0; part < job.parts; ++part) {
    const Partial<Real> partial = job.partials[part * job.count + index];
    const Real weight = std::exp(partial.top - (top == lowest ? 0 : top));
    sum += fn::Weighted::scalar(partial.sum, weight);
    total += partial.total * weight;
  }
  job.out[index] = static_cast<T>(sum * share_of(total));
}

/// The size of a kernel's blocks.
struct AttentionTiling {
  int queries;
  int keys;
  /// The columns of the result that one block makes.
  int columns;
  int threads;
  int shared_bytes;
};

/// Runs `kernel` on all tiles. The grid depends on sizes alone, so a graph can replay it as the lengths grow.
template <class Job>
void launch_attention(void (*kernel)(Job, EarlyStart), Job job, const AttentionTiling& tiling) {
  constexpr std::int64_t most_parts = 64;
  // The limits of a decoder's step. With more heads, the parts of short sequences would cost more than their keys.
  constexpr std::int64_t step_rows = 16, step_heads = 1024, step_parts = 32, step_part_keys = 128;
  job.row_tiles = divisor_of(divide_up(job.rows.count(), tiling.queries));
  job.column_tiles = divisor_of(divide_up(job.columns.count(), tiling.columns));
  const std::int64_t blocks = job.heads.count() * job.packed.count.value * job.row_tiles.value * job.column_tiles.value;
  const std::int64_t room = 2 * target().processors / blocks;
  const std::int64_t keys =
      Job::has_window ? smaller(job.window + job.causal_size - 1, job.keys.size()) : job.keys.size();
  std::int64_t parts = 1;
  if (job.rows.count() <= step_rows && blocks <= step_heads) {
    // Where a sequence is cut then depends on its own length alone, so its batch mates change no bit.
    job.least_span = divide_up(step_part_keys, tiling.keys);
    parts = smaller(step_parts, divide_up(keys, job.least_span * tiling.keys));
  } else if (job.row_tiles.value == 1 && keys > 2 * tiling.keys) {
    parts = smaller(smaller(room, most_parts), divide_up(keys, tiling.keys));
  }
  const bool cuts = parts > 1;
  job.parts = divisor_of(cuts ? parts : 1);
  const Buffer partials =
      cuts ? Buffer(static_cast<std::size_t>(job.parts.value * job.out_count) * sizeof *job.partials) : Buffer();
  job.partials = partials.data<Partial<Computed<typename Job::T>>>();
  cuda::launch(kernel, job, blocks * job.parts.value, tiling.threads, tiling.shared_bytes);
  if (cuts) {
    cuda::launch(join_kernel<typename Job::Q>, {job.out, job.partials, job.out_count, job.parts.value},
                 divide_up(job.out_count, block_size));
  }
}

}  // namespace axial::detail::kernels::cuda
