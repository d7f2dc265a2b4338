// Attention, a strip of queries at a time: only that strip's scores exist, so memory grows linearly with the length.
#include <axial/backend/matrix_roles.hpp>
#include <cmath>
#include <limits>

#include "gemm.hpp"
#include "move.hpp"
#include "simd/normalize.hpp"

namespace axial::detail::kernels::cpu {
namespace {

// The first five are also the operands of the query rows.
enum Slot { out_slot, query_slot, bias_slot, mask_slot, position_slot, key_slot, value_slot };

constexpr std::int64_t strip_rows = 8 * std::int64_t{tile_rows};
// Up to this many queries read the keys and values where they lie.
constexpr std::int64_t few_queries = tile_rows;

/// An operand that moves by 1 along the causal axis has a query's position as its offset.
struct Positions {
  std::int64_t strides[max_joint_rank] = {};

  explicit Positions(int axis) {
    if (axis >= 0) strides[axis] = 1;
  }
};

/// The queries that share one set of keys and values.
template <class T>
class Head {
 public:
  Head(const Attention& call, Axes outer, const Positions& positions)
      : call_(call),
        rows_(call.domain, call.query_axes & ~outer,
              {call.out.strides, call.queries.strides, call.bias.strides, call.mask.strides, positions.strides}),
        columns_(call.domain, call.value_axes & ~outer, {call.out.strides, call.values.strides}) {}

  void attend(const Cursor& cursor) {
    const Domain& domain = call_.domain;
    at_ = cursor.offsets.data();
    rows_.update(cursor.point);
    columns_.update(cursor.point);
    if (rows_.count() == 0 || columns_.count() == 0) return;
    const std::int64_t key_count = length_at(domain, call_.key_axis, cursor.point);
    const std::int64_t depth = length_at(domain, call_.depth_axis, cursor.point);
    const auto along = [](const Operand& operand, int axis, std::int64_t count) {
      return Offsets{count, operand.strides[axis]};
    };
    out_ = matrix(call_.out, out_slot, rows_[out_slot], columns_[0]);
    queries_ = matrix(call_.queries, query_slot, rows_[query_slot], along(call_.queries, call_.depth_axis, depth));
    keys_ = matrix(call_.keys, key_slot, along(call_.keys, call_.depth_axis, depth),
                   along(call_.keys, call_.key_axis, key_count));
    values_ = matrix(call_.values, value_slot, along(call_.values, call_.key_axis, key_count), columns_[1]);
    scale_ = static_cast<T>(call_.has_scale ? call_.scale : 1 / std::sqrt(static_cast<double>(depth)));
    if (call_.causal_axis >= 0) head_start_ = key_count - length_at(domain, call_.causal_axis, cursor.point) + 1;

    packed_ = rows_.count() > few_queries;
    if (packed_) {
      packed_keys_.pack(keys_);
      packed_values_.pack(values_);
    }
    const std::int64_t strips = divide_up(rows_.count(), strip_rows);
    const double cost =
        product_cost(static_cast<double>(rows_.count() * key_count) * static_cast<double>(2 * depth + 32));
    const int threads = strips > 1 ? threads_for(cost) : 1;
    parallel_for(threads, strips, [&](std::int64_t strip) {
      Scratch<T> own;
      attend_strip(strip * strip_rows, std::min(strip_rows, rows_.count() - strip * strip_rows),
                   threads > 1 ? own : memory_);
    });
  }

 private:
  Matrix matrix(const Operand& operand, Slot slot, const Offsets& rows, const Offsets& columns) const {
    return {address(operand, at_[slot]), operand.type, rows, columns};
  }

  std::int64_t offset(Slot slot, std::int64_t row) const { return at_[slot] + rows_[slot][row]; }

  /// How many keys the query in `row` may see.
  std::int64_t visible(std::int64_t row) const {
    if (call_.causal_axis < 0) return keys_.columns.count;
    return std::max<std::int64_t>(offset(position_slot, row) + head_start_, 0);
  }

  void attend_strip(std::int64_t first, std::int64_t count, Scratch<T>& memory) const {
    const std::int64_t lanes = product_loops<T>().lanes;
    const std::int64_t depth = queries_.columns.count;
    const std::int64_t width = values_.columns.count;
    std::int64_t seen = 0;
    for (std::int64_t i = 0; i < count; ++i) seen = std::max(seen, visible(first + i));
    // Whole vectors spare the product and the softmax their slow edges. The packed keys end in zeros.
    const std::int64_t padded = round_up(seen, lanes);
    T* const scores = memory.reserve((count + 1) * padded + count * (depth + width));
    T* const spare = scores + count * padded;
    T* const queries = spare + padded;
    T* const results = queries + count * depth;

    const Matrix scaled = dense_matrix(queries, count, depth, depth);
    move_matrix(scaled, queries_.row_range(first, count));
    const T scale = scale_;
#pragma omp simd
    for (std::int64_t i = 0; i < count * depth; ++i) queries[i] *= scale;

    const Matrix weights = dense_matrix(scores, count, seen, padded);
    if (packed_)
      multiply<T>(dense_matrix(scores, count, padded, padded), scaled, packed_keys_);
    else
      multiply<T>(weights, scaled, keys_.column_range(0, seen));
    for (std::int64_t i = 0; i < count; ++i) weigh(first + i, scores + i * padded, padded, spare);

    const Matrix result = dense_matrix(results, count, width, width);
    if (packed_)
      multiply<T>(result, weights, packed_values_);
    else
      multiply<T>(result, weights, values_.row_range(0, seen));
    for (std::int64_t i = 0; i < count; ++i) {
      T* row = results + i * width;
      if (std::any_of(row, row + width, [](T value) { return std::isnan(value); }))
        redo(row, scores + i * padded, visible(first + i));
    }
    move_matrix(out_.row_range(first, count), result);
  }

  /// The mask along the keys for the query in `row`, or null.
  const bool* mask_of(std::int64_t row) const {
    return call_.mask.data ? static_cast<const bool*>(call_.mask.data) + offset(mask_slot, row) : nullptr;
  }

  /// Turns the `padded` scores of one query into weights.
  void weigh(std::int64_t row, T* scores, std::int64_t padded, T* spare) const {
    constexpr T hidden = -std::numeric_limits<T>::infinity();
    const std::int64_t count = visible(row);
    if (call_.bias.data) {
      move_run(spare, type_of<T>, 1, address(call_.bias, offset(bias_slot, row)), call_.bias.type,
               call_.bias.strides[call_.key_axis], count);
#pragma omp simd
      for (std::int64_t j = 0; j < count; ++j) scores[j] = spare[j] == hidden ? hidden : scores[j] + spare[j];
    }
    if (const bool* mask = mask_of(row)) {
      const std::int64_t stride = call_.mask.strides[call_.key_axis];
      for (std::int64_t j = 0; j < count; ++j) scores[j] = mask[j * stride] ? scores[j] : hidden;
    }
    std::fill(scores + count, scores + padded, hidden);
    Line<T> line{};
    line.kind = Normalization::softmax;
    line.out = scores;
    line.in = scores;
    line.count = padded;
    normalize_loops<T>().normalize(line);
  }

  /// Sums one result again without the keys of weight 0, which does not cancel a NaN or infinity in their values.
  void redo(T* result, const T* weights, std::int64_t key_count) const {
    const std::int64_t width = values_.columns.count;
    const Scratch<T> value(width);
    std::fill_n(result, width, T{0});
    for (std::int64_t key = 0; key < key_count; ++key) {
      if (weights[key] == 0) continue;
      move_matrix(dense_matrix(value.data(), 1, width, width), values_.row_range(key, 1));
      for (std::int64_t i = 0; i < width; ++i) result[i] += weights[key] * value[i];
    }
  }

  const Attention& call_;
  OffsetLists rows_;
  OffsetLists columns_;
  const std::int64_t* at_ = nullptr;
  Matrix out_{};
  Matrix queries_{};
  Matrix keys_{};
  Matrix values_{};
  T scale_ = 1;
  /// How many keys the first query sees: the last query sees them all.
  std::int64_t head_start_ = 0;
  bool packed_ = false;
  Panels<T> packed_keys_;
  Panels<T> packed_values_;
  Scratch<T> memory_;
};

void attend_to_all(const Attention& call) {
  const Domain& domain = call.domain;
  const Axes summed = axis_bit(call.key_axis) | axis_bit(call.depth_axis);
  const Axes causal = call.causal_axis < 0 ? 0 : axis_bit(call.causal_axis);
  const Axes outer =
      attention_roles(all_axes(domain), call.query_axes, call.value_axes, summed, causal, ParentsIn{domain}).outer;
  const Positions positions(call.causal_axis);
  const Nest nest(domain, outer,
                  {call.out.strides, call.queries.strides, call.bias.strides, call.mask.strides, positions.strides,
                   call.keys.strides, call.values.strides});
  const bool many = volume(domain, outer) >= 2 * thread_limit();
  const double cost =
      many ? 4 * product_cost(volume(domain, all_axes(domain) & ~(call.value_axes & ~axis_bit(call.depth_axis)))) : 0;
  with_computed_float(call.out.type, [&](auto zero) {
    parallel(nest, cost, out_slot, [&](const Window& window) {
      Head<decltype(zero)> head(call, outer, positions);
      Cursor cursor = nest.start();
      nest.for_each_point(cursor, window, [&] { head.attend(cursor); });
    });
  });
}

/// Each packed sequence is a call of its own.
void attend_within_sequences(const Attention& call) {
  const PackedSequences& sequences = call.sequences;
  std::vector<std::pair<std::int64_t, std::int64_t>> starts{{0, 0}};
  double scores = 0;
  for (std::int64_t i = 0; i < sequences.count; ++i) {
    starts.emplace_back(starts.back().first + sequences.query_lengths[i],
                        starts.back().second + sequences.key_lengths[i]);
    scores += static_cast<double>(sequences.query_lengths[i]) * static_cast<double>(sequences.key_lengths[i]);
  }
  const Axes others = all_axes(call.domain) & ~(axis_bit(sequences.axis) | axis_bit(call.key_axis));
  // A sequence that is a large part of the work gets all threads to itself.
  const double largest = static_cast<double>(sequences.longest_queries) * static_cast<double>(sequences.longest_keys);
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
