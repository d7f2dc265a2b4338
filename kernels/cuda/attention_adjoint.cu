// The adjoints of attention, without tensor cores. The scores are computed again, a tile at a time.
//
// A *head* is all the queries that share their keys, and its queries are its *rows*. A block *owns* 32 rows or 32 keys
// of one head, and the *others* pass it 64 at a time, so no two blocks add to one sum, except in the bias's adjoint.
// The blocks that own rows run first. They keep the softmax up to date as the forward kernel does, and leave three
// numbers for each row, from which the blocks that own keys get the weights.
//
// The *slope* of a score is its adjoint: `weight * (adjoint . value - adjoint . result)`.
#include <axial/backend/cuda/any_layout.hpp>
#include <axial/backend/cuda/any_loops.cuh>
#include <axial/backend/cuda/attention_job.cuh>

namespace axial::detail::kernels::cuda::any_layout {
namespace attending {
namespace {

// A thread has 4 own entries, and 4 others that are 16 apart. The 16 threads with the same own ones are half a warp.
constexpr int threads = 128;
constexpr int own_count = 32;
constexpr int other_count = 64;
constexpr int share = 4;
constexpr int sharers = other_count / share;

/// The columns of an operand that are in shared memory at once. A block makes `slabs` times as many of each adjoint.
template <class Real>
constexpr int slab_width = 256 / sizeof(Real);
constexpr int slabs = 2;

enum Track {
  query_track,
  key_track,
  value_track,
  bias_track,
  mask_track,
  out_track,
  out_adjoint_track,
  query_adjoint_track,
  key_adjoint_track,
  value_adjoint_track,
  bias_adjoint_track,
  track_count
};

/// A row has a *place* along the causal or packed axis. The other query axes make the *group* of rows at each place.
enum Nest { head_nest, group_nest, place_nest, key_nest, depth_nest, column_nest, nest_count };

using AllLoops = AnyLoops<track_count, nest_count>;
using At = AllLoops::At;

/// A key has the weight `exp(score - shift) * factor`. The factor is 0 for a row whose adjoint is all zeros.
template <class Real>
struct RowNumbers {
  Real shift;
  Real factor;
  /// The adjoint of the row's result, times that result.
  Real overlap;
};

template <class Real>
struct Job {
  AllLoops loops;
  void* data[track_count];
  Divisor group_size;
  Divisor sequences;
  Divisor tiles;
  Divisor column_ranges;
  /// Null unless there are several packed sequences.
  const std::int64_t* query_starts;
  const std::int64_t* key_starts;
  std::int64_t window;
  bool is_causal;
  /// Whether the lengths along the causal axis vary within a group.
  bool has_uneven_groups;
  bool has_scale;
  Real scale;
  RowNumbers<Real>* numbers;
};

/// The offsets of a row, and the keys that it may see. Padding sees none.
template <class Real>
struct Row {
  std::int64_t query;
  std::int64_t out_adjoint;
  std::int64_t bias;
  std::int64_t mask;
  std::int64_t bias_adjoint;
  std::int64_t first_key;
  std::int64_t end_key;
  RowNumbers<Real> numbers;

  AXIAL_DEVICE bool sees_any() const { return first_key < end_key; }
};

/// Lines are padded by one vector, so that those of neighbouring threads lie in different banks.
template <class Real>
struct alignas(16) Tiles {
  using Line = Real[slab_width<Real> + widest<Real>];

  Line own[own_count];
  Line others[other_count];
  Real weights[own_count][other_count + widest<Real>];
  Row<Real> rows[other_count];
};

/// A thread's part in the work of a block. `OfDepth` chooses the queries and keys, whose columns are the depth, and
/// else the results' adjoints and the values.
template <class Real, bool OwnsKeys>
class Part {
  static constexpr int side = slab_width<Real>;
  static constexpr int lanes = widest<Real>;
  static constexpr int own_columns = side / sharers;
  static constexpr int row_count = OwnsKeys ? other_count : own_count;
  static constexpr int key_count = OwnsKeys ? own_count : other_count;
  static constexpr Real lowest = minus_infinity<Real>;
  using Patch = Real[share][share];
  using Sums = Real[share][slabs * own_columns];
  using Vector = Pack<Real, lanes>;

 public:
  AXIAL_DEVICE Part(const Job<Real>& job, Tiles<Real>& tiles) : job_(job), loops_(job.loops), tiles_(tiles) {}

  AXIAL_DEVICE void run(std::int64_t block) {
    const auto take = [&block](const Divisor& count) {
      const std::int64_t rest = quotient(block, count);
      const std::int64_t digit = block - rest * count.value;
      block = rest;
      return digit;
    };
    first_column_ = take(job_.column_ranges) * (side * slabs);
    const std::int64_t tile = take(job_.tiles);
    const std::int64_t sequence = take(job_.sequences);
    head_number_ = block;
    head_ = loops_.locate(block, {}, head_nest);
    if (!loops_.is_valid(head_, head_nest)) return;
    if (job_.query_starts) {
      first_place_ = job_.query_starts[sequence];
      places_ = job_.query_starts[sequence + 1] - first_place_;
      first_key_ = job_.key_starts[sequence];
      end_key_ = job_.key_starts[sequence + 1];
    } else {
      places_ = job_.has_uneven_groups ? loops_.count(place_nest) : loops_.length(head_, place_nest);
      end_key_ = loops_.length(head_, key_nest);
    }
    const std::int64_t depth = loops_.length(head_, depth_nest);
    scale_ = job_.has_scale ? job_.scale : 1 / std::sqrt(static_cast<Real>(larger<std::int64_t>(depth, 1)));
    // The tiles go first that have the most work if it is causal.
    if constexpr (OwnsKeys)
      own_keys(first_key_ + tile * own_count);
    else
      own_rows((job_.tiles.value - 1 - tile) * own_count);
  }

 private:
  AXIAL_DEVICE static int own(int i) { return static_cast<int>(threadIdx.x / sharers) * share + i; }
  AXIAL_DEVICE static int other(int j) { return static_cast<int>(threadIdx.x % sharers) + j * sharers; }
  AXIAL_DEVICE static int own_column() { return static_cast<int>(threadIdx.x % sharers) * own_columns; }
  AXIAL_DEVICE static Real weighted(Real value, Real weight) { return fn::Weighted::scalar(value, weight); }

  AXIAL_DEVICE static Real sum_of_sharers(Real value) {
    AXIAL_UNROLL
    for (int distance = 1; distance < sharers; distance *= 2) value += shuffled(value, distance);
    return value;
  }

  AXIAL_DEVICE Real* data(Track track) const { return static_cast<Real*>(job_.data[track]); }

  AXIAL_DEVICE std::int64_t key_offset(Track track, std::int64_t key) const {
    return head_.offsets[track] + key * loops_.stride(track, key_nest);
  }

  /// Returns false for padding.
  AXIAL_DEVICE bool find_row(std::int64_t row, At& at) const {
    const std::int64_t place = quotient(row, job_.group_size);
    if (place >= places_) return false;
    at = loops_.locate(row - place * job_.group_size.value, head_, group_nest);
    at = loops_.locate(first_place_ + place, at, place_nest);
    return loops_.is_valid(at, group_nest) && loops_.is_valid(at, place_nest);
  }

  /// The same for a column, whose offsets count from its row or key.
  template <bool OfDepth>
  AXIAL_DEVICE bool find_column(std::int64_t column, At& at) const {
    constexpr Nest nest = OfDepth ? depth_nest : column_nest;
    at = loops_.locate(column, {{}, head_.point}, nest);
    return column < loops_.count(nest) && loops_.is_valid(at, nest);
  }

  AXIAL_DEVICE RowNumbers<Real>& numbers_of(std::int64_t row) const {
    return job_.numbers[(head_number_ * loops_.count(place_nest) + first_place_) * job_.group_size.value + row];
  }

  AXIAL_DEVICE Row<Real> row_at(std::int64_t row) const {
    At at{};
    if (!find_row(row, at)) return {};
    // The last query sees all keys.
    const std::int64_t places = job_.has_uneven_groups ? loops_.length(at, place_nest) : places_;
    const std::int64_t end = job_.is_causal ? end_key_ - (places - 1 - quotient(row, job_.group_size)) : end_key_;
    const RowNumbers<Real> numbers = OwnsKeys ? numbers_of(row) : RowNumbers<Real>{0, 1, 0};
    return {at.offsets[query_track],        at.offsets[out_adjoint_track],
            at.offsets[bias_track],         at.offsets[mask_track],
            at.offsets[bias_adjoint_track], larger(first_key_, end - job_.window),
            numbers.factor == 0 ? 0 : end,  numbers};
  }

  /// Narrows `first` and `end` to the keys that the tile's rows may see.
  AXIAL_DEVICE void narrow_to_seen(std::int64_t& first, std::int64_t& end) const {
    std::int64_t least = end;
    std::int64_t most = first;
    AXIAL_NO_UNROLL
    for (int i = 0; i < row_count; ++i) {
      if (!tiles_.rows[i].sees_any()) continue;
      least = smaller(least, tiles_.rows[i].first_key);
      most = larger(most, tiles_.rows[i].end_key);
    }
    first = larger(first, least);
    end = smaller(end, most);
  }

  /// Loads a slab of the rows or of the keys, from the column `first` on, with zeros for what is not valid.
  template <bool OfDepth, bool OfKeys>
  AXIAL_DEVICE void load(typename Tiles<Real>::Line* lines, std::int64_t first) const {
    constexpr Track track = OfKeys ? (OfDepth ? key_track : value_track) : (OfDepth ? query_track : out_adjoint_track);
    const auto column = static_cast<int>(threadIdx.x % side);
    At at{};
    const bool is_valid = find_column<OfDepth>(first + column, at);
    const std::int64_t start = at.offsets[track] + (OfKeys ? key_offset(track, tile_key_) : 0);
    const std::int64_t stride = loops_.stride(track, key_nest);
    AXIAL_UNROLL_FOUR_TIMES
    for (auto i = static_cast<int>(threadIdx.x / side); i < (OfKeys ? key_count : row_count); i += threads / side) {
      if constexpr (OfKeys) {
        lines[i][column] = is_valid && tile_key_ + i < end_key_ ? data(track)[start + i * stride] : 0;
      } else {
        const Row<Real>& row = tiles_.rows[i];
        lines[i][column] =
            is_valid && row.sees_any() ? data(track)[start + (OfDepth ? row.query : row.out_adjoint)] : 0;
      }
    }
  }

  /// Adds the products of the own entries with the others.
  template <bool OfDepth>
  AXIAL_DEVICE void multiply(Patch& products) const {
    const std::int64_t count = OfDepth ? loops_.length(head_, depth_nest) : loops_.count(column_nest);
    for (std::int64_t first = 0; first < count; first += side) {
      load<OfDepth, OwnsKeys>(tiles_.own, first);
      load<OfDepth, !OwnsKeys>(tiles_.others, first);
      __syncthreads();
      AXIAL_NO_UNROLL
      for (int column = 0; column < smaller<std::int64_t>(count - first, side); column += lanes) {
        Vector others[share];
        AXIAL_UNROLL
        for (int j = 0; j < share; ++j) others[j] = load_vector<lanes>(&tiles_.others[other(j)][column]);
        AXIAL_UNROLL
        for (int i = 0; i < share; ++i) {
          const Vector mine = load_vector<lanes>(&tiles_.own[own(i)][column]);
          AXIAL_UNROLL
          for (int j = 0; j < share * lanes; ++j)
            products[i][j % share] += mine.lanes[j / share] * others[j % share].lanes[j / share];
        }
      }
      __syncthreads();
    }
  }

  AXIAL_DEVICE const Row<Real>& row_of(int i, int j) const { return tiles_.rows[OwnsKeys ? other(j) : own(i)]; }
  AXIAL_DEVICE std::int64_t key_of(int i, int j) const { return tile_key_ + (OwnsKeys ? own(i) : other(j)); }

  /// That of a hidden key is minus infinity.
  AXIAL_DEVICE void score(Patch& scores) const {
    multiply<true>(scores);
    const auto* const mask = static_cast<const bool*>(job_.data[mask_track]);
    const std::int64_t mask_stride = loops_.stride(mask_track, key_nest);
    const std::int64_t bias_stride = loops_.stride(bias_track, key_nest);
    AXIAL_UNROLL
    for (int k = 0; k < share * share; ++k) {
      const Row<Real>& row = row_of(k / share, k % share);
      const std::int64_t key = key_of(k / share, k % share);
      const bool is_seen = key >= row.first_key && key < row.end_key && (!mask || mask[row.mask + key * mask_stride]);
      Real& value = scores[k / share][k % share];
      value = is_seen ? value * scale_ : lowest;
      if (is_seen && data(bias_track)) value = with_bias(value, data(bias_track)[row.bias + key * bias_stride]);
    }
  }

  /// Turns weights into slopes.
  AXIAL_DEVICE void find_slopes(Patch& weights) const {
    Patch products = {};
    multiply<false>(products);
    AXIAL_UNROLL
    for (int k = 0; k < share * share; ++k) {
      Real& weight = weights[k / share][k % share];
      weight = weighted(products[k / share][k % share] - row_of(k / share, k % share).numbers.overlap, weight);
    }
  }

  template <bool OfDepth>
  AXIAL_DEVICE bool makes_columns_of(Track adjoint) const {
    return data(adjoint) && first_column_ < loops_.count(OfDepth ? depth_nest : column_nest);
  }

  /// Adds the first `count` others to the block's columns of the own entries.
  template <bool OfDepth>
  AXIAL_DEVICE void add_others(Sums& sums, const Patch& weights, int count) const {
    AXIAL_UNROLL
    for (int k = 0; k < share * share; ++k)
      tiles_.weights[own(k / share)][other(k % share)] = weights[k / share][k % share];
    AXIAL_UNROLL
    for (int slab = 0; slab < slabs; ++slab) {
      if (first_column_ + slab * side >= loops_.count(OfDepth ? depth_nest : column_nest)) break;
      load<OfDepth, !OwnsKeys>(tiles_.others, first_column_ + slab * side);
      __syncthreads();
      AXIAL_NO_UNROLL
      for (int first = 0; first < count; first += lanes) {
        Vector factors[share];
        AXIAL_UNROLL
        for (int i = 0; i < share; ++i) factors[i] = load_vector<lanes>(&tiles_.weights[own(i)][first]);
        AXIAL_UNROLL
        for (int j = 0; j < lanes; ++j) {
          const auto values = load_vector<own_columns>(&tiles_.others[first + j][own_column()]);
          AXIAL_UNROLL
          for (int i = 0; i < share; ++i) {
            // A weight of 0 would not cancel a NaN or an infinity in a hidden key.
            if (factors[i].lanes[j] == 0) continue;
            AXIAL_UNROLL
            for (int c = 0; c < own_columns; ++c)
              sums[i][slab * own_columns + c] += factors[i].lanes[j] * values.lanes[c];
          }
        }
      }
      __syncthreads();
    }
  }

  /// Writes the `sums` of the own entries whose bit in `valid` is set, each at its offset and times its factor.
  template <bool OfDepth>
  AXIAL_DEVICE void store(Track track, const Sums& sums, const std::int64_t (&offsets)[share],
                          const Real (&factors)[share], unsigned valid) const {
    AXIAL_UNROLL
    for (int c = 0; c < slabs * own_columns; ++c) {
      At at{};
      if (!find_column<OfDepth>(first_column_ + c / own_columns * side + own_column() + c % own_columns, at)) continue;
      AXIAL_UNROLL
      for (int i = 0; i < share; ++i) {
        if ((valid >> i & 1) != 0) data(track)[offsets[i] + at.offsets[track]] = weighted(factors[i], sums[i][c]);
      }
    }
  }

  /// Completes the own rows. One whose adjoint is all zeros sees no key, so that a NaN in it reaches no gradient.
  AXIAL_DEVICE void find_overlaps(std::int64_t first_row) const {
    AXIAL_NO_UNROLL
    for (int i = 0; i < share; ++i) {
      At row{};
      const std::int64_t count = find_row(first_row + own(i), row) ? loops_.count(column_nest) : 0;
      Real overlap = 0;
      Real used = 0;
      for (std::int64_t column = other(0); column < count; column += sharers) {
        const At at = loops_.locate(column, row, column_nest);
        if (!loops_.is_valid(at, column_nest)) continue;
        const Real adjoint = data(out_adjoint_track)[at.offsets[out_adjoint_track]];
        overlap += weighted(data(out_track)[at.offsets[out_track]], adjoint);
        used = adjoint == 0 ? used : 1;
      }
      overlap = sum_of_sharers(overlap);
      used = sum_of_sharers(used);
      if (other(0) != 0) continue;
      tiles_.rows[own(i)].numbers.overlap = overlap;
      if (used == 0) tiles_.rows[own(i)].end_key = 0;
    }
  }

  AXIAL_DEVICE void own_rows(std::int64_t first_row) {
    if (first_row >= places_ * job_.group_size.value) return;
    if (thread_number() < row_count) tiles_.rows[thread_number()] = row_at(first_row + thread_number());
    __syncthreads();
    find_overlaps(first_row);
    __syncthreads();
    const bool is_wanted = makes_columns_of<true>(query_adjoint_track);
    Sums sums = {};
    Real tops[share] = {lowest, lowest, lowest, lowest};
    // Of this thread's keys alone.
    Real totals[share] = {};
    std::int64_t end = end_key_;
    tile_key_ = first_key_;
    for (narrow_to_seen(tile_key_, end); tile_key_ < end; tile_key_ += other_count) {
      Patch weights = {};
      score(weights);
      AXIAL_UNROLL
      for (int i = 0; i < share; ++i) {
        Real top = tops[i];
        AXIAL_UNROLL
        for (const Real value : weights[i]) top = std::fmax(top, value);
        AXIAL_UNROLL
        for (int distance = 1; distance < sharers; distance *= 2) top = std::fmax(top, shuffled(top, distance));
        const Real shift = top == lowest ? 0 : top;
        const Real decay = std::exp(tops[i] - shift);
        tops[i] = top;
        totals[i] *= decay;
        AXIAL_UNROLL
        for (Real& sum : sums[i]) sum = weighted(sum, decay);
        AXIAL_UNROLL
        for (Real& weight : weights[i]) {
          weight = std::exp(weight - shift);
          totals[i] += weight;
        }
      }
      if (!is_wanted) continue;
      find_slopes(weights);
      add_others<true>(sums, weights, static_cast<int>(smaller<std::int64_t>(end - tile_key_, other_count)));
    }

    std::int64_t offsets[share];
    unsigned valid = 0;
    AXIAL_UNROLL
    for (int i = 0; i < share; ++i) {
      const Row<Real>& row = tiles_.rows[own(i)];
      const Real factor = share_of(sum_of_sharers(totals[i]));
      At at{};
      const bool exists = find_row(first_row + own(i), at);
      if (exists && other(0) == 0 && first_column_ == 0) {
        numbers_of(first_row + own(i)) = {tops[i] == lowest ? 0 : tops[i], row.sees_any() ? factor : 0,
                                          row.numbers.overlap};
      }
      valid |= exists ? 1U << i : 0;
      offsets[i] = at.offsets[query_adjoint_track];
      totals[i] = factor * scale_;
    }
    if (is_wanted) store<true>(query_adjoint_track, sums, offsets, totals, valid);
  }

  AXIAL_DEVICE void add_to_bias(const Patch& slopes) const {
    const std::int64_t stride = loops_.stride(bias_adjoint_track, key_nest);
    AXIAL_UNROLL
    for (int k = 0; k < share * share; ++k) {
      const std::int64_t offset = row_of(k / share, k % share).bias_adjoint + key_of(k / share, k % share) * stride;
      if (slopes[k / share][k % share] != 0) atomicAdd(data(bias_adjoint_track) + offset, slopes[k / share][k % share]);
    }
  }

  template <bool OfDepth>
  AXIAL_DEVICE void store_keys(Track track, const Sums& sums, Real factor) const {
    std::int64_t offsets[share];
    unsigned valid = 0;
    AXIAL_UNROLL
    for (int i = 0; i < share; ++i) {
      offsets[i] = key_offset(track, tile_key_ + own(i));
      valid |= tile_key_ + own(i) < end_key_ ? 1U << i : 0;
    }
    const Real factors[share] = {factor, factor, factor, factor};
    store<OfDepth>(track, sums, offsets, factors, valid);
  }

  AXIAL_DEVICE void own_keys(std::int64_t first_key) {
    if (first_key >= end_key_) return;
    tile_key_ = first_key;
    const bool wants_keys = makes_columns_of<true>(key_adjoint_track);
    const bool wants_values = makes_columns_of<false>(value_adjoint_track);
    const bool wants_bias = data(bias_adjoint_track) && first_column_ == 0;
    // The places that can see one of these keys.
    std::int64_t first_place = 0;
    std::int64_t end_place = places_;
    if (job_.is_causal && !job_.has_uneven_groups) {
      const std::int64_t diagonal = places_ - (end_key_ - first_key);
      first_place = larger(first_place, diagonal);
      end_place = smaller(end_place, diagonal + own_count - 1 + job_.window);
    }
    const std::int64_t end_row = end_place * job_.group_size.value;
    Sums key_sums = {};
    Sums value_sums = {};
    for (std::int64_t row = first_place * job_.group_size.value; row < end_row; row += other_count) {
      __syncthreads();
      if (thread_number() < row_count) tiles_.rows[thread_number()] = row_at(row + thread_number());
      __syncthreads();
      std::int64_t first = first_key;
      std::int64_t end = first_key + own_count;
      narrow_to_seen(first, end);
      if (first >= end) continue;
      Patch weights = {};
      score(weights);
      AXIAL_UNROLL
      for (int k = 0; k < share * share; ++k) {
        const RowNumbers<Real>& numbers = row_of(k / share, k % share).numbers;
        Real& weight = weights[k / share][k % share];
        weight = weight == lowest ? 0 : std::exp(weight - numbers.shift) * numbers.factor;
      }
      const auto count = static_cast<int>(smaller<std::int64_t>(end_row - row, other_count));
      if (wants_values) add_others<false>(value_sums, weights, count);
      if (!wants_keys && !wants_bias) continue;
      find_slopes(weights);
      if (wants_bias) add_to_bias(weights);
      if (wants_keys) add_others<true>(key_sums, weights, count);
    }
    if (wants_keys) store_keys<true>(key_adjoint_track, key_sums, scale_);
    if (wants_values) store_keys<false>(value_adjoint_track, value_sums, 1);
  }

  const Job<Real>& job_;
  const AllLoops& loops_;
  Tiles<Real>& tiles_;
  At head_ = {};
  std::int64_t head_number_ = 0;
  std::int64_t first_column_ = 0;
  /// The places and the keys of the head, or of its packed sequence.
  std::int64_t first_place_ = 0;
  std::int64_t places_ = 0;
  std::int64_t first_key_ = 0;
  std::int64_t end_key_ = 0;
  /// The first key in the tiles.
  std::int64_t tile_key_ = 0;
  Real scale_ = 1;
};

template <class Real, bool OwnsKeys>
__global__ void AXIAL_BLOCK_SIZE(threads)
    attention_adjoint_kernel(const __grid_constant__ Job<Real> job, EarlyStart start) {
  __shared__ Tiles<Real> tiles;
  Part<Real, OwnsKeys>(job, tiles).run(start.wait());
}

template <class Real>
void launch_both(const AttentionAdjoint& call) {
  const Domain& domain = call.domain;
  const PackedSequences& packed = call.sequences;
  const Operand none{nullptr, call.queries.type, {}};
  const Operand* operands[track_count] = {
      &call.queries,     &call.keys,          &call.values,      &call.bias,          &call.mask,        &call.out,
      &call.out_adjoint, &call.query_adjoint, &call.key_adjoint, &call.value_adjoint, &call.bias_adjoint};
  Job<Real> job{};
  for (int track = 0; track < track_count; ++track) {
    job.data[track] = operands[track]->data;
    if (!job.data[track]) operands[track] = &none;
  }
  const int place_axis = larger(call.causal_axis, packed.axis);
  const Axes places = place_axis < 0 ? 0 : axis_bit(place_axis);
  const Axes keys = axis_bit(call.key_axis);
  const Axes depth = axis_bit(call.depth_axis);
  const Axes heads = ~(call.query_axes | call.value_axes | keys | depth);
  const Buffer strides =
      job.loops.bind(domain, operands, {heads, call.query_axes & ~places, places, keys, depth, call.value_axes});
  const auto count = [&](Nest nest) { return job.loops.count(nest); };

  const bool has_sequences = packed.axis >= 0 && packed.count > 1;
  job.group_size = divisor_of(count(group_nest));
  job.sequences = divisor_of(has_sequences ? packed.count : 1);
  job.query_starts = has_sequences ? packed.query_lengths + packed.count : nullptr;
  job.key_starts = has_sequences ? packed.key_lengths + packed.count : nullptr;
  job.window = smaller(call.window, count(key_nest));
  job.is_causal = call.causal_axis >= 0;
  if (places != 0 && domain.axes[place_axis].lengths) {
    const Extent& extent = domain.axes[place_axis];
    for (int i = 0; i < extent.parent_count; ++i) job.has_uneven_groups |= (heads & axis_bit(extent.parents[i])) == 0;
  }
  job.has_scale = call.has_scale;
  job.scale = static_cast<Real>(call.scale);
  const std::int64_t rows = count(head_nest) * count(place_nest) * count(group_nest);
  const Buffer numbers(static_cast<std::size_t>(rows) * sizeof(RowNumbers<Real>));
  job.numbers = numbers.data<RowNumbers<Real>>();

  const auto launch_for = [&](void (*kernel)(Job<Real>, EarlyStart), std::int64_t entries, std::int64_t columns) {
    job.tiles = divisor_of(divide_up(entries, own_count));
    job.column_ranges = divisor_of(larger<std::int64_t>(divide_up(columns, slab_width<Real> * slabs), 1));
    launch(kernel, job, count(head_nest) * job.sequences.value * job.tiles.value * job.column_ranges.value, threads);
  };
  const auto columns_of = [&](Track adjoint, Nest nest) { return job.data[adjoint] ? count(nest) : 0; };
  launch_for(attention_adjoint_kernel<Real, false>,
             (has_sequences ? packed.longest_queries : count(place_nest)) * count(group_nest),
             columns_of(query_adjoint_track, depth_nest));
  if (!call.key_adjoint.data && !call.value_adjoint.data && !call.bias_adjoint.data) return;
  launch_for(attention_adjoint_kernel<Real, true>, has_sequences ? packed.longest_keys : count(key_nest),
             larger(columns_of(key_adjoint_track, depth_nest), columns_of(value_adjoint_track, column_nest)));
}

}  // namespace
}  // namespace attending

void run(const AttentionAdjoint& call) {
  with_computed_float(call.queries.type, [&](auto zero) { attending::launch_both<decltype(zero)>(call); });
}

}  // namespace axial::detail::kernels::cuda::any_layout
