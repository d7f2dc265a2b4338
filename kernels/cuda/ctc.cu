// The lattices of `ctc_loss`. A block takes a sequence, and its threads share out the pairs of each frame.
#include <axial/backend/cuda/compiled.hpp>
#include <axial/backend/cuda/launch.cuh>

#include "common/ctc.hpp"

namespace axial::detail::kernels::cuda {
namespace {

/// A pair, and what it gives its neighbour at an even and at an odd frame. So one barrier for each frame is enough.
struct PairSlot {
  ctc::Pair own;
  double given[2];
};

template <class Call>
struct LatticeJob {
  /// Its lists are on the device.
  Call call;
  /// A sequence has one more than it has labels.
  PairSlot* slots;
  /// On the way back, room for the weight of each state.
  void* weights;
};

template <class Real>
__global__ void AXIAL_BLOCK_SIZE(block_size)
    ctc_losses_kernel(const __grid_constant__ LatticeJob<CtcLosses> job, std::int64_t first_block) {
  const CtcLosses& call = job.call;
  const CtcSequence sequence = call.sequences[first_block + blockIdx.x];
  const ctc::Lattice<Real> lattice(call, sequence, call.labels);
  PairSlot* const slots = job.slots + sequence.first_label + first_block + blockIdx.x;
  const std::int64_t frames = sequence.has_lattice() ? sequence.frames : 0;
  for (std::int64_t i = thread_number(); i < sequence.pair_count(); i += block_size) {
    slots[i].own = lattice.start(i);
    slots[i].given[0] = ctc::log_of_zero;
  }
  for (std::int64_t frame = 0; frame < frames; ++frame) {
    __syncthreads();
    for (std::int64_t i = thread_number(); i < sequence.pair_count(); i += block_size) {
      const ctc::Pair next = lattice.advance(static_cast<const Real*>(call.log_probabilities), frame, i, slots[i].own,
                                             i == 0 ? ctc::log_of_zero : slots[i - 1].given[frame & 1]);
      slots[i].own = next;
      slots[i].given[(frame + 1) & 1] = next.label;
    }
  }
  __syncthreads();
  if (thread_number() != 0) return;
  const std::int64_t last = sequence.label_count;
  static_cast<Real*>(call.losses)[sequence.number] = lattice.finish(
      slots[last].own.blank, last == 0 ? ctc::log_of_zero : slots[last - 1].own.label, call.zeroes_infinity);
}

template <class Real>
__global__ void AXIAL_BLOCK_SIZE(block_size)
    ctc_adjoint_kernel(const __grid_constant__ LatticeJob<CtcAdjoint> job, std::int64_t first_block) {
  const CtcAdjoint& call = job.call;
  const CtcSequence sequence = call.sequences[first_block + blockIdx.x];
  const ctc::Lattice<Real> lattice(call, sequence, call.labels);
  if (!lattice.has_alignment()) return;
  PairSlot* const slots = job.slots + sequence.first_label + first_block + blockIdx.x;
  Real* const kept = static_cast<Real*>(job.weights) + sequence.first_share;
  const std::int64_t pairs = sequence.pair_count();
  for (std::int64_t i = thread_number(); i < pairs; i += block_size) {
    slots[i].own = lattice.last_weights(i);
    slots[i].given[sequence.frames & 1] = 0;
  }
  for (std::int64_t frame = sequence.frames - 1; frame >= 0; --frame) {
    __syncthreads();
    for (std::int64_t i = thread_number(); i < pairs; i += block_size) {
      ctc::Pair weights = slots[i].own;
      if (i + 1 < pairs) weights.label += slots[i + 1].given[(frame + 1) & 1];
      kept[2 * (frame * pairs + i)] = static_cast<Real>(weights.blank);
      kept[2 * (frame * pairs + i) + 1] = static_cast<Real>(weights.label);
      slots[i].given[frame & 1] = lattice.retreat(frame, i, weights);
      slots[i].own = weights;
    }
  }
  __syncthreads();
  // Labels may be equal, so one thread adds up all states of a frame, in order.
  const double factor = static_cast<const Real*>(call.loss_adjoints)[sequence.number];
  auto* const adjoint = static_cast<Real*>(call.adjoint);
  for (std::int64_t frame = thread_number(); frame < sequence.frames; frame += block_size) {
    const Real* const row = kept + 2 * frame * pairs;
    double of_blanks = row[2 * sequence.label_count];
    for (std::int64_t i = 0; i < sequence.label_count; ++i) {
      of_blanks += row[2 * i];
      adjoint[lattice.label_at(frame, i)] -= static_cast<Real>(factor * row[2 * i + 1]);
    }
    adjoint[lattice.blank_at(frame)] -= static_cast<Real>(factor * of_blanks);
  }
}

template <class Call>
void launch_lattices(void (*kernel)(LatticeJob<Call>, std::int64_t), Call call, void* weights) {
  if (call.sequence_count == 0) return;
  const Buffer sequences(call.sequences, static_cast<std::size_t>(call.sequence_count) * sizeof(CtcSequence));
  const Buffer labels = call.label_count == 0
                            ? Buffer()
                            : Buffer(call.labels, static_cast<std::size_t>(call.label_count) * sizeof(std::int64_t));
  const Buffer slots(static_cast<std::size_t>(call.label_count + call.sequence_count) * sizeof(PairSlot));
  call.sequences = sequences.data<CtcSequence>();
  call.labels = labels.data<std::int64_t>();
  launch(kernel, {call, slots.data<PairSlot>(), weights}, call.sequence_count);
}

}  // namespace

void run(const CtcLosses& call) {
  launch_lattices(call.type == Type::f64 ? ctc_losses_kernel<double> : ctc_losses_kernel<float>, call, nullptr);
}

void run(const CtcAdjoint& call) {
  const Buffer weights(static_cast<std::size_t>(call.share_count) * size_of(call.type));
  launch_lattices(call.type == Type::f64 ? ctc_adjoint_kernel<double> : ctc_adjoint_kernel<float>, call,
                  weights.data());
}

}  // namespace axial::detail::kernels::cuda
