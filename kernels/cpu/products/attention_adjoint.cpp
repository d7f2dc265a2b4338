// Finds the heads of an attention's adjoint, and shares them among the threads.
#include <axial/backend/host/adjoints.hpp>

#include "attention_adjoint_head.hpp"
#include "gemm.hpp"

namespace axial::detail::kernels::cpu {
namespace {

/// The operands that a walk over heads follows. The first seven are also those of the rows of queries.
enum Followed {
  of_queries,
  of_out_adjoint,
  of_query_adjoint,
  of_bias,
  of_bias_adjoint,
  of_mask,
  of_positions,
  of_keys,
  of_values,
  of_key_adjoint,
  of_value_adjoint,
  followed_count
};

/// A head that costs less is not worth sharing among threads, which meet twice for every few strips.
constexpr double least_shared_cost = 2e6;

/// The heads of a call, in *groups*. Heads that add to the same element of an adjoint are in one group, and are taken
/// in order.
class HeadGroups {
 public:
  explicit HeadGroups(const AttentionAdjoint& given)
      : call(with_sequences_as_lengths(given)),
        outer(head_axes(given)),
        positions(given.causal_axis),
        strides{call.queries.strides,      call.out_adjoint.strides, call.query_adjoint.strides, call.bias.strides,
                call.bias_adjoint.strides, call.mask.strides,        positions.strides,          call.keys.strides,
                call.values.strides,       call.key_adjoint.strides, call.value_adjoint.strides},
        within_(axes_within_groups()),
        groups_(call.domain, outer & ~within_, strides, followed_count),
        members_(call.domain, within_, strides, followed_count) {
    const PackedSequences& sequences = call.sequences;
    for (std::int64_t i = 0; i + 1 < sequences.count; ++i) {
      starts_.emplace_back(starts_.back().first + sequences.query_lengths[i],
                           starts_.back().second + sequences.key_lengths[i]);
    }
  }

  std::int64_t sequence_count() const { return static_cast<std::int64_t>(starts_.size()); }
  std::vector<Window> cut(std::int64_t count) const { return groups_.cut(count, -1); }

  /// Calls `visit(cursor)` for each group in the `window` of the packed sequences from `first` up to `end`.
  template <class Visit>
  void for_each_group(std::int64_t first, std::int64_t end, const Window& window, const Visit& visit) const {
    Cursor cursor = groups_.start();
    for (std::int64_t sequence = first; sequence < end; ++sequence) {
      const auto [query, key] = starts_.data()[sequence];
      for (int i = 0; sequence > 0 && i < followed_count; ++i) {
        cursor.offsets.data()[i] =
            i == of_positions ? 0 : query * strides[i][call.sequences.axis] + key * strides[i][call.key_axis];
      }
      cursor.point[call.key_axis] = sequence;
      groups_.for_each_point(cursor, window, [&] { visit(cursor); });
    }
  }

  /// Calls `visit()` with the `cursor` of a group at each of its heads.
  template <class Visit>
  void for_each_head(Cursor& cursor, const Visit& visit) const {
    if (within_ == 0) return visit();
    members_.for_each_point(cursor, {}, visit);
  }

  /// About, in the units of `threads_for`.
  double cost_of_head(const Point& point) const {
    const Axes rows = call.query_axes & ~outer;
    double queries = 1;
    for (int axis = 0; axis < call.domain.rank; ++axis) {
      if ((rows & axis_bit(axis)) == 0) continue;
      const bool varies = (parents_of(call.domain, axis_bit(axis)) & rows) != 0;
      queries *= static_cast<double>(varies ? call.domain.axes[axis].size : length_at(call.domain, axis, point));
    }
    const auto keys = static_cast<double>(std::min(length_at(call.domain, call.key_axis, point), call.window));
    const auto depth = static_cast<double>(call.domain.axes[call.depth_axis].size);
    return 2000 + 4 * (queries + keys) * depth + product_cost(queries * keys * (5 * depth + 64));
  }

  /// That of its heads which cost `least` or more.
  double cost_of_group(Cursor& cursor, double least = 0) const {
    double cost = 0;
    for_each_head(cursor, [&] {
      const double own = cost_of_head(cursor.point);
      cost += own < least ? 0 : own;
    });
    return cost;
  }

  // The head axes that each adjoint lacks, and so is summed over.
  Axes summed_for_queries() const { return outer & call.value_axes; }
  Axes summed_for_keys() const { return outer & (call.query_axes | call.value_axes); }
  Axes summed_for_values() const { return outer & call.query_axes; }

  const AttentionAdjoint call;
  const Axes outer;
  const CausalPositions positions;
  const std::int64_t* const strides[followed_count];

 private:
  /// No loop runs along the key axis. So a cursor's position on it is free to number the packed sequences, whose
  /// lengths are then those of ragged axes.
  static AttentionAdjoint with_sequences_as_lengths(const AttentionAdjoint& given) {
    AttentionAdjoint changed = given;
    const PackedSequences& sequences = given.sequences;
    if (sequences.count > 1) {
      changed.domain.axes[sequences.axis] = {sequences.longest_queries, sequences.query_lengths, &given.key_axis, 1};
      changed.domain.axes[given.key_axis] = {sequences.longest_keys, sequences.key_lengths, &given.key_axis, 1};
    }
    // A bias that is the same for all keys does not change a softmax.
    if (given.bias_adjoint.strides[given.key_axis] == 0) changed.bias_adjoint.data = nullptr;
    return changed;
  }

  Axes axes_within_groups() const {
    Axes axes = summed_for_keys();
    // Parents have to be outside their children. Each round finds one more generation.
    for (int round = 0; round < call.domain.rank; ++round) {
      for (int axis = 0; axis < call.domain.rank; ++axis) {
        const bool bias_lacks_it = call.bias_adjoint.data && call.bias_adjoint.strides[axis] == 0;
        if (bias_lacks_it || (parents_of(call.domain, axis_bit(axis)) & axes) != 0) axes |= outer & axis_bit(axis);
      }
      if (axes == 0) break;
    }
    return axes;
  }

  Axes within_;
  Nest groups_;
  Nest members_;
  /// The first query and key of each packed sequence.
  std::vector<std::pair<std::int64_t, std::int64_t>> starts_{{0, 0}};
};

/// What one thread works with.
template <class T>
class GroupAdjoint {
 public:
  explicit GroupAdjoint(const HeadGroups& groups)
      : groups_(groups),
        rows_(groups.call.domain, groups.call.query_axes & ~groups.outer,
              {groups.strides[of_queries], groups.strides[of_out_adjoint], groups.strides[of_query_adjoint],
               groups.strides[of_bias], groups.strides[of_bias_adjoint], groups.strides[of_mask],
               groups.strides[of_positions]}),
        columns_(groups.call.domain, groups.call.value_axes & ~groups.outer,
                 {groups.strides[of_values], groups.strides[of_out_adjoint], groups.strides[of_value_adjoint]}) {}

  void run(Cursor& cursor, bool shares_heads) {
    groups_.for_each_head(cursor, [&] {
      const bool is_shared = shares_heads && groups_.cost_of_head(cursor.point) >= least_shared_cost;
      head_.run(matrices_at(cursor), is_shared ? threads_for(groups_.cost_of_head(cursor.point) / 8) : 1);
    });
  }

 private:
  HeadMatrices matrices_at(const Cursor& cursor) {
    const AttentionAdjoint& call = groups_.call;
    rows_.update(cursor.point);
    columns_.update(cursor.point);
    const std::int64_t keys = length_at(call.domain, call.key_axis, cursor.point);
    const std::int64_t depth = length_at(call.domain, call.depth_axis, cursor.point);
    const std::int64_t positions = call.causal_axis < 0 ? 1 : length_at(call.domain, call.causal_axis, cursor.point);
    const std::int64_t* const at = cursor.offsets.data();
    const auto matrix = [&](const Operand& operand, Followed slot, const Offsets& rows, const Offsets& columns) {
      const std::int64_t bytes = at[slot] * static_cast<std::int64_t>(slot == of_mask ? sizeof(bool) : sizeof(T));
      return Matrix{operand.data ? static_cast<std::byte*>(operand.data) + bytes : nullptr, operand.type, rows,
                    columns};
    };
    const auto by_key = [&](const Operand& operand) { return Offsets{keys, operand.strides[call.key_axis]}; };
    const auto by_depth = [&](const Operand& operand) { return Offsets{depth, operand.strides[call.depth_axis]}; };
    const auto like_queries = [&](const Operand& operand, Followed slot) {
      return matrix(operand, slot, rows_[slot], by_depth(operand));
    };
    const auto like_keys = [&](const Operand& operand, Followed slot) {
      return matrix(operand, slot, by_key(operand), by_depth(operand));
    };
    const auto like_scores = [&](const Operand& operand, Followed slot) {
      return matrix(operand, slot, rows_[slot], by_key(operand));
    };

    HeadMatrices head;
    head.queries = like_queries(call.queries, of_queries);
    head.keys = like_keys(call.keys, of_keys);
    head.values = matrix(call.values, of_values, by_key(call.values), columns_[0]);
    head.out_adjoint = matrix(call.out_adjoint, of_out_adjoint, rows_[of_out_adjoint], columns_[1]);
    head.query_adjoint = {like_queries(call.query_adjoint, of_query_adjoint), groups_.summed_for_queries() != 0};
    head.key_adjoint = {like_keys(call.key_adjoint, of_key_adjoint), groups_.summed_for_keys() != 0};
    head.value_adjoint = {matrix(call.value_adjoint, of_value_adjoint, by_key(call.value_adjoint), columns_[2]),
                          groups_.summed_for_values() != 0};
    head.bias_adjoint = like_scores(call.bias_adjoint, of_bias_adjoint);
    head.options.bias = like_scores(call.bias, of_bias);
    head.options.mask = like_scores(call.mask, of_mask);
    head.options.is_causal = call.causal_axis >= 0;
    head.options.positions = rows_[of_positions];
    head.options.head_start = at[of_positions] + keys - positions + 1;
    head.options.window = call.window;
    head.scale = scale_for(call, depth);
    return head;
  }

  const HeadGroups& groups_;
  OffsetLists rows_;
  OffsetLists columns_;
  HeadAdjoint<T> head_;
};

/// Writes zeros to an `adjoint` that has the `axes` of the domain.
void clear_adjoint(const Domain& domain, const Operand& adjoint, Axes axes) {
  if (!adjoint.data) return;
  double zero = 0;
  Copy copy{domain, adjoint, {&zero, adjoint.type, {}}};
  for (int axis = 0; axis < domain.rank; ++axis) {
    Extent& extent = copy.domain.axes[axis];
    if ((axes & axis_bit(axis)) == 0) extent = {1, nullptr, nullptr, 0};
    if ((parents_of(domain, axis_bit(axis)) & ~axes) != 0) extent.lengths = nullptr;
  }
  run(copy);
}

template <class T>
void run_groups(const HeadGroups& groups) {
  const std::int64_t sequences = groups.sequence_count();
  double total = 0;
  double largest = 0;
  std::int64_t count = 0;
  if (thread_limit() > 1) {
    groups.for_each_group(0, sequences, {}, [&](Cursor& cursor) {
      const double cost = groups.cost_of_group(cursor);
      total += cost;
      largest = std::max(largest, cost);
      ++count;
    });
  }
  const int threads = threads_for(total);
  // A group that is a large part of the work gets all threads to itself, unless equal groups come out even.
  const bool is_even = count % threads == 0 && largest * static_cast<double>(count) < 1.1 * total;
  const double large = std::max(total / (2 * threads), least_shared_cost);
  const bool may_have_large = threads > 1 && !is_even && largest > large;
  const auto is_large = [&](Cursor& cursor) {
    return may_have_large && groups.cost_of_group(cursor, least_shared_cost) > large;
  };

  const std::int64_t tasks = threads == 1 ? 1 : 8 * std::int64_t{threads};
  const std::int64_t parts = std::min(sequences, tasks);
  const std::vector<Window> windows = groups.cut(divide_up(tasks, parts));
  parallel_for(threads, parts * static_cast<std::int64_t>(windows.size()), [&](std::int64_t task) {
    GroupAdjoint<T> adjoint(groups);
    const std::int64_t part = task % parts;
    groups.for_each_group(sequences * part / parts, sequences * (part + 1) / parts, windows.data()[task / parts],
                          [&](Cursor& cursor) {
                            if (!is_large(cursor)) adjoint.run(cursor, false);
                          });
  });
  if (!may_have_large) return;
  GroupAdjoint<T> adjoint(groups);
  groups.for_each_group(0, sequences, {}, [&](Cursor& cursor) {
    if (is_large(cursor)) adjoint.run(cursor, true);
  });
}

}  // namespace

void run(const AttentionAdjoint& call) {
  const HeadGroups groups(call);
  const Axes key = axis_bit(call.key_axis);
  const Axes depth = axis_bit(call.depth_axis);
  const Axes batch = all_axes(call.domain) & ~(call.query_axes | call.value_axes | key | depth);
  if (groups.summed_for_queries() != 0) clear_adjoint(call.domain, call.query_adjoint, batch | call.query_axes | depth);
  if (groups.summed_for_keys() != 0) clear_adjoint(call.domain, call.key_adjoint, batch | key | depth);
  if (groups.summed_for_values() != 0) clear_adjoint(call.domain, call.value_adjoint, batch | key | call.value_axes);
  if (call.queries.type == Type::f64)
    run_groups<double>(groups);
  else
    run_groups<float>(groups);
}

}  // namespace axial::detail::kernels::cpu
