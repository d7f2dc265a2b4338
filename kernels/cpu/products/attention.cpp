// Attention, a strip of queries at a time: only that strip's scores exist, so memory grows linearly with the length.
#include "simd/attention.hpp"
#include "attention_scores.hpp"
#include "gemm.hpp"
#include "move.hpp"
#include "simd/normalize.hpp"

namespace axial::detail::kernels::cpu {
namespace {

// The first five are also the operands of the query rows.
enum Slot { out_slot, query_slot, bias_slot, mask_slot, position_slot, key_slot, value_slot };

// Up to this many queries would leave most lanes of a vector empty.
constexpr std::int64_t few_queries = 8;
// The keys whose weighted values are summed at a time. Rows of a power of two would collide in the cache.
constexpr std::int64_t block_keys = 240;

/// The strips of each head that one task takes: `first`, `first + step` and so on.
struct Share {
  std::int64_t first;
  std::int64_t step;
};

/// Whether a row of scores for each query wastes fewer lanes than a column does.
bool is_better_by_rows(std::int64_t queries, std::int64_t keys, std::int64_t depth) {
  if (queries <= few_queries) return keys > 64 || depth > 4 * queries;
  return queries < strip_queries() && keys > 4 * queries && depth >= 16;
}

/// The queries that share one set of keys and values.
template <class T>
class Head {
 public:
  Head(const Attention& call, Axes outer, const CausalPositions& positions, std::int64_t next_head)
      : call_(call),
        next_head_(next_head),
        rows_(call.domain, call.query_axes & ~outer,
              {call.out.strides, call.queries.strides, call.bias.strides, call.mask.strides, positions.strides}),
        columns_(call.domain, call.value_axes & ~outer, {call.out.strides, call.values.strides}) {}

  void attend(const Cursor& cursor, const Share& share) {
    const Domain& domain = call_.domain;
    at_ = cursor.offsets.data();
    rows_.update(cursor.point);
    columns_.update(cursor.point);
    if (rows_.count() <= share.first * strip_queries() || columns_.count() == 0) return;
    const std::int64_t length = length_at(domain, call_.key_axis, cursor.point);
    const std::int64_t positions = call_.causal_axis < 0 ? 1 : length_at(domain, call_.causal_axis, cursor.point);
    const std::int64_t first_end = length - positions + 1;
    const std::int64_t skipped = first_end > call_.window ? first_end - call_.window : 0;
    const std::int64_t key_count = length - skipped;
    const std::int64_t depth = length_at(domain, call_.depth_axis, cursor.point);
    const auto along = [](const Operand& operand, int axis, std::int64_t count) {
      return Offsets{count, operand.strides[axis]};
    };
    out_ = matrix(call_.out, out_slot, rows_[out_slot], columns_[0]);
    queries_ = matrix(call_.queries, query_slot, rows_[query_slot], along(call_.queries, call_.depth_axis, depth));
    keys_ = matrix(call_.keys, key_slot, along(call_.keys, call_.depth_axis, depth),
                   along(call_.keys, call_.key_axis, length))
                .column_range(skipped, key_count);
    values_ = matrix(call_.values, value_slot, along(call_.values, call_.key_axis, length), columns_[1])
                  .row_range(skipped, key_count);
    scale_ = static_cast<T>(scale_for(call_, depth));
    const auto like_scores = [&](const Operand& operand, Slot slot) {
      return matrix(operand, slot, rows_[slot], along(operand, call_.key_axis, length))
          .column_range(skipped, key_count);
    };
    if (call_.bias.data) options_.bias = like_scores(call_.bias, bias_slot);
    if (call_.mask.data) options_.mask = like_scores(call_.mask, mask_slot);
    options_.is_causal = call_.causal_axis >= 0;
    options_.positions = rows_[position_slot];
    options_.head_start = at_[position_slot] + first_end - skipped;
    options_.window = call_.window;

    if (suits_in_place()) return attend_in_place();
    if (is_better_by_rows(rows_.count(), key_count, depth)) return attend_by_rows();
    prepare_for_columns();
    for (std::int64_t first = share.first * strip_queries(); first < rows_.count();
         first += share.step * strip_queries())
      attend_by_columns(first, std::min(strip_queries(), rows_.count() - first));
  }

 private:
  Matrix matrix(const Operand& operand, Slot slot, const Offsets& rows, const Offsets& columns) const {
    return {address(operand, at_[slot]), operand.type, rows, columns};
  }

  /// Copies the queries from `first` on to `scaled`, which lies within `size` elements, and scales them.
  void scale_queries(const Matrix& scaled, std::int64_t first, std::int64_t size) const {
    move_matrix(scaled, queries_.row_range(first, scaled.rows.count));
    T* const queries = static_cast<T*>(scaled.data);
    const T scale = scale_;
#pragma omp simd
    for (std::int64_t i = 0; i < size; ++i) queries[i] *= scale;
  }

  /// What is read after the `matrix` lies `distance` elements from `then`.
  static PairRows pair_rows(const Matrix& matrix, const Matrix& then, std::int64_t distance) {
    const std::uintptr_t next =
        reinterpret_cast<std::uintptr_t>(then.data) + static_cast<std::uintptr_t>(distance * size_of(then.type));
    return {matrix.data, matrix.rows.count, matrix.rows.stride, matrix.columns.count, next};
  }

  /// The loops that read these rows of keys and of values, if there are any.
  static const PairLoops<T>* loops_for(const Matrix& keys, const Matrix& values) {
    const auto suits = [](const Matrix& matrix) {
      return matrix.columns.is_adjacent() && matrix.columns.count % product_loops<T>().lanes == 0;
    };
    return suits(keys) && suits(values) ? attention_loops<T>().reading(keys.type) : nullptr;
  }

  /// Each query has a row of scores. Few of them read the keys and values where they lie.
  void attend_by_rows() {
    const std::int64_t count = rows_.count();
    const std::int64_t depth = queries_.columns.count;
    const std::int64_t width = values_.columns.count;
    const KeySpan span = options_.visible(0, count);
    const std::int64_t seen = span.count();
    T* const queries = memory_.reserve(count * (depth + width + seen));
    T* const scores = queries + count * (depth + width);
    const Matrix scaled = dense_matrix(queries, count, depth, depth);
    const Matrix results = dense_matrix(queries + count * depth, count, width, width);
    const Matrix weights = dense_matrix(scores, count, seen, seen);
    const Matrix keys = keys_.column_range(span.first, seen);
    const Matrix values = values_.row_range(span.first, seen);
    // A single query shares its keys with none, and the general product serves it best.
    const PairLoops<T>* const loops =
        1 < count && count <= few_queries ? loops_for(keys.transposed(), values) : nullptr;

    scale_queries(scaled, 0, count * depth);
    if (loops)
      loops->score(scores, queries, count, pair_rows(keys.transposed(), values, 0));
    else
      multiply<T>(weights, scaled, keys);
    options_.apply(weights, 0, span.first, count * seen, bias_memory_);
    for (std::int64_t i = 0; i < count; ++i) {
      Line<T> line{};
      line.kind = Normalization::softmax;
      line.in = line.out = scores + i * seen;
      line.count = seen;
      normalize_loops<T>().normalize(line);
    }
    if (loops)
      loops->combine(queries + count * depth, scores, count, pair_rows(values, keys, next_head_));
    else
      multiply<T>(results, weights, values);
    if (!all_finite(static_cast<const T*>(results.data), count * width, 1)) {
      for (std::int64_t i = 0; i < count; ++i) mend(results.row_range(i, 1), weights.row_range(i, 1), span.first, 1);
    }
    move_matrix(out_, results);
  }

  /// The values from the key `first` to the end of its block, or to `end`, with a contiguous row for each entry.
  Matrix value_block(std::int64_t first, std::int64_t end) const {
    const std::int64_t width = values_.columns.count;
    const std::int64_t pitch = std::min(block_keys, values_.rows.count);
    const std::int64_t before = first % block_keys;
    return dense_matrix(head_memory_.data() + (first - before) * width + before, width,
                        std::min(block_keys - before, end - first), pitch);
  }

  /// Fills the blocks of values, and gives `key_rows_` contiguous rows of `T`.
  void prepare_for_columns() {
    const std::int64_t key_count = keys_.columns.count;
    const std::int64_t depth = keys_.rows.count;
    key_rows_ = keys_.transposed();
    // Many keys that lie far apart would crowd a few sets of the cache, and are not fetched ahead.
    const bool is_crowded = key_rows_.rows.stride != depth && key_count > 64;
    const bool copies_keys = keys_.type != type_of<T> || !key_rows_.columns.is_adjacent() || is_crowded;
    const std::int64_t values =
        (key_count <= block_keys ? key_count : round_up(key_count, block_keys)) * values_.columns.count;
    T* const memory = head_memory_.reserve(values + (copies_keys ? key_count * depth : 0));
    for (std::int64_t key = 0; key < key_count; key += block_keys) {
      const Matrix block = value_block(key, key_count).transposed();
      move_matrix(block, values_.row_range(key, block.rows.count));
    }
    if (!copies_keys) return;
    key_rows_ = dense_matrix(memory + values, key_count, depth, depth);
    move_matrix(key_rows_, keys_.transposed());
  }

  /// `c = a * b`, perhaps plus `c`. The rows of `b` lie like those of `c`.
  static void multiply_columns(const Columns<T>& c, const Matrix& a, T* b, bool accumulate) {
    multiply_in_place(product_loops<T>(), dense_matrix(c.data, c.rows, c.count, c.count), a,
                      dense_matrix(b, a.columns.count, c.count, c.count), accumulate);
  }

  /// Whether the head is so small that copying its operands would take as long as its products.
  bool suits_in_place() const {
    const ProductLoops<T>& loops = product_loops<T>();
    return 1 < rows_.count() && rows_.count() <= strip_queries() && 0 < keys_.columns.count &&
           keys_.columns.count <= 64 && has_whole_vectors(loops, queries_) &&
           has_whole_vectors(loops, keys_.transposed()) && has_whole_vectors(loops, values_) &&
           has_whole_vectors(loops, out_);
  }

  /// Each query has a column of scores, and then a row of weights. So keys, values and results stay where they lie.
  void attend_in_place() {
    const ProductLoops<T>& products = product_loops<T>();
    const AttentionLoops<T>& loops = attention_loops<T>();
    const std::int64_t count = rows_.count();
    const std::int64_t depth = queries_.columns.count;
    const std::int64_t seen = keys_.columns.count;
    const std::int64_t padded = round_up(count, products.lanes);
    const std::int64_t pitch = round_up(seen, products.lanes);
    T* const factors = memory_.reserve((2 + depth + seen + pitch) * padded);
    const Columns<T> queries{factors + 2 * padded, depth, padded};
    const Columns<T> scores{queries.data + depth * padded, seen, padded};
    const Matrix weights = dense_matrix(scores.data + seen * padded, count, seen, pitch);

    fetch_if_small<T>(keys_.transposed());
    loops.turn(queries, static_cast<const T*>(queries_.data), count, queries_.rows.stride, scale_);
    fetch_if_small<T>(values_);
    multiply_columns(scores, keys_.transposed(), queries.data, false);
    options_.apply(dense_matrix(scores.data, seen, count, padded).transposed(), 0, 0, seen * padded, bias_memory_);
    fetch_if_small<T>(out_);
    loops.exponentiate(scores, factors);
    loops.scale(scores, factors);
    loops.turn({static_cast<T*>(weights.data), count, pitch}, scores.data, seen, padded, 1);
    multiply_in_place(products, out_, weights, values_, false);
    // A NaN or an infinity in a value reaches every query, so the first one shows it.
    if (all_finite(static_cast<const T*>(out_.data), out_.columns.count, 1)) return;
    for (std::int64_t i = 0; i < count; ++i) mend(out_.row_range(i, 1), weights.row_range(i, 1), 0, 1);
  }

  /// Each of `count` queries has a column of scores. So no step works across the lanes of a vector, and neither few
  /// keys nor a small depth leave lanes empty.
  void attend_by_columns(std::int64_t first, std::int64_t count) {
    const std::int64_t depth = queries_.columns.count;
    const std::int64_t width = values_.columns.count;
    const KeySpan span = options_.visible(first, count);
    const std::int64_t seen = span.count();
    const std::int64_t padded = round_up(count, product_loops<T>().lanes);
    T* const factors = memory_.reserve((2 + depth + seen + width) * padded);
    const Columns<T> queries{factors + 2 * padded, depth, padded};
    const Columns<T> scores{queries.data + depth * padded, seen, padded};
    const Columns<T> results{scores.data + seen * padded, width, padded};
    const auto by_query = [&](const Columns<T>& columns) {
      return dense_matrix(columns.data, columns.rows, count, padded).transposed();
    };

    if (count < padded) std::fill_n(queries.data, depth * padded, T{0});
    scale_queries(by_query(queries), first, depth * padded);
    multiply_columns(scores, key_rows_.row_range(span.first, seen), queries.data, false);
    options_.apply(by_query(scores), first, span.first, seen * padded, bias_memory_);
    attention_loops<T>().exponentiate(scores, factors);
    for (std::int64_t key = span.first; key == span.first || key < span.end; key = round_up(key + 1, block_keys))
      multiply_columns(results, value_block(key, span.end), scores.data + (key - span.first) * padded,
                       key > span.first);
    if (!attention_loops<T>().scale(results, factors)) {
      for (std::int64_t i = 0; i < count; ++i)
        mend(by_query(results).row_range(i, 1), by_query(scores).row_range(i, 1), span.first, factors[i]);
    }
    move_matrix(out_.row_range(first, count), by_query(results));
  }

  /// Unless one query's `result` is finite, sums it again without the keys of weight 0: that does not cancel a NaN or
  /// an infinity in their values. The true weights, from `first_key` on, are `weights` times `factor`.
  void mend(const Matrix& result, const Matrix& weights, std::int64_t first_key, T factor) const {
    const std::int64_t width = values_.columns.count;
    if (all_finite(static_cast<const T*>(result.data), width, result.columns.stride)) return;
    const Scratch<T> memory(2 * width);
    T* const sums = memory.data() + width;
    std::fill_n(sums, width, T{0});
    for (std::int64_t key = 0; key < weights.columns.count; ++key) {
      const T weight = static_cast<const T*>(weights.data)[weights.columns[key]];
      if (weight == 0) continue;
      move_matrix(dense_matrix(memory.data(), 1, width, width), values_.row_range(first_key + key, 1));
      for (std::int64_t i = 0; i < width; ++i) sums[i] += weight * factor * memory[i];
    }
    move_matrix(result, dense_matrix(sums, 1, width, width));
  }

  const Attention& call_;
  /// From the keys of one head to those of the next, in most cases.
  std::int64_t next_head_;
  OffsetLists rows_;
  OffsetLists columns_;
  const std::int64_t* at_ = nullptr;
  Matrix out_{};
  Matrix queries_{};
  Matrix keys_{};
  Matrix values_{};
  T scale_ = 1;
  /// It counts keys from the first query's window on, where `keys_` and `values_` start.
  ScoreOptions options_{};
  /// A row for each key. If they are a copy, they follow the blocks of values in `head_memory_`.
  Matrix key_rows_{};
  Scratch<T> head_memory_;
  Scratch<T> memory_;
  Scratch<T> bias_memory_;
};

/// In the units of `threads_for`. Few queries still read all keys and values.
double cost_of_head(const Attention& call, double queries, double keys) {
  const double depth = volume(call.domain, axis_bit(call.depth_axis));
  return 1000 + product_cost(std::max<double>(queries, few_queries) * keys * (2 * depth + 32));
}

void attend_to_all(const Attention& call) {
  const Domain& domain = call.domain;
  const Axes outer = head_axes(call);
  const CausalPositions positions(call.causal_axis);
  const Nest nest(domain, outer,
                  {call.out.strides, call.queries.strides, call.bias.strides, call.mask.strides, positions.strides,
                   call.keys.strides, call.values.strides});
  const double heads = volume(domain, outer);
  const double queries = volume(domain, call.query_axes & ~outer);
  const double keys = std::min(volume(domain, axis_bit(call.key_axis)), static_cast<double>(call.window));
  // A single head with few queries leaves the threads to its products.
  const int threads = heads * std::ceil(queries / static_cast<double>(strip_queries())) < 2
                          ? 1
                          : threads_for(heads * cost_of_head(call, queries, keys));
  const auto attend = [&](const Window& window, const Share& share) {
    with_computed_float(call.out.type, [&](auto zero) {
      Head<decltype(zero)> head(call, outer, positions, nest.column_stride(key_slot));
      Cursor cursor = nest.start();
      nest.for_each_point(cursor, window, [&] { head.attend(cursor, share); });
    });
  };
  if (threads == 1) return attend({}, {0, 1});
  // Heads are shared out whole if there are enough, since each task prepares their keys and values for itself.
  const std::vector<Window> windows = nest.cut(8 * std::int64_t{threads}, out_slot);
  const auto count = static_cast<std::int64_t>(windows.size());
  const std::int64_t shares = std::min(divide_up(3 * std::int64_t{threads}, count),
                                       divide_up(static_cast<std::int64_t>(queries), strip_queries()));
  parallel_for(threads, count * shares, [&](std::int64_t task) {
    attend(windows.data()[task / shares], {task % shares, shares});
  });
}

/// Each packed sequence is a call of its own.
void attend_within_sequences(const Attention& call) {
  const PackedSequences& sequences = call.sequences;
  std::vector<std::pair<std::int64_t, std::int64_t>> starts{{0, 0}};
  const auto scores_of = [&](std::int64_t queries, std::int64_t keys) {
    return static_cast<double>(queries) * static_cast<double>(std::min(keys, call.window));
  };
  double scores = 0;
  for (std::int64_t i = 0; i < sequences.count; ++i) {
    starts.emplace_back(starts.back().first + sequences.query_lengths[i],
                        starts.back().second + sequences.key_lengths[i]);
    scores += scores_of(sequences.query_lengths[i], sequences.key_lengths[i]);
  }
  const Axes others = all_axes(call.domain) & ~(axis_bit(sequences.axis) | axis_bit(call.key_axis));
  // A sequence that is a large part of the work gets all threads to itself.
  const double largest = scores_of(sequences.longest_queries, sequences.longest_keys);
  const int threads =
      largest * 2 * thread_limit() > scores ? 1 : threads_for(4 * product_cost(scores * volume(call.domain, others)));
  parallel_for(threads, sequences.count, [&](std::int64_t i) {
    if (sequences.query_lengths[i] == 0) return;
    Attention one = call;
    one.domain.axes[sequences.axis].size = sequences.query_lengths[i];
    one.domain.axes[call.key_axis].size = sequences.key_lengths[i];
    const auto [query, key] = starts.data()[i];
    for (Operand* operand : {&one.out, &one.queries, &one.keys, &one.values, &one.bias, &one.mask}) {
      if (operand->data)
        operand->data =
            address(*operand, query * operand->strides[sequences.axis] + key * operand->strides[call.key_axis]);
    }
    attend_to_all(one);
  });
}

}  // namespace

void run(const Attention& call) {
  if (call.sequences.count > 1)
    attend_within_sequences(call);
  else
    attend_to_all(call);
}

}  // namespace axial::detail::kernels::cpu
