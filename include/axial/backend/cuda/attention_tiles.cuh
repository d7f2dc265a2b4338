// What attention does around the tensor cores' two products: loading tiles, the running softmax, and the results.
#pragma once

#include <axial/backend/cuda/attention_job.cuh>
#include <axial/backend/cuda/instructions.cuh>

namespace axial::detail::kernels::cuda {

/// The elements of 16 bytes, and the most of them that a query or a value may have.
inline constexpr int chunk_size = 8;
inline constexpr int deepest_tile = 256;

/// Writes a chunk of floats as `T`, or zeros without reading, to an address in shared memory.
template <class T>
AXIAL_DEVICE void store_rounded(std::uint32_t to, const float* from, bool is_valid) {
  Pack<std::uint32_t, chunk_size / 2> pairs{};
  if (is_valid) {
    AXIAL_UNROLL
    for (int i = 0; i < chunk_size; i += 4) {
      const Pack<float, 4> four = load_vector<4>(from + i);
      pairs.lanes[i / 2] = rounded_pair<T>(four.lanes[0], four.lanes[1]);
      pairs.lanes[i / 2 + 1] = rounded_pair<T>(four.lanes[2], four.lanes[3]);
    }
  }
  *reinterpret_cast<uint4*>(dynamic_shared() + (to - shared_address(dynamic_shared()))) = bit_cast<uint4>(pairs);
}

/// Starts to copy `Count` rows of `size` elements, and zeros up to `Padded`. `source(top, below, offset)` finds the row
/// `top + below`, or returns false for one of zeros, which keeps NaN in the padding out of the products. `where(row,
/// chunk)` is an address in shared memory. Floats are rounded to `T`.
template <class T, int Count, int Padded, int Threads, class From, class Source, class Where>
AXIAL_DEVICE void load_tile(const From* data, int size, Source source, Where where) {
  constexpr int chunks = Padded / chunk_size;
  constexpr int row_threads = chunks <= 4 ? 4 : chunks <= 8 ? 8 : chunks <= 16 ? 16 : 32;
  constexpr int step = Threads / row_threads;
  static_assert(Count % step == 0);
  const auto chunk = static_cast<int>(threadIdx.x % row_threads);
  const auto top = static_cast<int>(threadIdx.x / row_threads);
  if (chunks < row_threads && chunk >= chunks) return;
  AXIAL_UNROLL
  for (int i = 0; i < Count / step; ++i) {
    std::int64_t offset = 0;
    const bool is_valid = source(top, i * step, offset) && chunk * chunk_size < size;
    if constexpr (std::is_same_v<From, T>)
      copy_async(where(top + i * step, chunk), data + (offset + chunk * chunk_size), is_valid);
    else
      store_rounded<T>(where(top + i * step, chunk), data + (offset + chunk * chunk_size), is_valid);
  }
}

/// How many keys all those of `Count` rows see that are no padding. The whole warp calls this.
template <int Count>
AXIAL_DEVICE int least_visible(const QueryRow* rows) {
  static_assert(Count <= warp_size);
  const std::int64_t own = rows[lane_number() % Count].visible;
  int least = own < 0 ? INT32_MAX : static_cast<int>(own);
  AXIAL_UNROLL
  for (int distance = 1; distance < Count; distance *= 2) least = smaller(least, shuffled(least, distance));
  return least;
}

/// The keys of a block. Each warp has a copy in shared memory, as the products leave no registers for it.
struct KeyRange {
  const void* keys;
  const void* values;
  int first;
  int end;
  /// Between these, all the warp's queries see all keys.
  int first_seen_by_all;
  int seen_by_all;
};

/// The shared memory that follows a block's tiles.
template <int Queries, int Threads>
struct BlockNotes {
  QueryRow rows[Queries];
  KeyRange ranges[Threads / warp_size];
};

/// A block's queries, keys and values. `Tiling` has the numbers `queries`, `keys`, `depth`, `width` and `threads`.
template <class Job, class Tiling>
class TileLoader {
  using T = typename Job::T;
  static constexpr int warp_rows = Tiling::queries * warp_size / Tiling::threads;

 public:
  using Block = AttentionBlock<Job, Tiling::queries, Tiling::keys>;
  using Notes = BlockNotes<Tiling::queries, Tiling::threads>;

  /// The whole warp calls this, once the block has filled the rows of the `notes`.
  AXIAL_DEVICE TileLoader(const Job& job, const Block& block, Notes& notes)
      : job_(job), range_(notes.ranges[warp_number()]) {
    const int least = least_visible<warp_rows>(notes.rows + warp_number() * warp_rows);
    int start = 0;
    if constexpr (Job::has_window)
      start = job.window_start(
          static_cast<int>(Block::template most_visible<warp_rows>(notes.rows + warp_number() * warp_rows)));
    if (lane_number() == 0) {
      range_ = {job.key_data + block.head.offsets[attention_tracks::key_track],
                job.value_data + block.head.offsets[attention_tracks::value_track],
                static_cast<int>(block.first_key),
                static_cast<int>(block.end_key),
                start,
                least};
    }
    __syncwarp();
  }

  AXIAL_DEVICE int first() const { return range_.first; }
  AXIAL_DEVICE int end() const { return range_.end; }
  /// Whether the warp's queries see the whole tile from `key` on, but for the mask.
  AXIAL_DEVICE bool is_whole(int key) const {
    return key + Tiling::keys <= range_.seen_by_all && (!Job::has_window || key >= range_.first_seen_by_all);
  }

  AXIAL_DEVICE const T* key_at(int key) const {
    return static_cast<const T*>(range_.keys) + key * job_.keys.template stride<attention_tracks::key_track>();
  }
  AXIAL_DEVICE const T* value_at(int key) const {
    return static_cast<const T*>(range_.values) + key * job_.keys.template stride<attention_tracks::value_track>();
  }

  template <class Where>
  AXIAL_DEVICE void queries(const QueryRow* rows, Where where) const {
    const auto source = [&](int top, int below, std::int64_t& offset) {
      offset = rows[top + below].query;
      return rows[top + below].visible >= 0;
    };
    load_tile<T, Tiling::queries, Tiling::depth, Tiling::threads>(job_.query_data, static_cast<int>(job_.depths.size()),
                                                                  source, where);
  }

  template <class Where>
  AXIAL_DEVICE void keys(int first, Where where) const {
    pairs<attention_tracks::key_track, Tiling::depth>(key_at(first), job_.depths.size(), end() - first, where);
  }

  template <class Where>
  AXIAL_DEVICE void values(int first, Where where) const {
    pairs<attention_tracks::value_track, Tiling::width>(value_at(first), job_.columns.size(), end() - first, where);
  }

 private:
  template <int Track, int Padded, class Where>
  AXIAL_DEVICE void pairs(const T* data, std::int64_t size, int count, Where where) const {
    const std::int64_t stride = job_.keys.template stride<Track>();
    const auto source = [&](int top, int below, std::int64_t& offset) {
      // Apart, the second terms are constants, and need no registers.
      offset = top * stride + below * stride;
      return below < count - top;
    };
    load_tile<T, Tiling::keys, Padded, Tiling::threads>(data, static_cast<int>(size), source, where);
  }

  const Job& job_;
  KeyRange& range_;
};

/// The running softmax of 16 queries in one warp. In each tile of 16x8, a lane has the row `lane / 4` (entries 0 and 1)
/// and the one 8 below it (2 and 3), in the column `2 * (lane % 4)` and the next. `mma` and `wgmma` agree on this.
template <class Job, int Width, int Keys>
class QueryStack {
  using T = typename Job::T;
  static constexpr float log2_e = 1.44269504F;

 public:
  using Scores = float[Keys / 8][4];
  using Weights = std::uint32_t[Keys / 16][4];

  float sums[Width / 8][4] = {};

  /// Turns the `scores` of `rows` into weights, in the form of the next product's left operand. If the tile is
  /// `is_whole`, they see all its keys, but for the mask.
  AXIAL_DEVICE void weigh(const Job& job, const QueryRow* rows, int first_key, bool is_whole, Scores& scores,
                          Weights& weights) {
    if (Job::has_bias || Job::has_mask || !is_whole) hide(job, rows, first_key, scores);
    const float factor = Job::has_bias ? log2_e : job.scale * log2_e;
    AXIAL_UNROLL
    for (int r = 0; r < 2; ++r) {
      float top = tops_[r];
      AXIAL_UNROLL
      for (const auto& tile : scores) top = std::fmax(top, std::fmax(tile[2 * r], tile[2 * r + 1]));
      top = std::fmax(top, shuffled(top, 1));
      top = std::fmax(top, shuffled(top, 2));
      const float shift = top == minus_infinity<float> ? 0 : top;
      // One multiply-add is enough, unless a bias is so large that its product overflows.
      const auto power = [&](float score) {
        return exp2_fast(Job::has_bias ? (score - shift) * factor : score * factor - shift * factor);
      };
      const float decay = exp2_fast((tops_[r] - shift) * factor);
      tops_[r] = top;
      totals_[r] *= decay;
      AXIAL_UNROLL
      for (auto& tile : sums) {
        tile[2 * r] *= decay;
        tile[2 * r + 1] *= decay;
      }
      AXIAL_UNROLL
      for (int j = 0; j < Keys / 8; ++j) {
        const float left = power(scores[j][2 * r]);
        const float right = power(scores[j][2 * r + 1]);
        totals_[r] += left + right;
        weights[j / 2][j % 2 * 2 + r] = rounded_pair<T>(left, right);
      }
    }
  }

  /// Writes the results. It leaves out the rows that a hidden value, or a query beyond the range of `T`, may have
  /// spoiled, and sets a bit for each.
  AXIAL_DEVICE unsigned store(const Job& job, const QueryRow* rows, bool has_keys) {
    const int lane = lane_number();
    unsigned spoiled = 0;
    AXIAL_UNROLL
    for (int r = 0; r < 2; ++r) {
      totals_[r] += shuffled(totals_[r], 1);
      totals_[r] += shuffled(totals_[r], 2);
      bool has_nan = false;
      AXIAL_UNROLL
      for (const auto& tile : sums) has_nan = has_nan || std::isnan(tile[2 * r]) || std::isnan(tile[2 * r + 1]);
      // A query that was rounded to an infinity has no finite score.
      const bool is_spoiled =
          (Job::may_hide && has_nan && !std::isnan(totals_[r])) || (Job::is_mixed && !(totals_[r] > 0) && has_keys);
      if (is_spoiled && rows[own_row(r)].visible >= 0) spoiled |= 1U << own_row(r);
    }
    AXIAL_UNROLL
    for (int distance = 1; Job::may_redo && distance < warp_size; distance *= 2) spoiled |= shuffled(spoiled, distance);
    AXIAL_UNROLL
    for (int r = 0; r < 2; ++r) {
      if (rows[own_row(r)].visible < 0 || (spoiled >> own_row(r) & 1) != 0) continue;
      const std::int64_t first = rows[own_row(r)].out + lane % 4 * 2;
      const float share = share_of(totals_[r]);
      const float top = Job::has_bias ? tops_[r] : tops_[r] * job.scale;
      AXIAL_UNROLL
      for (int j = 0; j < Width / 8; ++j) {
        if (j * 8 >= job.columns.size()) continue;
        if (job.partials) {
          Partial<float>* pair = job.partials + (first + j * 8);
          pair[0] = {sums[j][2 * r], top, totals_[r]};
          pair[1] = {sums[j][2 * r + 1], top, totals_[r]};
        } else if constexpr (Job::is_mixed) {
          store_vector<2>(job.out + (first + j * 8), {{sums[j][2 * r] * share, sums[j][2 * r + 1] * share}});
        } else {
          *reinterpret_cast<std::uint32_t*>(job.out + (first + j * 8)) =
              rounded_pair<T>(sums[j][2 * r] * share, sums[j][2 * r + 1] * share);
        }
      }
    }
    return spoiled;
  }

 private:
  AXIAL_DEVICE static int own_row(int r) { return lane_number() / 4 + r * 8; }

  AXIAL_DEVICE static void hide(const Job& job, const QueryRow* rows, int first_key, Scores& scores) {
    using namespace attention_tracks;
    const int first = first_key + lane_number() % 4 * 2;
    AXIAL_UNROLL
    for (int r = 0; r < 2; ++r) {
      const QueryRow& row = rows[own_row(r)];
      const int visible = static_cast<int>(row.visible) - first;
      [[maybe_unused]] const std::int64_t mask_stride = job.keys.template stride<mask_track>();
      [[maybe_unused]] const std::int64_t bias_stride = job.keys.template stride<bias_track>();
      AXIAL_UNROLL
      for (int i = 0; i < Keys / 4; ++i) {
        const int key = i / 2 * 8 + i % 2;
        float& score = scores[i / 2][2 * r + i % 2];
        bool is_seen = key < visible && (!Job::has_window || key >= job.window_start(visible));
        if constexpr (Job::has_mask) is_seen = is_seen && job.mask[row.mask + first * mask_stride + key * mask_stride];
        if constexpr (Job::has_bias) {
          if (is_seen)
            score = with_bias<float>(score * job.scale, job.bias[row.bias + first * bias_stride + key * bias_stride]);
        }
        if (!is_seen) score = minus_infinity<float>;
      }
    }
  }

  float tops_[2] = {minus_infinity<float>, minus_infinity<float>};
  /// Of this lane's keys alone.
  float totals_[2] = {};
};

/// A weight of 0 does not cancel a NaN or an infinity in a hidden value. So the warp computes each of the `spoiled`
/// rows again, a key at a time.
template <int Width, class Job, class Loader>
AXIAL_DEVICE void redo_rows(const Job& job, const Loader& load, const QueryRow* rows, unsigned spoiled) {
  using namespace attention_tracks;
  constexpr int share = static_cast<int>(divide_up(Width, warp_size));
  const int lane = lane_number();
  AXIAL_NO_UNROLL
  for (const QueryRow* row = rows; spoiled != 0; spoiled >>= 1, ++row) {
    if ((spoiled & 1) == 0) continue;
    float top = minus_infinity<float>;
    float total = 0;
    float sums[share] = {};
    const auto end = static_cast<int>(row->visible);
    AXIAL_NO_UNROLL
    for (int key = larger(load.first(), job.window_start(end)); key < smaller(load.end(), end); ++key) {
      if (Job::has_mask && !job.mask[row->mask + key * job.keys.template stride<mask_track>()]) continue;
      float score = 0;
      AXIAL_NO_UNROLL
      for (int d = lane; d < job.depths.size(); d += warp_size)
        score += job.query_data[row->query + d] * load.key_at(key)[d];
      AXIAL_UNROLL
      for (int distance = 1; distance < warp_size; distance *= 2) score += shuffled(score, distance);
      score *= job.scale;
      if (Job::has_bias)
        score = with_bias<float>(score, job.bias[row->bias + key * job.keys.template stride<bias_track>()]);
      const float before = top;
      top = std::fmax(top, score);
      const float shift = top == minus_infinity<float> ? 0 : top;
      const float decay = std::exp(before - shift);
      const float weight = std::exp(score - shift);
      total = total * decay + weight;
      AXIAL_UNROLL
      for (int i = 0; i < share; ++i) {
        if (lane + i * warp_size < job.columns.size())
          sums[i] = fn::Weighted::scalar(sums[i], decay) +
                    fn::Weighted::scalar<float>(load.value_at(key)[lane + i * warp_size], weight);
      }
    }
    AXIAL_UNROLL
    for (int i = 0; i < share; ++i) {
      if (lane + i * warp_size < job.columns.size()) job.emit(row->out + lane + i * warp_size, {sums[i], top, total});
    }
  }
}

}  // namespace axial::detail::kernels::cuda
