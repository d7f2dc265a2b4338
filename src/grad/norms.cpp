// The step of the softmaxes and the norms.
#include <algorithm>

#include "entry.hpp"

namespace axial::detail::tape {
namespace {

using kernels::Normalization;

bool reads_result(Normalization kind) { return kind == Normalization::softmax || kind == Normalization::log_softmax; }

struct NormStep {
  Pass& pass;
  kernels::Normalize call;
  Positions positions;
  Slot in;
  Slot gain;
  Slot bias;
  /// The result of a softmax, or the input of a norm.
  Array entries = {};
  Array gains = {};

  void operator()(const Array& adjoint) const {
    if (positions.is_empty()) return;
    const Array x = pass.read(positions, entries);
    const Array factors = pass.read(positions, gains);
    if (pull_at_once(adjoint.operand, x.operand, factors.operand)) return;
    if (reads_result(call.kind)) return pull_softmax(adjoint.operand, x.operand);
    pull_norm(adjoint.operand, x.operand, factors.operand);
  }

  /// A kernel adds to these in place, so they may repeat elements only along whole axes, and be no other's.
  bool suits_kernel() const {
    const auto is_apart = [](const Slot& a, const Slot& b) { return !a || a.shadow != b.shadow; };
    Operand everywhere{};
    std::fill_n(everywhere.strides, positions.rank(), 1);
    return (!in || positions.axes_of(in.layout) == positions.axes_of(everywhere)) &&
           !may_overlap(positions, in.layout) && !may_overlap(positions, gain.layout) &&
           !may_overlap(positions, bias.layout) && is_apart(gain, in) && is_apart(bias, in) && is_apart(gain, bias);
  }

  bool pull_at_once(const Operand& adjoint, const Operand& x, const Operand& factors) const {
    if (!suits_kernel()) return false;
    const bool is_first = in && pass.claim(in, positions);
    const auto opened = [&](const Slot& slot) { return slot ? pass.open(slot) : Operand{}; };
    kernels::NormalizeAdjoint back{call, adjoint, opened(in), !is_first, opened(gain), opened(bias)};
    back.in = back.out = x;
    back.gain = factors;
    back.bias = {};
    if (pass.engine().run(positions, back)) return true;
    if (is_first) in.shadow->adjoint = {};
    return false;
  }

  Array along(kernels::Reduction kind, const Operand& x) const {
    return pass.reduce(kind, positions, axis_bit(call.axis), x);
  }

  Array along(kernels::Reduction kind, const Operand& a, const Operand& b) const {
    return along(kind, pass.value(positions, Fixed::product, {a, b}).operand);
  }

  void pull_softmax(const Operand& adjoint, const Operand& y) const {
    constexpr auto sum = kernels::Reduction::sum;
    if (call.kind == Normalization::softmax)
      pass.add(in, positions, Fixed::softmax_back, {adjoint, along(sum, y, adjoint).operand, y});
    else
      pass.add(in, positions, Fixed::log_softmax_back, {adjoint, along(sum, adjoint).operand, y});
  }

  void pull_norm(const Operand& adjoint, const Operand& x, const Operand& factors) const {
    const bool is_centered = call.kind == Normalization::layer_norm;
    const bool is_l2 = call.kind == Normalization::l2;
    const auto kind = is_l2 ? kernels::Reduction::sum : kernels::Reduction::mean;
    const Positions lines = positions.only(~axis_bit(call.axis));
    const Array zero{{}, pass.zero(x.type)};

    Array centered{{}, x};
    // The second round takes off what rounding left of a large mean.
    for (int round = 0; is_centered && round < 2; ++round)
      centered = pass.value(positions, Fixed::difference, {centered.operand, along(kind, centered.operand).operand});
    const Array squares = along(kind, centered.operand, centered.operand);
    const Array epsilon = pass.number(is_l2 ? call.epsilon * call.epsilon : call.epsilon, x.type);
    const Array scale =
        pass.value(lines, Fixed::inverse_root,
                   {squares.operand, (is_l2 ? zero : epsilon).operand, (is_l2 ? epsilon : zero).operand});
    const Array normal = pass.value(positions, Fixed::product, {centered.operand, scale.operand});
    centered = {};
    pass.add(gain, positions, Fixed::product, {adjoint, normal.operand});
    pass.add(bias, positions, {{}, adjoint});
    if (!in) return;

    const Array scaled = factors.data ? pass.value(positions, Fixed::product, {adjoint, factors}) : Array{{}, adjoint};
    Array aligned = along(kind, scaled.operand, normal.operand);
    if (is_l2) {
      // Below the epsilon, the divisor is a constant.
      const Array largest = pass.value({}, Fixed::inverse_root, {zero.operand, zero.operand, epsilon.operand});
      aligned = pass.value(lines, Fixed::choice, {scale.operand, largest.operand, zero.operand, aligned.operand});
    }
    const Array shift = is_centered ? along(kind, scaled.operand) : zero;
    pass.add(in, positions, Fixed::norm_back,
             {scaled.operand, shift.operand, normal.operand, aligned.operand, scale.operand});
  }
};

}  // namespace

void record(const Site& site, const kernels::Normalize& call) {
  Entry entry(site);
  const Slot slots[] = {entry.input(0, call.in), entry.input(1, call.gain), entry.input(2, call.bias)};
  if (!entry.has_gradient()) return;
  const Positions positions(site.joint);
  entry.push(call.out, positions,
             NormStep{entry.pass(), call, positions, slots[0], slots[1], slots[2],
                      reads_result(call.kind) ? entry.keep_result(call.out) : entry.keep(0, call.in),
                      entry.keep(1, call.gain)});
}

}  // namespace axial::detail::tape
