// `sample` in one launch. A block takes a row, and reads it from the L2 cache for each step of `draw_token`.
#include <algorithm>
#include <axial/backend/cuda/compiled.hpp>
#include <axial/backend/cuda/reducers.cuh>
#include <axial/backend/cuda/small_table.cuh>
#include <axial/backend/cuda/team.cuh>
#include <cmath>

#include "common/sampling.hpp"

namespace axial::detail::kernels::cuda {
namespace {

/// Doubles need more registers than the largest block leaves to a thread.
template <class T>
constexpr int most_sampling_threads = sizeof(T) == 8 ? 512 : 1024;
/// The loads that a thread has under way.
constexpr int logit_share = 8;

struct SampleJob {
  SmallTable<SampleRow, 16> rows;
  const void* logits;
  std::int64_t stride;
  const std::int64_t* steps;
  std::int64_t* out;
  /// All threads of a block, which are at least two warps.
  Team team;
  Reporter reporter;
};

/// A row for `draw_token`. All threads of the block call each member, and get the same result.
template <class T>
class SharedLogits {
  using Real = Computed<T>;
  using Best = Finder<true, T>;

 public:
  struct Memory {
    typename Best::Total exchange[most_sampling_threads<T> / warp_size];
    double sums[most_sampling_threads<T> / warp_size];
    /// How many keys have each value of a byte, and of its upper half.
    unsigned counts[256];
    unsigned upper_counts[16];
  };

  AXIAL_DEVICE SharedLogits(const SampleJob& job, const SampleRow& row, Memory& memory)
      : first_(static_cast<const T*>(job.logits) + row.logits),
        stride_(job.stride),
        length_(static_cast<int>(row.length)),
        team_(job.team),
        memory_(memory) {}

  AXIAL_DEVICE Rank<Real> best() const {
    typename Best::Total found = Best::none();
    for_each(thread_number(), length_, team_.size(), [&](T element, int position) {
      const Real logit = element;
      // NOLINTNEXTLINE(misc-redundant-expression): the first NaN stays
      if (found.position < 0 || (!(logit <= found.value) && found.value == found.value)) found = {position, logit};
    });
    found = team_.combine(found, memory_.exchange, Best{});
    return {found.value, found.position};
  }

  AXIAL_DEVICE void weigh(Real largest, Real scale) {
    largest_ = largest;
    scale_ = scale;
  }

  /// Finds the k-th largest key a byte at a time, by counting the keys that start with the bytes found so far.
  AXIAL_DEVICE Real bound_for(std::int64_t k) const {
    auto wanted = static_cast<unsigned>(k);
    Key found = 0;
    Key known = 0;
    for (int shift = 8 * sizeof(T) - 8; shift >= 0; shift -= 8) {
      for (int i = thread_number(); i < 256; i += team_.size()) memory_.counts[i] = 0;
      __syncthreads();
      for_each(thread_number(), length_, team_.size(), [&](T element, int /*position*/) {
        const Key key = key_of_bits(bit_cast<Key>(element));
        if ((key & known) == found) atomicAdd(&memory_.counts[key >> shift & 255], 1U);
      });
      __syncthreads();
      if (thread_number() < 16) {
        unsigned total = 0;
        for (int i = 0; i < 16; ++i) total += memory_.counts[thread_number() * 16 + i];
        memory_.upper_counts[thread_number()] = total;
      }
      __syncthreads();
      int upper = 15;
      while (wanted > memory_.upper_counts[upper]) wanted -= memory_.upper_counts[upper--];
      int byte = upper * 16 + 15;
      while (wanted > memory_.counts[byte]) wanted -= memory_.counts[byte--];
      found = static_cast<Key>(found | static_cast<Key>(byte) << shift);
      known = static_cast<Key>(known | Key{255} << shift);
      __syncthreads();
    }
    return bit_cast<T>(bits_of_key(found));
  }

  AXIAL_DEVICE double weight_before(const Rank<Real>& rank) {
    rank_ = rank;
    sum_parts(0, length_);
    double total = 0;
    for (int warp = 0; warp < warps(); ++warp) total += memory_.sums[warp];
    return total;
  }

  /// Cuts the part that holds the target into parts in turn, until that is one token.
  AXIAL_DEVICE Rank<Real> token_at(double target) const {
    int begin = 0;
    int end = length_;
    while (true) {
      const int part = part_of(end - begin);
      begin += part * static_cast<int>(weight_at(memory_.sums, warps(), target));
      end = smaller(end, begin + part);
      if (end - begin == 1) return {first_[begin * stride_], begin};
      sum_parts(begin, end);
    }
  }

 private:
  using Key =
      std::conditional_t<sizeof(T) == 8, std::uint64_t, std::conditional_t<sizeof(T) == 4, unsigned, std::uint16_t>>;

  AXIAL_DEVICE int warps() const { return team_.size() / warp_size; }

  /// How many of `count` tokens a warp takes. Long parts are whole loads of a warp.
  AXIAL_DEVICE int part_of(int count) const {
    const int part = (count + warps() - 1) / warps();
    return part > warp_size ? (part + warp_size - 1) / warp_size * warp_size : part;
  }

  /// Calls `visit(element, position)` for positions that are `step` apart.
  template <class Visit>
  AXIAL_DEVICE void for_each(int position, int end, int step, const Visit& visit) const {
    for (; position + (logit_share - 1) * step < end; position += logit_share * step) {
      T elements[logit_share];
      AXIAL_UNROLL
      for (int i = 0; i < logit_share; ++i) elements[i] = first_[(position + i * step) * stride_];
      AXIAL_UNROLL
      for (int i = 0; i < logit_share; ++i) visit(elements[i], position + i * step);
    }
    for (; position < end; position += step) visit(first_[position * stride_], position);
  }

  /// Each warp sums the weights before the rank in its part of these positions.
  AXIAL_DEVICE void sum_parts(int begin, int end) const {
    const int warp = thread_number() / warp_size;
    const int lane = thread_number() % warp_size;
    const int part = part_of(end - begin);
    const int first = begin + warp * part;
    const int last = smaller(end, first + part);
    // Short sums in `Real` are accurate, and most GPUs are slow with doubles.
    constexpr int run = 4 * logit_share * warp_size;
    double sum = 0;
    for (int start = first; start < last; start += run) {
      Real some = 0;
      for_each(start + lane, smaller(last, start + run), warp_size, [&](T element, int position) {
        const Real logit = element;
        if (rank_.is_behind(logit, position)) some += logit == largest_ ? 1 : std::exp((logit - largest_) * scale_);
      });
      sum += some;
    }
    for (int distance = 1; distance < warp_size; distance *= 2) sum += shuffled(sum, distance);
    // Some threads may still be reading the sums before these.
    __syncthreads();
    if (lane == 0) memory_.sums[warp] = sum;
    __syncthreads();
  }

  const T* first_;
  std::int64_t stride_;
  int length_;
  Team team_;
  Memory& memory_;
  Real largest_ = 0;
  Real scale_ = 1;
  Rank<Real> rank_{};
};

template <class T>
__global__ void AXIAL_BLOCK_SIZE(most_sampling_threads<T>)
    sample_kernel(const __grid_constant__ SampleJob job, EarlyStart start) {
  __shared__ typename SharedLogits<T>::Memory memory;
  const SampleRow row = job.rows[start.wait()];
  SharedLogits<T> logits(job, row, memory);
  const Token token = draw_token<Computed<T>>(logits, row, job.steps ? job.steps[row.steps] : 0);
  if (thread_number() != 0) return;
  job.out[row.out] = token.position;
  if (token.flaw != RowFlaw::none) report(job.reporter, row.out, static_cast<std::int64_t>(token.flaw));
}

}  // namespace

BadRow run(const DrawTokens& call, Subject subject) {
  const std::vector<SampleRow> rows = list_rows(call);
  if (rows.empty()) return {};
  const auto count = static_cast<std::int64_t>(rows.size());
  const std::int64_t threads = divide_up(call.domain.axes[call.axis].size, logit_share);
  const Check check(subject);
  SampleJob job{};
  const Buffer table = job.rows.fill(rows.data(), count);
  job.logits = call.logits.data;
  job.stride = call.logits.strides[call.axis];
  job.steps = static_cast<const std::int64_t*>(call.steps.data);
  job.out = static_cast<std::int64_t*>(call.out.data);
  job.reporter = check.reporter();
  with_float(call.logits.type, [&](auto zero) {
    using T = decltype(zero);
    job.team = {0, log2_up(std::clamp<std::int64_t>(threads, 2 * warp_size, most_sampling_threads<T>))};
    launch(sample_kernel<T>, job, count, job.team.size());
  });
  const Finding finding = check.outcome();
  return {static_cast<RowFlaw>(finding.limit), finding.id};
}

}  // namespace axial::detail::kernels::cuda
