// The adjoint of one head of attention. With the weights P = softmax(scale * Q K' + bias) and the result's adjoint G:
//
//   dV = P' G      dP = G V'      dS = P * (dP - the sum of P * dP over the keys)
//   dQ = scale * dS K      dK = scale * dS' Q      dbias = dS
//
// P and dS exist for a strip of queries at a time, so memory grows linearly with the length.
#pragma once

#include <vector>

#include "attention_scores.hpp"
#include "simd/attention.hpp"

namespace axial::detail::kernels::cpu {

/// The adjoint of an operand, which has no data if it is not wanted.
struct AdjointMatrix : Matrix {
  /// Whether it is added to, and not written.
  bool adds;
};

/// Each matrix has a row for each query or key.
struct HeadMatrices {
  Matrix queries;
  Matrix keys;
  Matrix values;
  Matrix out_adjoint;
  AdjointMatrix query_adjoint;
  AdjointMatrix key_adjoint;
  AdjointMatrix value_adjoint;
  /// It has a column for each key.
  Matrix bias_adjoint;
  ScoreOptions options;
  double scale;
};

/// Takes one head after another, and keeps its working memory for the next.
template <class T>
class HeadAdjoint {
 public:
  /// The strips add to the keys in their order, whoever has computed them. So `threads` changes no bit.
  void run(const HeadMatrices& head, int threads) {
    head_ = &head;
    const std::int64_t queries = head.queries.rows.count;
    const std::int64_t keys = head.keys.rows.count;
    // Many rows that lie far apart would crowd a few sets of the cache, and are not fetched ahead.
    const bool is_long = keys > 64 && queries > strip_queries_;
    keys_ = readable(head.keys, key_memory_, is_long);
    values_ = readable(head.values, value_memory_, is_long);
    is_one_strip_ = 0 < queries && queries <= strip_queries_ && head.options.visible(0, queries).count() == keys;
    key_sums_ = sums_for(head.key_adjoint, key_sum_memory_);
    value_sums_ = sums_for(head.value_adjoint, value_sum_memory_);
    if (threads > 1) {
      run_in_waves(threads);
    } else {
      for (std::int64_t first = 0; first < queries; first += strip_queries_) {
        Strip& strip = strips_.front();
        start(strip, first);
        for_each_block(strip.span, [&](const KeySpan& block) {
          add_to_values(strip, block);
          add_to_keys(strip, block);
        });
      }
    }
    finish(head.key_adjoint, key_sums_);
    finish(head.value_adjoint, value_sums_);
  }

 private:
  /// So many keys stay in the L1 cache while the queries take turns.
  static constexpr std::int64_t block_size = 96;

  /// Some queries, and what they give to the keys that they see.
  struct Strip {
    std::int64_t first = 0;
    KeySpan span{};
    /// Their rows of Q and G.
    Matrix queries{};
    Matrix out_adjoint{};
    /// P and `scale` * dS, with a row for each key and a lane for each query. Then dS alone, for a bias.
    Columns<T> weights{};
    T* score_adjoints = nullptr;
    T* bias_adjoints = nullptr;
    Scratch<T> memory;
    Scratch<T> query_memory;
    Scratch<T> out_memory;
    Scratch<T> spare_memory;

    std::int64_t count() const { return queries.rows.count; }

    /// The rows for some `keys`, of a matrix that lies as the weights do.
    Matrix rows(T* matrix, const KeySpan& keys) const {
      return dense_matrix(matrix + (keys.first - span.first) * weights.count, keys.count(), count(), weights.count);
    }
  };

  static T* row_of(const Matrix& matrix, std::int64_t row) { return static_cast<T*>(matrix.data) + matrix.rows[row]; }

  static void clear(const Matrix& matrix) {
    for (std::int64_t row = 0; row < matrix.rows.count; ++row)
      std::fill_n(row_of(matrix, row), matrix.columns.count, T{0});
  }

  static void add(const Matrix& to, const Matrix& from) {
    const Offsets to_columns = to.columns;
    const std::int64_t step = from.columns.stride;
    for (std::int64_t row = 0; row < to.rows.count; ++row) {
      T* const sums = row_of(to, row);
      const T* const terms = row_of(from, row);
      for (std::int64_t i = 0; i < to_columns.count; ++i) sums[to_columns[i]] += terms[i * step];
    }
  }

  /// Calls `visit` for the parts of `span` between multiples of the block size.
  template <class Visit>
  static void for_each_block(const KeySpan& span, const Visit& visit) {
    for (std::int64_t first = span.first; first < span.end; first = round_up(first + 1, block_size))
      visit(KeySpan{first, std::min(span.end, round_up(first + 1, block_size))});
  }

  std::int64_t whole_vectors(std::int64_t count) const { return (count + products_.lanes - 1) & -products_.lanes; }

  /// A copy whose rows are whole vectors.
  Matrix copy_of(const Matrix& matrix, Scratch<T>& memory) const {
    const std::int64_t rows = matrix.rows.count;
    const std::int64_t pitch = whole_vectors(matrix.columns.count);
    const Matrix copy = dense_matrix(memory.reserve(rows * pitch + 1), rows, matrix.columns.count, pitch);
    if (pitch > matrix.columns.count) std::fill_n(memory.data(), rows * pitch, T{0});
    move_matrix(copy, matrix);
    return copy;
  }

  /// The `matrix` or a copy, as either factor of a product.
  Matrix readable(const Matrix& matrix, Scratch<T>& memory, bool must_be_dense) const {
    const bool suits =
        has_whole_vectors(products_, matrix) && (!must_be_dense || matrix.rows.stride == matrix.columns.count);
    return suits ? matrix : copy_of(matrix, memory);
  }

  /// Where products for an `adjoint` go: to itself if they can, or to `memory`.
  static Matrix place_for(const AdjointMatrix& adjoint, bool may_be_itself, Scratch<T>& memory) {
    if (!adjoint.data || (may_be_itself && !adjoint.adds && adjoint.columns.is_adjacent())) return adjoint;
    const std::int64_t width = adjoint.columns.count;
    return dense_matrix(memory.reserve(adjoint.rows.count * width + 1), adjoint.rows.count, width, width);
  }

  Matrix sums_for(const AdjointMatrix& adjoint, Scratch<T>& memory) const {
    const Matrix sums = place_for(adjoint, is_one_strip_, memory);
    if (sums.data && !is_one_strip_) clear(sums);
    return sums;
  }

  static void finish(const AdjointMatrix& adjoint, const Matrix& sums) {
    if (sums.data == adjoint.data) return;
    if (adjoint.adds)
      add(adjoint, sums);
    else
      move_matrix(adjoint, sums);
  }

  /// Writes the product of each of the `pairs` with each of the `rows`, times `factor`. The rows become lanes in
  /// `room`.
  void compare(const Columns<T>& out, const Matrix& pairs, const Matrix& rows, T factor, T* room) const {
    const Columns<T> turned{room, rows.columns.count, out.count};
    loops_.turn(turned, static_cast<const T*>(rows.data), rows.rows.count, rows.rows.stride, factor);
    multiply_in_place(products_, dense_matrix(out.data, out.rows, out.count, out.count), pairs,
                      dense_matrix(room, turned.rows, out.count, out.count), false);
  }

  /// Fills the `strip` for the queries from `first` on, and finishes their adjoint.
  void start(Strip& strip, std::int64_t first) const {
    const HeadMatrices& head = *head_;
    const std::int64_t count = std::min(strip_queries_, head.queries.rows.count - first);
    const std::int64_t padded = whole_vectors(count);
    const KeySpan span = head.options.visible(first, count);
    const std::int64_t size = span.count() * padded;
    const bool is_long = span.count() > 64;
    const auto scale = static_cast<T>(head.scale);
    strip.first = first;
    strip.span = span;
    strip.queries = readable(head.queries.row_range(first, count), strip.query_memory, is_long);
    strip.out_adjoint = readable(head.out_adjoint.row_range(first, count), strip.out_memory, is_long);

    const std::int64_t room_size = whole_vectors(std::max({keys_.columns.count, values_.columns.count, block_size}));
    T* const factors = strip.memory.reserve((2 + room_size) * padded + (head.bias_adjoint.data ? 3 : 2) * size);
    T* const room = factors + 2 * padded;
    strip.weights = {room + room_size * padded, span.count(), padded};
    strip.score_adjoints = strip.weights.data + size;
    strip.bias_adjoints = head.bias_adjoint.data ? strip.score_adjoints + size : nullptr;

    fetch_if_small<T>(head.keys);
    fetch_if_small<T>(head.out_adjoint);
    compare(strip.weights, keys_.row_range(span.first, span.count()), strip.queries, scale, room);
    fetch_if_small<T>(head.values);
    head.options.apply(strip.rows(strip.weights.data, span).transposed(), first, span.first, size, strip.spare_memory);
    loops_.exponentiate(strip.weights, factors);
    if (!std::all_of(factors, factors + count, [](T factor) { return factor > 0; }))
      forget_idle_queries(strip, factors);
    fetch_if_small<T>(head.query_adjoint);
    compare({strip.score_adjoints, span.count(), padded}, values_.row_range(span.first, span.count()),
            strip.out_adjoint, 1, room);
    fetch_if_small<T>(head.value_adjoint);
    loops_.differentiate(strip.weights, factors, strip.score_adjoints, scale, strip.bias_adjoints);
    fetch_if_small<T>(head.key_adjoint);
    if (head.query_adjoint.data) finish_queries(strip, room);
  }

  /// A query that sees no key, and so has a factor of 0, must give nothing even if it or its row of G is NaN. Nor must
  /// one with a factor of NaN whose result was not used.
  void forget_idle_queries(Strip& strip, T* factors) const {
    strip.queries = copy_of(head_->queries.row_range(strip.first, strip.count()), strip.query_memory);
    strip.out_adjoint = copy_of(head_->out_adjoint.row_range(strip.first, strip.count()), strip.out_memory);
    for (std::int64_t i = 0; i < strip.count(); ++i) {
      const T* const adjoint = row_of(strip.out_adjoint, i);
      const bool is_used = std::any_of(adjoint, adjoint + strip.out_adjoint.columns.count, [](T x) { return x != 0; });
      if (factors[i] > 0 || (factors[i] != 0 && is_used)) continue;
      factors[i] = 0;
      clear(dense_matrix(strip.weights.data + i, strip.weights.rows, 1, strip.weights.count));
      clear(strip.queries.row_range(i, 1));
      clear(strip.out_adjoint.row_range(i, 1));
    }
  }

  void finish_queries(Strip& strip, T* room) const {
    const AdjointMatrix adjoint{head_->query_adjoint.row_range(strip.first, strip.count()), head_->query_adjoint.adds};
    const Matrix sums = place_for(adjoint, true, strip.spare_memory);
    const auto sum_over_keys = [&](const auto& factor_for) {
      for_each_block(strip.span, [&](const KeySpan& block) {
        const Matrix by_key = strip.rows(strip.score_adjoints, block);
        const Columns<T> by_query{room, strip.count(), whole_vectors(block.count())};
        loops_.turn(by_query, static_cast<const T*>(by_key.data), block.count(), by_key.rows.stride, 1);
        multiply_in_place(products_, sums, dense_matrix(room, strip.count(), block.count(), by_query.count),
                          factor_for(keys_.row_range(block.first, block.count())), block.first > strip.span.first);
      });
    };
    if (strip.span.count() == 0) clear(sums);
    sum_over_keys([](const Matrix& keys) { return keys; });
    // Even a weight of 0 passes a NaN or an infinity in a key on to every query, so the first one shows it. Where such
    // a key is seen, dS is NaN already.
    if (!all_finite(row_of(sums, 0), sums.columns.count, 1)) {
      Scratch<T> memory;
      sum_over_keys([&](const Matrix& keys) {
        const Matrix finite = copy_of(keys, memory);
        std::replace_if(
            memory.data(), row_of(finite, finite.rows.count), [](T entry) { return !std::isfinite(entry); }, T{0});
        return finite;
      });
    }
    finish(adjoint, sums);
  }

  void add_to_values(const Strip& strip, const KeySpan& block) const {
    if (!value_sums_.data) return;
    multiply_in_place(products_, value_sums_.row_range(block.first, block.count()),
                      strip.rows(strip.weights.data, block), strip.out_adjoint, !is_one_strip_);
  }

  /// And to the bias.
  void add_to_keys(const Strip& strip, const KeySpan& block) const {
    if (key_sums_.data) {
      multiply_in_place(products_, key_sums_.row_range(block.first, block.count()),
                        strip.rows(strip.score_adjoints, block), strip.queries, !is_one_strip_);
    }
    if (!strip.bias_adjoints) return;
    add(head_->bias_adjoint.row_range(strip.first, strip.count()).column_range(block.first, block.count()),
        strip.rows(strip.bias_adjoints, block).transposed());
  }

  /// The threads share the strips of a wave, and then its keys.
  void run_in_waves(int threads) {
    const std::int64_t queries = head_->queries.rows.count;
    // Short strips would not be worth a meeting of the threads each.
    const std::int64_t seen = std::min(keys_.rows.count, head_->options.window) + 1;
    const std::int64_t most = threads * std::clamp<std::int64_t>(2048 / seen, 1, 8);
    if (static_cast<std::int64_t>(strips_.size()) < most) strips_.resize(static_cast<std::size_t>(most));
    Strip* const strips = strips_.data();
    for (std::int64_t first = 0; first < queries; first += most * strip_queries_) {
      const std::int64_t rows = std::min(most * strip_queries_, queries - first);
      const std::int64_t count = divide_up(rows, strip_queries_);
      parallel_for(threads, count, [&](std::int64_t i) { start(strips[i], first + i * strip_queries_); });
      const KeySpan all = head_->options.visible(first, rows);
      const std::int64_t first_block = all.first / block_size;
      parallel_for(threads, 2 * (divide_up(all.end, block_size) - first_block), [&](std::int64_t task) {
        const std::int64_t key = (first_block + task / 2) * block_size;
        for (const Strip* strip = strips; strip < strips + count; ++strip) {
          const KeySpan block{std::max(key, strip->span.first), std::min(key + block_size, strip->span.end)};
          if (block.count() <= 0) continue;
          if (task % 2 == 0)
            add_to_values(*strip, block);
          else
            add_to_keys(*strip, block);
        }
      });
    }
  }

  const ProductLoops<T>& products_ = product_loops<T>();
  const AttentionLoops<T>& loops_ = attention_loops<T>();
  std::int64_t strip_queries_ = strip_queries();
  std::vector<Strip> strips_ = std::vector<Strip>(1);
  const HeadMatrices* head_ = nullptr;
  /// Whether one strip writes the whole of dK and dV.
  bool is_one_strip_ = false;
  Matrix keys_{};
  Matrix values_{};
  Matrix key_sums_{};
  Matrix value_sums_{};
  Scratch<T> key_memory_;
  Scratch<T> value_memory_;
  Scratch<T> key_sum_memory_;
  Scratch<T> value_sum_memory_;
};

}  // namespace axial::detail::kernels::cpu
