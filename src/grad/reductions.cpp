// The steps of reductions and running sums.
#include "entry.hpp"

namespace axial::detail::tape {
namespace {

using kernels::Reduction;

struct ReduceStep {
  Pass& pass;
  Reduction kind;
  Positions positions;
  Axes gone;
  Slot in;
  Array entries = {};
  Array result = {};

  void operator()(const Array& adjoint) const {
    if (positions.is_empty()) return;
    if (kind == Reduction::sum) return pass.add(in, positions, {{}, adjoint.operand});
    if (kind == Reduction::mean)
      return pass.add(in, positions, {{}, share(adjoint, counts(adjoint.operand.type)).operand});
    const Array x = pass.read(positions, entries);
    if (kind == Reduction::prod) return pull_product(adjoint.operand, x.operand);
    const Array ties = pass.value(positions, Fixed::match, {x.operand, pass.read(positions, result).operand});
    pass.add(in, positions, Fixed::product, {ties.operand, share(adjoint, sum(ties.operand)).operand});
  }

  Array sum(const Operand& x) const { return pass.reduce(Reduction::sum, positions, gone, x); }

  Array share(const Array& adjoint, const Array& count) const {
    return pass.value(positions.only(~gone), Fixed::quotient, {adjoint.operand, count.operand});
  }

  /// The valid entries that make each result.
  Array counts(Type type) const {
    const Axes uneven = positions.ragged_axes() | positions.parent_axes();
    if ((uneven & gone) == 0 || (uneven & ~gone) == 0)
      return pass.number(static_cast<double>(positions.only(gone).valid_count()), type);
    return pass.reduce(Reduction::sum, positions.only(gone | uneven), gone, pass.number(1, type).operand);
  }

  /// An entry's slope is the product of the others, which is 0 if one of those is.
  void pull_product(const Operand& adjoint, const Operand& x) const {
    const Operand zero = pass.zero(x.type);
    const Array is_zero = pass.value(positions, Fixed::match, {x, zero});
    const Array factors = pass.value(positions, Fixed::choice, {x, zero, is_zero.operand, x});
    const Array all = pass.value(positions.only(~gone), Fixed::product,
                                 {adjoint, pass.reduce(Reduction::prod, positions, gone, factors.operand).operand});
    const Array others = pass.value(positions, Fixed::quotient, {all.operand, factors.operand});
    pass.add(in, positions, Fixed::choice, {sum(is_zero.operand).operand, is_zero.operand, others.operand, zero});
  }
};

}  // namespace

void record(const Site& site, const kernels::Reduce& call) {
  Entry entry(site);
  const Slot in = is_float(call.out.type) ? entry.input(0, call.in) : Slot{};
  if (!in) return;
  ReduceStep step{entry.pass(), call.kind, Positions(site.joint), call.gone, in};
  if (call.kind != Reduction::sum && call.kind != Reduction::mean) step.entries = entry.keep(0, call.in);
  if (call.kind == Reduction::max || call.kind == Reduction::min) step.result = entry.keep_result(call.out);
  const Positions written = step.positions.only(~call.gone);
  entry.push(call.out, written, std::move(step));
}

void record(const Site& site, const kernels::Scan& call) {
  Entry entry(site);
  const Slot in = entry.input(0, call.in);
  if (!in) return;
  const Positions positions(site.joint);
  entry.push(call.out, positions, [&pass = entry.pass(), call, positions, in](const Array& adjoint) {
    if (positions.is_empty()) return;
    const Array sums = pass.destination(in, positions);
    pass.engine().run(positions, kernels::Scan{positions.domain(), call.axis, call.exclusive, !call.reversed,
                                               sums.operand, adjoint.operand});
    pass.finish(in, positions, sums);
  });
}

}  // namespace axial::detail::tape
