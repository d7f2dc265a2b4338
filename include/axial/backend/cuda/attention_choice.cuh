// Picks the kernel for a call of attention.
#pragma once

#include <axial/backend/cuda/attention_mma.cuh>
#include <axial/backend/cuda/attention_plain.cuh>
#include <axial/backend/cuda/attention_wgmma.cuh>
#include <axial/backend/matrix_roles.hpp>

namespace axial::detail::kernels::cuda {

/// Returns false if the device cannot run `kernel`, or if it was compiled without its instructions.
template <class Job>
bool try_attention(void (*kernel)(Job, EarlyStart), const Job& job, AttentionTiling tiling) {
  if (!make_launchable(reinterpret_cast<const void*>(kernel), tiling.threads, tiling.shared_bytes)) return false;
  cuda::launch_attention(kernel, job, tiling);
  return true;
}

/// For a depth and a width of at most `Depth` and `Width`. `Rows` is the number of rows, or -1.
template <int Depth, int Width, std::int64_t Rows, class Job>
bool attend_on_tensor_cores(const Job& job, [[maybe_unused]] bool has_long_full_lines) {
  constexpr bool has_few_rows = Rows >= 0 && Rows <= 64;
  constexpr bool has_options = Job::has_bias || Job::has_mask;
  const int architecture = target().architecture;
  // A shallow head would be mostly zeros in a panel.
  if constexpr (!has_few_rows && larger(Depth, Width) > 32) {
    if (architecture == 90 && job.rows.count() > 32 && !preferences().avoids_wgmma) {
      // Only shallow heads have a choice of tiles.
      if constexpr (larger(Depth, Width) <= panel_size && !has_options && !Job::is_packed) {
        using Large = WgmmaTiling<Depth, Width, false>;
        if (has_long_full_lines && cuda::try_attention(attention_wgmma_kernel<Job, Large>, job, Large::numbers))
          return true;
      }
      using Light = WgmmaTiling<Depth, Width, true>;
      if (cuda::try_attention(attention_wgmma_kernel<Job, Light>, job, Light::numbers)) return true;
    }
  }
  using Tiling = MmaTiling<Depth, Width, has_few_rows || has_options>;
  return architecture >= 80 && cuda::try_attention(attention_mma_kernel<Job, Tiling>, job, Tiling::numbers);
}

/// Whether the depth and the values' columns are full, adjacent, aligned, and not too many.
inline bool suits_tensor_cores(const Attention& call, const Group& columns, double scale) {
  const Domain& domain = call.domain;
  const auto suits = [&](const Operand& operand, const Group& row) {
    const std::int64_t size = count_of(domain, row.axes);
    return !domain.axes[row.outer].lengths && size > 0 && size <= deepest_tile && size % chunk_size == 0 &&
           is_vectorizable(domain, operand, row, chunk_size);
  };
  const Group depth{axis_bit(call.depth_axis), call.depth_axis, call.depth_axis};
  // The largest score is found before it is scaled.
  return scale > 1e-30 && scale < 1e30 && domain.axes[call.key_axis].size < (1 << 30) && suits(call.queries, depth) &&
         suits(call.keys, depth) && suits(call.values, columns) && suits(call.out, columns);
}

/// A static `size`, or the `bound` of a run-time one.
constexpr int bound_for(std::int64_t size, int bound) { return size < 0 ? bound : static_cast<int>(size); }

constexpr bool may_suit_tensor_cores(std::int64_t size) {
  return size < 0 || (size > 0 && size <= deepest_tile && size % chunk_size == 0);
}

/// The result is not empty, and all lengths are on the device. `L` has one more operand than the call, which moves by
/// 1 along the causal or packed axis. The keys and values are of `T`, and the other floats of `Q`.
template <class T, class L, bool HasBias, bool HasMask, class Q = T, int Key, int Depth, int Causal, int Packed,
          Axes Queries, Axes Values, bool HasWindow>
void attention(const Attention& call, Known<Key, Depth, Causal, Packed, Queries, Values, HasWindow> /*axes*/,
               std::int64_t out_count) {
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
  constexpr int causal_ragged = (L::domain.ragged & causal) != 0 ? count_bits(L::domain.ragged & (causal - 1)) : -1;
  using Form = AttentionForm<T, Q, causal != 0, causal_ragged, Packed >= 0, HasWindow, HasBias, HasMask>;
  using Job = AttentionJob<Form, typename Heads::type, typename Rows::type, typename Keys::type, typename Depths::type,
                           typename Columns::type>;

  Operand position{};
  if constexpr (larger(Causal, Packed) >= 0) position.strides[larger(Causal, Packed)] = 1;
  const Operand* const operands[] = {&call.out,  &call.queries, &call.keys, &call.values,
                                     &call.bias, &call.mask,    &position};
  Domain domain = call.domain;
  if constexpr (Packed >= 0) {
    // The loops run within one sequence.
    domain.axes[Packed].size = call.sequences.longest_queries;
    domain.axes[Key].size = call.sequences.longest_keys;
  }
  Job job{{},
          Heads::bind(domain, operands),
          Rows::bind(domain, operands),
          Keys::bind(domain, operands),
          Depths::bind(domain, operands),
          Columns::bind(domain, operands)};
  job.packed.count = divisor_of(Packed >= 0 ? call.sequences.count : 1);
  if constexpr (Packed >= 0) {
    job.packed.query_starts = call.sequences.count > 1 ? call.sequences.query_lengths + call.sequences.count : nullptr;
    job.packed.key_starts = call.sequences.count > 1 ? call.sequences.key_lengths + call.sequences.count : nullptr;
    for (int i = 0; i < attention_tracks::position_track; ++i) job.packed.strides[i] = operands[i]->strides[Packed];
  }
  const double scale = call.has_scale ? call.scale : 1 / std::sqrt(static_cast<double>(domain.axes[Depth].size));
  job.causal_size = Packed >= 0 ? call.sequences.longest_queries : count_of(domain, causal);
  job.window = smaller(call.window, domain.axes[Key].size);
  job.has_scale = call.has_scale;
  job.scale = static_cast<Computed<T>>(scale);
  job.out = static_cast<Q*>(call.out.data);
  job.out_count = out_count;
  job.query_data = static_cast<const Q*>(call.queries.data);
  job.key_data = static_cast<const T*>(call.keys.data);
  job.value_data = static_cast<const T*>(call.values.data);
  job.bias = static_cast<const Q*>(call.bias.data);
  job.mask = static_cast<const bool*>(call.mask.data);

  if constexpr (sizeof(T) == 2 && Columns::groups.count == 1 && may_suit_tensor_cores(depth) &&
                may_suit_tensor_cores(width)) {
    constexpr Group columns = Columns::groups.last();
    const bool has_long_full_lines = !domain.axes[Key].lengths && smaller(job.rows.count(), job.keys.size()) > 256;
    const auto within = [&](auto bound) {
      return larger(depth < 0 ? job.depths.size() : 0, width < 0 ? job.columns.size() : 0) <= bound &&
             cuda::attend_on_tensor_cores<bound_for(depth, decltype(bound)::value),
                                          bound_for(width, decltype(bound)::value), L::domain.size(roles.rows)>(
                 job, has_long_full_lines);
    };
    if (suits_tensor_cores(call, columns, scale) &&
        (within(std::integral_constant<int, 64>{}) || within(std::integral_constant<int, 128>{}) ||
         within(std::integral_constant<int, deepest_tile>{})))
      return;
  }
  constexpr int side = sizeof(T) == 8 || (smaller(depth, width) >= 0 && larger(depth, width) <= 32) ? 32 : 64;
  constexpr int slabs = width >= 0 && width <= side ? 1 : 2;
  cuda::launch_attention(attention_kernel<Job, side, slabs>, job,
                         {query_tile, key_tile, side * slabs, attention_threads, 0});
}

}  // namespace axial::detail::kernels::cuda
