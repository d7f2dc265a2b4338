// One step through a lattice of `ctc_loss`, in any space.
//
// Going forward, each state joins two ways into it, and notes the share of each. Going back, the adjoint is divided by
// those shares, which takes neither a logarithm nor a second recursion. Sums along the frames are doubles.
#pragma once

#include <axial/backend/ctc_calls.hpp>
#include <axial/backend/scalar_math.hpp>
#include <limits>

namespace axial::detail::kernels::ctc {

inline constexpr double log_of_zero = -std::numeric_limits<double>::infinity();

/// A way that is less likely than the other by this logarithm changes no bit of their sum.
inline constexpr double widest_gap = 50;
/// An adjoint below this share of the loss's is dropped, before it can become subnormal and slow.
inline constexpr double least_weight = 1e-30;

/// The logarithms of the probabilities of a pair's states, or the weights of those states on the way back.
struct Pair {
  double blank;
  double label;
};

/// `log(exp(a) + exp(b))`. `share` gets the smaller share of the two, as that keeps its digits: with the sign bit set
/// if it is that of `b`.
template <class Real>
AXIAL_HOST_DEVICE inline double join(double a, double b, Real& share) {
  const bool a_leads = a > b;
  const double larger = a_leads ? a : b;
  const double smaller = a_leads ? b : a;
  const Real sign = a_leads ? -1 : 1;
  // This holds for two minus infinities too, but not for NaN.
  if (smaller <= larger - widest_gap) {
    share = sign * 0;
    return larger;
  }
  const Real ratio = scalar_math::exp(static_cast<Real>(smaller - larger));
  share = sign * ratio / (1 + ratio);
  return larger + scalar_math::log(1 + ratio);
}

/// What comes to `a` and `b` of `join`.
struct Parts {
  double a;
  double b;
};

template <class Real>
AXIAL_HOST_DEVICE inline Parts divide(double weight, Real share) {
  double lesser = weight * scalar_math::fabs(share);
  if (lesser < least_weight) lesser = 0;
  const bool a_leads = (bit_cast<std::uint64_t>(static_cast<double>(share)) >> 63) != 0;
  return a_leads ? Parts{weight - lesser, lesser} : Parts{lesser, weight - lesser};
}

/// One sequence. Its last pair has no label.
template <class Real>
class Lattice {
 public:
  /// `labels` are those of the call, where the kernel can read them.
  AXIAL_HOST_DEVICE Lattice(const CtcLattices& call, const CtcSequence& sequence, const std::int64_t* labels)
      : sequence_(sequence),
        labels_(labels + sequence.first_label),
        shares_(call.shares ? static_cast<Real*>(call.shares) + sequence.first_share : nullptr),
        frame_stride_(call.frame_stride),
        class_stride_(call.class_stride) {}

  /// The offsets of the log-probabilities of a frame's blank, and of its label `i`.
  AXIAL_HOST_DEVICE std::int64_t blank_at(std::int64_t frame) const { return offset_of(frame, sequence_.blank); }
  AXIAL_HOST_DEVICE std::int64_t label_at(std::int64_t frame, std::int64_t i) const {
    return offset_of(frame, labels_[i]);
  }

  /// The pair `i` before the first frame.
  AXIAL_HOST_DEVICE static Pair start(std::int64_t i) { return {i == 0 ? 0 : log_of_zero, log_of_zero}; }

  /// The pair `i` after `frame`, from that pair and the label of the pair before it, as they were before that frame.
  AXIAL_HOST_DEVICE Pair advance(const Real* logs, std::int64_t frame, std::int64_t i, Pair pair,
                                 double previous) const {
    Real blank_share = 0;
    Real label_share = 0;
    const double into_blank = ctc::join(pair.blank, previous, blank_share);
    Pair next{into_blank + logs[blank_at(frame)], log_of_zero};
    if (i < sequence_.label_count)
      next.label = ctc::join(pair.label, repeats(i) ? pair.blank : into_blank, label_share) + logs[label_at(frame, i)];
    if (shares_) {
      shares_[place_of(frame, i)] = blank_share;
      shares_[place_of(frame, i) + 1] = label_share;
    }
    return next;
  }

  /// The loss, from the last blank and the last label after the last frame.
  AXIAL_HOST_DEVICE Real finish(double blank, double label, bool zeroes_infinity) const {
    Real share = 0;
    const auto loss = static_cast<Real>(0 - ctc::join(blank, label, share));
    const bool is_infinite = loss == -log_of_zero;
    if (shares_) {
      shares_[0] = is_infinite ? 0 : 1;
      shares_[1] = share;
    }
    return is_infinite && zeroes_infinity ? 0 : loss;
  }

  /// These read what the two above wrote. The weight of a state is the share of the alignments that pass through it.
  AXIAL_HOST_DEVICE bool has_alignment() const { return shares_[0] != 0; }

  /// The weights of the pair `i` at the last frame.
  AXIAL_HOST_DEVICE Pair last_weights(std::int64_t i) const {
    const Parts end = ctc::divide(1, shares_[1]);
    return {i == sequence_.label_count ? end.a : 0, i == sequence_.label_count - 1 ? end.b : 0};
  }

  /// Takes the weights of the pair `i` from `frame` to the frame before. Returns what goes to the label before it.
  AXIAL_HOST_DEVICE double retreat(std::int64_t frame, std::int64_t i, Pair& weights) const {
    const Parts label = ctc::divide(weights.label, shares_[place_of(frame, i) + 1]);
    const bool needs_blank = i < sequence_.label_count && repeats(i);
    const Parts blank = ctc::divide(weights.blank + (needs_blank ? 0 : label.b), shares_[place_of(frame, i)]);
    weights = {blank.a + (needs_blank ? label.b : 0), label.a};
    return blank.b;
  }

 private:
  AXIAL_HOST_DEVICE std::int64_t offset_of(std::int64_t frame, std::int64_t label) const {
    return sequence_.first + frame * frame_stride_ + label * class_stride_;
  }
  AXIAL_HOST_DEVICE std::int64_t place_of(std::int64_t frame, std::int64_t i) const {
    return 2 + 2 * (frame * sequence_.pair_count() + i);
  }
  /// A blank must lie between equal labels.
  AXIAL_HOST_DEVICE bool repeats(std::int64_t i) const { return i > 0 && labels_[i] == labels_[i - 1]; }

  CtcSequence sequence_;
  const std::int64_t* labels_;
  Real* shares_;
  std::int64_t frame_stride_;
  std::int64_t class_stride_;
};

}  // namespace axial::detail::kernels::ctc
