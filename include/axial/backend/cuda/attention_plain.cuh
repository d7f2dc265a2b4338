// Attention without tensor cores, 32 queries by 64 keys at a time. The softmax is kept up to date as the keys go by, so
// only that tile of the scores exists, in shared memory.
#pragma once

#include <axial/backend/cuda/attention_job.cuh>

namespace axial::detail::kernels::cuda {

// A thread has 4 queries, and 4 keys that are 16 apart. The 16 threads with the same queries are half a warp.
inline constexpr int attention_threads = 128;
inline constexpr int query_tile = 32;
inline constexpr int key_tile = 64;
inline constexpr int patch = 4;
inline constexpr int key_threads = key_tile / patch;

/// Rows are padded by one vector, so that those of neighbouring threads lie in different banks.
template <class Real, int Side>
struct alignas(16) AttentionTiles {
  Real queries[query_tile][Side + widest<Real>];
  /// The keys, and then their values.
  Real pairs[key_tile][Side + widest<Real>];
  Real weights[query_tile][key_tile + widest<Real>];
  QueryRow rows[query_tile];
};

/// A thread's part in the block of one head, tile of queries and range of columns. `Side` is the depth and the number
/// of value columns that are in shared memory at once, and a block computes `Slabs` times as many columns.
template <class Job, int Side, int Slabs>
class AttentionPart {
  using T = typename Job::T;
  using Real = Computed<T>;
  using At = typename Job::At;
  using Vector = Pack<Real, widest<Real>>;
  using Track = attention_tracks::Track;
  static constexpr int side = Side;
  static constexpr int lanes = widest<Real>;
  static constexpr int own_columns = side / key_threads;
  static constexpr bool may_hide = Job::may_hide;
  static constexpr Real lowest = minus_infinity<Real>;

 public:
  AXIAL_DEVICE AttentionPart(const Job& job, AttentionTiles<Real, side>& tiles) : job_(job), tiles_(tiles) {}

  AXIAL_DEVICE void run(std::int64_t block_number) {
    AttentionBlock<Job, query_tile, key_tile> block;
    if (!block.enter(job_, block_number, tiles_.rows)) return;
    head_ = block.head;
    first_column_ = block.column_tile * (side * Slabs);
    AXIAL_UNROLL
    for (Real& top : tops_) top = lowest;
    for (std::int64_t first_key = block.first_key; first_key < block.end_key; first_key += key_tile) {
      const auto key_count = static_cast<int>(smaller<std::int64_t>(block.end_key - first_key, key_tile));
      Real scores[patch][patch] = {};
      score(scores, first_key, key_count, first_key == block.first_key);
      weigh(scores, first_key);
      add_values(first_key, key_count);
    }
    store();
  }

 private:
  AXIAL_DEVICE static int own_row(int i) { return thread_number() / key_threads * patch + i; }
  AXIAL_DEVICE static int own_key(int j) { return thread_number() % key_threads + j * key_threads; }
  AXIAL_DEVICE static int own_column() { return thread_number() % key_threads * own_columns; }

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

  AXIAL_DEVICE void score(Real (&scores)[patch][patch], std::int64_t first_key, int key_count, bool is_first) const {
    const std::int64_t depth = job_.depths.length(head_);
    for (std::int64_t first = 0; first < depth; first += side) {
      const std::int64_t place = first + thread_number() % side;
      if (is_first || depth > side) {
        const Real scale = job_.has_scale ? job_.scale : 1 / std::sqrt(static_cast<Real>(depth));
        const auto* column = job_.query_data + place * job_.depths.template stride<Track::query_track>();
        for (int row = thread_number() / side; row < query_tile; row += attention_threads / side) {
          const bool is_valid = place < depth && tiles_.rows[row].visible >= 0;
          tiles_.queries[row][thread_number() % side] = is_valid ? scale * column[tiles_.rows[row].query] : 0;
        }
      }
      load_pairs<Track::key_track>(job_.key_data, job_.depths.locate(place, head_), place < depth, first_key,
                                   key_count);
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
      Real top = tops_[i];
      AXIAL_UNROLL
      for (int j = 0; j < patch; ++j) {
        const std::int64_t key = first_key + own_key(j);
        bool is_seen = key < row.visible && (!Job::has_window || key >= job_.window_start(row.visible));
        if constexpr (Job::has_mask)
          is_seen = is_seen && job_.mask[row.mask + key * job_.keys.template stride<Track::mask_track>()];
        if (!is_seen) scores[i][j] = lowest;
        if (Job::has_bias && is_seen)
          scores[i][j] =
              with_bias<Real>(scores[i][j], job_.bias[row.bias + key * job_.keys.template stride<Track::bias_track>()]);
        top = std::fmax(top, scores[i][j]);
      }
      AXIAL_UNROLL
      for (int distance = 1; distance < key_threads; distance *= 2) top = std::fmax(top, shuffled(top, distance));
      const Real shift = top == lowest ? 0 : top;
      const Real decay = std::exp(tops_[i] - shift);
      tops_[i] = top;
      totals_[i] *= decay;
      AXIAL_UNROLL
      for (Real& sum : sums_[i]) sum = may_hide ? fn::Weighted::scalar(sum, decay) : sum * decay;
      AXIAL_UNROLL
      for (int j = 0; j < patch; ++j) {
        const Real weight = std::exp(scores[i][j] - shift);
        totals_[i] += weight;
        tiles_.weights[own_row(i)][own_key(j)] = weight;
      }
    }
  }

  AXIAL_DEVICE void add_values(std::int64_t first_key, int key_count) {
    AXIAL_UNROLL
    for (int slab = 0; slab < Slabs; ++slab) {
      if (first_column_ + slab * side >= job_.columns.count()) break;
      const std::int64_t column = first_column_ + slab * side + thread_number() % side;
      const At at = job_.columns.locate(column, head_);
      load_pairs<Track::value_track>(job_.value_data, at, column < job_.columns.count() && job_.columns.is_valid(at),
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
            if (may_hide && weights[i].lanes[j] == 0) continue;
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
    }
    AXIAL_UNROLL
    for (int c = 0; c < Slabs * own_columns; ++c) {
      const std::int64_t column = first_column_ + c / own_columns * side + own_column() + c % own_columns;
      if (column >= job_.columns.count()) break;
      const std::int64_t first = job_.columns.locate(column).offsets[Track::out_track];
      AXIAL_UNROLL
      for (int i = 0; i < patch; ++i) {
        const QueryRow& row = tiles_.rows[own_row(i)];
        if (row.visible >= 0) job_.emit(first + row.out, {sums_[i][c], tops_[i], totals_[i]});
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
  Real sums_[patch][Slabs * own_columns] = {};
};

template <class Job, int Side, int Slabs>
__global__ void AXIAL_BLOCK_SIZE(attention_threads)
    attention_kernel(const __grid_constant__ Job job, EarlyStart start) {
  __shared__ AttentionTiles<Computed<typename Job::T>, Side> tiles;
  AttentionPart<Job, Side, Slabs>(job, tiles).run(start.wait());
}

}  // namespace axial::detail::kernels::cuda
