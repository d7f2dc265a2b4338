// Reductions of one input, or of the products of two. The shape alone decides the order of the sums.
#pragma once

#include <axial/backend/cuda/layout.cuh>
#include <axial/backend/cuda/reducers.cuh>
#include <axial/backend/cuda/team.cuh>

namespace axial::detail::kernels::cuda {

/// The packs that a thread loads before it needs the first.
inline constexpr int reduce_share = 4;

/// Few results of much input are cut into parts, until there are about this many blocks.
inline constexpr std::int64_t busy_blocks = 1024;

/// A *tile* is the results of one block's teams. Each part of each tile has a block.
struct ReductionCut {
  Team team;
  std::int64_t tiles;
  std::int64_t parts;
  std::int64_t part_size;
};

/// For so many steps of the loops that are kept, and of those that are gone.
inline ReductionCut cut_reduction(std::int64_t kept, std::int64_t gone, bool by_columns) {
  const Team team = by_columns ? Team::along_columns(kept, gone, reduce_share, block_size)
                               : Team::along_rows(gone, reduce_share, block_size);
  const std::int64_t tiles = divide_up(kept, block_size / team.size());
  const std::int64_t round = std::int64_t{reduce_share} * team.size();
  const std::int64_t rounds = larger<std::int64_t>(divide_up(divide_up(gone, round), divide_up(busy_blocks, tiles)), 2);
  return {team, tiles, larger<std::int64_t>(divide_up(gone, rounds * round), 1), rounds * round};
}

/// The packs lie along the `Kept` loops if `ByColumns`, and else along those that are `Gone`.
template <class R, class T, int InputCount, bool ByColumns, class Kept, class Gone>
struct ReduceJob {
  Kept kept;
  Gone gone;
  Team team;
  Divisor parts;
  std::int64_t part_size;
  const T* inputs[InputCount];
  typename R::Out* out;
  /// For several parts, the totals of each result side by side.
  typename R::Total* totals;
};

template <class R, class T, int InputCount, bool ByColumns, class Kept, class Gone>
__global__ void AXIAL_BLOCK_SIZE(block_size)
    reduce_kernel(const __grid_constant__ ReduceJob<R, T, InputCount, ByColumns, Kept, Gone> job, EarlyStart start) {
  using Value = typename R::Value;
  constexpr int width = Kept::width * Gone::width;
  constexpr int share = reduce_share / InputCount;
  const std::int64_t block = start.wait();
  __shared__ typename R::Total exchange[block_size];
  const std::int64_t tile = quotient(block, job.parts);
  const std::int64_t part = block - tile * job.parts.value;
  const std::int64_t index = job.team.number(tile);
  const auto result = job.kept.locate(index);
  const std::int64_t end = index < job.kept.count() ? smaller(job.gone.count(), (part + 1) * job.part_size) : 0;

  typename R::Total totals[Kept::width];
  AXIAL_UNROLL
  for (auto& total : totals) total = R::none();
  for (std::int64_t first = part * job.part_size + job.team.member(); first < end; first += share * job.team.size()) {
    Pack<T, width> packs[share][InputCount] = {};
    unsigned masks[share];
    std::int64_t positions[share];
    AXIAL_UNROLL
    for (int i = 0; i < share; ++i) {
      const std::int64_t step = first + i * job.team.size();
      auto at = job.gone.locate(step, result);
      positions[i] = at.position;
      const auto load = [&](const auto& packed, const auto& other) {
        masks[i] = step < end && other.is_valid(at) ? packed.lanes(at) : 0;
        if (masks[i] == 0) return;
        packs[i][0] = packed.template load<1>(job.inputs[0], at, masks[i]);
        if constexpr (InputCount == 2) packs[i][1] = packed.template load<2>(job.inputs[1], at, masks[i]);
      };
      if constexpr (ByColumns) {
        at.position = result.position;
        load(job.kept, job.gone);
      } else {
        load(job.gone, job.kept);
      }
    }
    AXIAL_UNROLL
    for (int i = 0; i < share; ++i) {
      AXIAL_UNROLL
      for (int lane = 0; lane < width; ++lane) {
        if ((masks[i] >> lane & 1) == 0) continue;
        // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8_t is a number
        auto value = static_cast<Value>(packs[i][0].lanes[lane]);
        if constexpr (InputCount == 2) value = fn::Multiply::scalar(value, static_cast<Value>(packs[i][1].lanes[lane]));
        auto& total = totals[ByColumns ? lane : 0];
        total = R{}(total, R::one(value, positions[i] + (ByColumns ? 0 : lane * job.gone.spacing())));
      }
    }
  }

  AXIAL_UNROLL
  for (int lane = 0; lane < Kept::width; ++lane) {
    const auto total = job.team.combine(totals[lane], exchange, R{});
    if (job.team.member() != 0 || index >= job.kept.count() || !job.kept.has_lane(result, lane)) continue;
    const std::int64_t offset = result.offsets[0] + lane * job.kept.spacing() * job.kept.template stride<0>();
    if (job.totals)
      job.totals[offset * job.parts.value + part] = total;
    else
      job.out[offset] = R::result(total);
  }
}

template <class R>
struct FinishJob {
  Team team;
  std::int64_t count;
  std::int64_t parts;
  const typename R::Total* totals;
  typename R::Out* out;
};

/// Joins the parts of each result.
template <class R>
__global__ void AXIAL_BLOCK_SIZE(block_size) finish_kernel(const __grid_constant__ FinishJob<R> job, EarlyStart start) {
  const std::int64_t block = start.wait();
  __shared__ typename R::Total exchange[block_size];
  const std::int64_t index = job.team.number(block);
  typename R::Total total = R::none();
  for (std::int64_t part = job.team.member(); index < job.count && part < job.parts; part += job.team.size()) {
    total = R{}(total, job.totals[index * job.parts + part]);
  }
  total = job.team.combine(total, exchange, R{});
  if (index < job.count && job.team.member() == 0) job.out[index] = R::result(total);
}

/// Reduces the operands after the first, which is the dense result and not empty, over the axes that it lacks.
template <class R, class T, class L>
void reduce(const Domain& domain, const Operand* const* operands) {
  constexpr int input_count = L::operand_count - 1;
  constexpr Axes kept_axes = L::operands[0].axes;
  constexpr bool by_columns = (L::domain.innermost() & kept_axes) != 0;
  // Each lane of a column has a total of its own, which takes up to four registers.
  constexpr int width = smaller(widest<T>, 8);
  using Kept = StaticLoops<L, kept_axes, by_columns ? width : 1>;
  using Gone = StaticLoops<L, L::domain.all() & ~kept_axes, by_columns ? 1 : width>;
  const auto kept = Kept::bind(domain, operands);
  const auto gone = Gone::bind(domain, operands);
  const auto [team, tiles, parts, part_size] = cut_reduction(kept.count(), gone.count(), by_columns);
  const std::int64_t count = count_of(domain, kept_axes);
  const Buffer totals =
      parts > 1 ? Buffer(static_cast<std::size_t>(count * parts) * sizeof(typename R::Total)) : Buffer();

  ReduceJob<R, T, input_count, by_columns, typename Kept::type, typename Gone::type> job{
      kept,
      gone,
      team,
      divisor_of(parts),
      part_size,
      {},
      static_cast<typename R::Out*>(operands[0]->data),
      totals.data<typename R::Total>()};
  for (int i = 0; i < input_count; ++i) job.inputs[i] = static_cast<const T*>(operands[i + 1]->data);
  cuda::launch(reduce_kernel<R, T, input_count, by_columns, typename Kept::type, typename Gone::type>, job,
               tiles * parts);
  if (parts == 1) return;
  const Team finishing = Team::along_rows(parts, reduce_share, block_size);
  cuda::launch(finish_kernel<R>, {finishing, count, parts, job.totals, job.out},
               divide_up(count, block_size / finishing.size()));
}

}  // namespace axial::detail::kernels::cuda
