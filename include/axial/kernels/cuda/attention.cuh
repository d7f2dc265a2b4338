// Attention, 32 queries by 64 keys at a time. The softmax is kept up to date as the keys go by, so only that tile of
// the scores exists, in shared memory.
#pragma once

#include <axial/kernels/combine.hpp>
#include <axial/kernels/cuda/layout.cuh>
#include <axial/kernels/cuda/team.cuh>
#include <axial/kernels/roles.hpp>

namespace axial::detail::kernels::cuda {

// A thread has 4 queries, and 4 keys that are 16 apart. The 16 threads with the same queries are half a warp.
inline constexpr int attention_threads = 128;
inline constexpr int query_tile = 32;
inline constexpr int key_tile = 64;
inline constexpr int patch = 4;
inline constexpr int key_threads = key_tile / patch;

/// `Side` is the depth and the number of value columns that are in shared memory at once, and a block computes `Slabs`
/// times as many columns. `CausalRagged` is the number of the causal axis among the ragged ones, or -1.
template <class T, int Side, int Slabs, bool IsCausal, int CausalRagged, bool HasBias, bool HasMask>
struct AttentionForm {
  using Element = T;
  static constexpr int side = Side;
  static constexpr int slabs = Slabs;
  static constexpr bool is_causal = IsCausal;
  static constexpr int causal_ragged = CausalRagged;
  static constexpr bool has_bias = HasBias;
  static constexpr bool has_mask = HasMask;
};

template <class Form, class Heads, class Rows, class Keys, class Depths, class Columns>
struct AttentionJob : Form {
  using T = typename Form::Element;
  using At = typename Heads::At;

  Heads heads;
  Rows rows;
  Keys keys;
  Depths depths;
  Columns columns;
  Divisor row_tiles;
  Divisor column_tiles;
  std::int64_t causal_size;
  bool has_scale;
  Computed<T> scale;
  T* out;
  const T* query_data;
  const T* key_data;
  const T* value_data;
  const T* bias;
  const bool* mask;
};

/// The offsets of one query, and the number of keys that it may see: -1 if it is padding.
struct QueryRow {
  std::int64_t out;
  std::int64_t query;
  std::int64_t bias;
  std::int64_t mask;
  std::int64_t visible;
};

/// Rows are padded by one vector, so that those of neighbouring threads lie in different banks.
template <class Real, int Side>
struct alignas(16) AttentionTiles {
  Real queries[query_tile][Side + widest<Real>];
  /// The keys, and then their values.
  Real pairs[key_tile][Side + widest<Real>];
  /// Negative for a hidden key.
  Real weights[query_tile][key_tile + widest<Real>];
  QueryRow rows[query_tile];
};

/// A thread's part in the block of one head, tile of queries and range of columns.
template <class Job>
class AttentionPart {
  using T = typename Job::T;
  using Real = Computed<T>;
  using At = typename Job::At;
  using Vector = Pack<Real, widest<Real>>;
  enum Track { out_track, query_track, key_track, value_track, bias_track, mask_track, position_track };
  static constexpr int side = Job::side;
  static constexpr int lanes = widest<Real>;
  static constexpr int own_columns = side / key_threads;
  static constexpr bool may_hide = Job::is_causal || Job::has_mask;
  static constexpr Real lowest = identity<Real>(Reduction::max);

 public:
  AXIAL_DEVICE AttentionPart(const Job& job, AttentionTiles<Real, side>& tiles) : job_(job), tiles_(tiles) {}

  AXIAL_DEVICE void run(std::int64_t block) {
    const std::int64_t strip = quotient(block, job_.column_tiles);
    const std::int64_t head = quotient(strip, job_.row_tiles);
    first_column_ = (block - strip * job_.column_tiles.value) * (side * Job::slabs);
    head_ = job_.heads.locate(head);
    if (!job_.heads.is_valid(head_)) return;
    if (thread_number() < query_tile) find_row((strip - head * job_.row_tiles.value) * query_tile + thread_number());
    __syncthreads();
    std::int64_t seen = -1;
    for (const QueryRow& row : tiles_.rows) seen = larger(seen, row.visible);

    AXIAL_UNROLL
    for (Real& top : tops_) top = lowest;
    for (std::int64_t first_key = 0; first_key < seen; first_key += key_tile) {
      const auto key_count = static_cast<int>(smaller<std::int64_t>(seen - first_key, key_tile));
      Real scores[patch][patch] = {};
      score(scores, first_key, key_count);
      weigh(scores, first_key);
      add_values(first_key, key_count);
    }
    store();
  }

 private:
  AXIAL_DEVICE static int own_row(int i) { return thread_number() / key_threads * patch + i; }
  AXIAL_DEVICE static int own_key(int j) { return thread_number() % key_threads + j * key_threads; }
  AXIAL_DEVICE static int own_column() { return thread_number() % key_threads * own_columns; }

  AXIAL_DEVICE void find_row(std::int64_t index) const {
    const At at = job_.rows.locate(index, head_);
    std::int64_t visible = job_.keys.length(head_);
    if constexpr (Job::is_causal) {
      std::int64_t length = job_.causal_size;
      if constexpr (Job::causal_ragged >= 0) {
        length = job_.heads.template limit<Job::causal_ragged>(
            head_, job_.rows.template limit<Job::causal_ragged>(head_, length));
      }
      // The last query sees all keys.
      visible = larger<std::int64_t>(visible - length + at.offsets[position_track] + 1, 0);
    }
    tiles_.rows[thread_number()] = {at.offsets[out_track], at.offsets[query_track], at.offsets[bias_track],
                                    at.offsets[mask_track],
                                    index < job_.rows.count() && job_.rows.is_valid(at) ? visible : -1};
  }

  /// Loads a column of keys or values for each thread, with zeros for what is not valid.
  template <int Track>
  AXIAL_DEVICE void load_pairs(const T* data, const At& column, bool is_valid, std::int64_t first_key,
                               int key_count) const {
    const std::int64_t stride = job_.keys.template stride<Track>();
    const T* first = data + (column.offsets[Track] + first_key * stride);
    AXIAL_UNROLL
    for (int pass = 0; pass < key_tile * side / attention_threads; ++pass) {
      const int key = pass * (attention_threads / side) + thread_number() / side;
      tiles_.pairs[key][thread_number() % side] =
          is_valid && key < key_count ? static_cast<Real>(first[key * stride]) : 0;
    }
  }

  AXIAL_DEVICE void score(Real (&scores)[patch][patch], std::int64_t first_key, int key_count) const {
    const std::int64_t depth = job_.depths.length(head_);
    for (std::int64_t first = 0; first < depth; first += side) {
      const std::int64_t place = first + thread_number() % side;
      if (first_key == 0 || depth > side) {
        const Real scale = job_.has_scale ? job_.scale : 1 / std::sqrt(static_cast<Real>(depth));
        const T* column = job_.query_data + place * job_.depths.template stride<query_track>();
        for (int row = thread_number() / side; row < query_tile; row += attention_threads / side) {
          const bool is_valid = place < depth && tiles_.rows[row].visible >= 0;
          tiles_.queries[row][thread_number() % side] = is_valid ? scale * column[tiles_.rows[row].query] : 0;
        }
      }
      load_pairs<key_track>(job_.key_data, job_.depths.locate(place, head_), place < depth, first_key, key_count);
      __syncthreads();
      for (int d = 0; d < smaller<std::int64_t>(depth - first, side); d += lanes) {
        Vector keys[patch];
        AXIAL_UNROLL
        for (int j = 0; j < patch; ++j) keys[j] = load_vector<lanes>(&tiles_.pairs[own_key(j)][d]);
        AXIAL_UNROLL
        for (int i = 0; i < patch; ++i) {
          const Vector query = load_vector<lanes>(&tiles_.queries[own_row(i)][d]);
          AXIAL_UNROLL
          for (int j = 0; j < patch * lanes; ++j)
            scores[i][j % patch] += query.lanes[j / patch] * keys[j % patch].lanes[j / patch];
        }
      }
      __syncthreads();
    }
  }

  /// Turns scores into weights, and scales what was summed under an earlier maximum.
  AXIAL_DEVICE void weigh(Real (&scores)[patch][patch], std::int64_t first_key) {
    AXIAL_UNROLL
    for (int i = 0; i < patch; ++i) {
      const QueryRow& row = tiles_.rows[own_row(i)];
      bool is_seen[patch];
      Real top = tops_[i];
      AXIAL_UNROLL
      for (int j = 0; j < patch; ++j) {
        const std::int64_t key = first_key + own_key(j);
        is_seen[j] = key < row.visible;
        if constexpr (Job::has_mask)
          is_seen[j] = is_seen[j] && job_.mask[row.mask + key * job_.keys.template stride<mask_track>()];
        if (!is_seen[j]) scores[i][j] = lowest;
        if (Job::has_bias && is_seen[j])
          scores[i][j] += job_.bias[row.bias + key * job_.keys.template stride<bias_track>()];
        top = std::fmax(top, scores[i][j]);
      }
      AXIAL_UNROLL
      for (int distance = 1; distance < key_threads; distance *= 2) top = std::fmax(top, shuffled(top, distance));
      const Real shift = top == lowest ? 0 : top;
      const Real decay = std::exp(tops_[i] - shift);
      tops_[i] = top;
      totals_[i] *= decay;
      AXIAL_UNROLL
      for (Real& sum : sums_[i]) sum *= decay;
      AXIAL_UNROLL
      for (int j = 0; j < patch; ++j) {
        const Real weight = std::exp(scores[i][j] - shift);
        totals_[i] += weight;
        tiles_.weights[own_row(i)][own_key(j)] = may_hide && !is_seen[j] ? -1 : weight;
      }
    }
  }

  AXIAL_DEVICE void add_values(std::int64_t first_key, int key_count) {
    AXIAL_UNROLL
    for (int slab = 0; slab < Job::slabs; ++slab) {
      if (first_column_ + slab * side >= job_.columns.count()) break;
      const std::int64_t column = first_column_ + slab * side + thread_number() % side;
      const At at = job_.columns.locate(column, head_);
      load_pairs<value_track>(job_.value_data, at, column < job_.columns.count() && job_.columns.is_valid(at),
                              first_key, key_count);
      __syncthreads();
      for (int key = 0; key < key_count; key += lanes) {
        Vector weights[patch];
        AXIAL_UNROLL
        for (int i = 0; i < patch; ++i) weights[i] = load_vector<lanes>(&tiles_.weights[own_row(i)][key]);
        AXIAL_UNROLL
        for (int j = 0; j < lanes; ++j) {
          const auto values = load_vector<own_columns>(&tiles_.pairs[key + j][own_column()]);
          AXIAL_UNROLL
          for (int i = 0; i < patch; ++i) {
            // A weight of 0 would not cancel a NaN or an infinity in a hidden value.
            if (may_hide && weights[i].lanes[j] < 0) continue;
            AXIAL_UNROLL
            for (int c = 0; c < own_columns; ++c)
              sums_[i][slab * own_columns + c] += weights[i].lanes[j] * values.lanes[c];
          }
        }
      }
      __syncthreads();
    }
  }

  AXIAL_DEVICE void store() {
    AXIAL_UNROLL
    for (Real& total : totals_) {
      AXIAL_UNROLL
      for (int distance = 1; distance < key_threads; distance *= 2) total += shuffled(total, distance);
      total = total == 0 ? 1 : 1 / total;
    }
    AXIAL_UNROLL
    for (int c = 0; c < Job::slabs * own_columns; ++c) {
      const std::int64_t column = first_column_ + c / own_columns * side + own_column() + c % own_columns;
      if (column >= job_.columns.count()) break;
      T* first = job_.out + job_.columns.locate(column).offsets[out_track];
      AXIAL_UNROLL
      for (int i = 0; i < patch; ++i) {
        const QueryRow& row = tiles_.rows[own_row(i)];
        if (row.visible >= 0) first[row.out] = static_cast<T>(sums_[i][c] * totals_[i]);
      }
    }
  }

  const Job& job_;
  AttentionTiles<Real, side>& tiles_;
  At head_ = {};
  std::int64_t first_column_ = 0;
  Real tops_[patch] = {};
  /// Of this thread's keys alone.
  Real totals_[patch] = {};
  Real sums_[patch][Job::slabs * own_columns] = {};
};

template <class Job>
__global__ void AXIAL_BLOCK_SIZE(attention_threads)
    attention_kernel(const __grid_constant__ Job job, std::int64_t first_block) {
  __shared__ AttentionTiles<Computed<typename Job::T>, Job::side> tiles;
  AttentionPart<Job>(job, tiles).run(first_block + blockIdx.x);
}

/// The result is not empty. `L` has one more operand than the call, which moves by 1 along the causal axis.
template <class T, class L, bool HasBias, bool HasMask, int Key, int Depth, int Causal, Axes Queries, Axes Values>
void attention(const Attention& call, Known<Key, Depth, Causal, Queries, Values> /*axes*/) {
  constexpr Axes causal = Causal < 0 ? 0 : axis_bit(larger(Causal, 0));
  constexpr Roles roles =
      attention_roles(L::domain.all(), Queries, Values, axis_bit(Key) | axis_bit(Depth), causal, L::domain);
  using Heads = StaticLoops<L, roles.outer>;
  using Rows = StaticLoops<L, roles.rows>;
  using Keys = StaticLoops<L, axis_bit(Key)>;
  using Depths = StaticLoops<L, axis_bit(Depth)>;
  using Columns = StaticLoops<L, roles.columns>;
  constexpr std::int64_t depth = L::domain.sizes[Depth];
  constexpr std::int64_t width = L::domain.size(roles.columns);
  constexpr int side = sizeof(T) == 8 || (smaller(depth, width) >= 0 && larger(depth, width) <= 32) ? 32 : 64;
  constexpr int slabs = width >= 0 && width <= side ? 1 : 2;
  constexpr int causal_ragged = (L::domain.ragged & causal) != 0 ? count_bits(L::domain.ragged & (causal - 1)) : -1;
  using Form = AttentionForm<T, side, slabs, causal != 0, causal_ragged, HasBias, HasMask>;
  using Job = AttentionJob<Form, typename Heads::type, typename Rows::type, typename Keys::type, typename Depths::type,
                           typename Columns::type>;

  Operand position{};
  if constexpr (causal != 0) position.strides[Causal] = 1;
  const Operand* const operands[] = {&call.out,  &call.queries, &call.keys, &call.values,
                                     &call.bias, &call.mask,    &position};
  const Domain& domain = call.domain;
  const Job job{{},
                Heads::bind(domain, operands),
                Rows::bind(domain, operands),
                Keys::bind(domain, operands),
                Depths::bind(domain, operands),
                Columns::bind(domain, operands),
                divisor_of(divide_up(count_of(domain, roles.rows), query_tile)),
                divisor_of(divide_up(count_of(domain, roles.columns), side * slabs)),
                count_of(domain, causal),
                call.has_scale,
                static_cast<Computed<T>>(call.scale),
                static_cast<T*>(call.out.data),
                static_cast<const T*>(call.queries.data),
                static_cast<const T*>(call.keys.data),
                static_cast<const T*>(call.values.data),
                static_cast<const T*>(call.bias.data),
                static_cast<const bool*>(call.mask.data)};
  cuda::launch(attention_kernel<Job>, job, job.heads.count() * job.row_tiles.value * job.column_tiles.value,
               attention_threads);
}

}  // namespace axial::detail::kernels::cuda
