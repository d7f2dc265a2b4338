// The lattices of `ctc_loss`. A thread takes whole sequences, so their number changes no bit.
#include "common/ctc.hpp"

#include <algorithm>
#include <axial/backend/host/ctc.hpp>

#include "threads.hpp"

namespace axial::detail::kernels::cpu {
namespace {

/// The pairs that an alignment can be in after a frame: it has emitted at most one label for each frame so far, and has
/// a frame left for each of the others.
struct PairsInReach {
  PairsInReach(const CtcSequence& sequence, std::int64_t frame)
      : first(std::max<std::int64_t>(0, sequence.label_count - sequence.frames + frame)),
        last(std::min(frame, sequence.label_count)) {}

  std::int64_t first;
  std::int64_t last;
};

template <class Real>
Real loss_of_lattice(const CtcLosses& call, const CtcSequence& sequence) {
  const ctc::Lattice<Real> lattice(call, sequence, call.labels);
  if (!sequence.has_lattice()) return lattice.finish(ctc::log_of_zero, ctc::log_of_zero, call.zeroes_infinity);
  const auto* const logs = static_cast<const Real*>(call.log_probabilities);
  // One more stands before the first, so that each has a neighbour.
  std::vector<ctc::Pair> all(static_cast<std::size_t>(sequence.pair_count() + 1), lattice.start(-1));
  ctc::Pair* const pairs = all.data() + 1;
  pairs[0] = lattice.start(0);
  for (std::int64_t frame = 0; frame < sequence.frames; ++frame) {
    const PairsInReach reach(sequence, frame);
    for (std::int64_t i = reach.last; i >= reach.first; --i)
      pairs[i] = lattice.advance(logs, frame, i, pairs[i], pairs[i - 1].label);
  }
  return lattice.finish(pairs[sequence.label_count].blank, pairs[sequence.label_count - 1].label, call.zeroes_infinity);
}

template <class Real>
void add_adjoint_of_lattice(const CtcAdjoint& call, const CtcSequence& sequence) {
  const ctc::Lattice<Real> lattice(call, sequence, call.labels);
  if (!lattice.has_alignment()) return;
  const double factor = static_cast<const Real*>(call.loss_adjoints)[sequence.number];
  auto* const adjoint = static_cast<Real*>(call.adjoint);
  std::vector<ctc::Pair> all(static_cast<std::size_t>(sequence.pair_count() + 1));
  ctc::Pair* const weights = all.data() + 1;
  for (std::int64_t i = 0; i < sequence.pair_count(); ++i) weights[i] = lattice.last_weights(i);
  for (std::int64_t frame = sequence.frames - 1; frame >= 0; --frame) {
    const PairsInReach reach(sequence, frame);
    double of_blanks = 0;
    for (std::int64_t i = reach.first; i <= reach.last; ++i) {
      if (weights[i].blank == 0 && weights[i].label == 0) continue;
      of_blanks += weights[i].blank;
      if (i < sequence.label_count) adjoint[lattice.label_at(frame, i)] -= static_cast<Real>(factor * weights[i].label);
      weights[i - 1].label += lattice.retreat(frame, i, weights[i]);
    }
    adjoint[lattice.blank_at(frame)] -= static_cast<Real>(factor * of_blanks);
  }
}

/// Calls `task(sequence, zero of the type)` for each sequence. A state costs as much as copying `cost` elements.
template <class Task>
void for_each_lattice(const CtcLattices& call, double cost, const Task& task) {
  parallel_for(threads_for(cost * static_cast<double>(call.share_count)), call.sequence_count, [&](std::int64_t i) {
    if (call.type == Type::f64)
      task(call.sequences[i], 0.0);
    else
      task(call.sequences[i], 0.0F);
  });
}

}  // namespace

void run(const CtcLosses& call) {
  for_each_lattice(call, 40, [&](const CtcSequence& sequence, auto zero) {
    static_cast<decltype(zero)*>(call.losses)[sequence.number] = loss_of_lattice<decltype(zero)>(call, sequence);
  });
}

void run(const CtcAdjoint& call) {
  for_each_lattice(call, 10, [&](const CtcSequence& sequence, auto zero) {
    add_adjoint_of_lattice<decltype(zero)>(call, sequence);
  });
}

}  // namespace axial::detail::kernels::cpu
