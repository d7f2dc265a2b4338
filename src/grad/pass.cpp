#include "pass.hpp"

#include <algorithm>
#include <axial/grad/fixed_formulas.hpp>
#include <cstdlib>

namespace axial::detail::tape {
namespace {

Axes real_axes(const Positions& positions) {
  Axes axes = 0;
  for (int axis = 0; axis < positions.rank(); ++axis) axes |= positions.size(axis) > 1 ? axis_bit(axis) : 0;
  return axes;
}

/// Some axes, from the smallest stride to the largest.
class AxisOrder {
 public:
  AxisOrder(Axes axes, const Operand* by) {
    for (int axis = max_joint_rank - 1; axis >= 0; --axis) {
      if ((axes & axis_bit(axis)) == 0) continue;
      int place = count_++;
      for (; by && place > 0 && distance(*by, axes_[place - 1]) > distance(*by, axis); --place)
        axes_[place] = axes_[place - 1];
      axes_[place] = axis;
    }
  }

  const int* begin() const { return axes_; }
  const int* end() const { return axes_ + count_; }

 private:
  static std::int64_t distance(const Operand& operand, int axis) {
    return operand.strides[axis] == 0 ? INT64_MAX : std::abs(operand.strides[axis]);
  }

  int axes_[max_joint_rank] = {};
  int count_ = 0;
};

/// The shorter of two axes along which `operand` may reach the same element, or -1.
int overlapping_axis(const Positions& positions, const Operand& operand) {
  std::int64_t reach = 0;
  int inner = -1;
  for (const int axis : AxisOrder(positions.axes_of(operand), &operand)) {
    if (std::abs(operand.strides[axis]) <= reach) return positions.size(inner) < positions.size(axis) ? inner : axis;
    reach += std::abs(operand.strides[axis]) * (positions.size(axis) - 1);
    inner = axis;
  }
  return -1;
}

Axes repeated_axes(const Positions& positions, const Slot& slot) {
  return real_axes(positions) & ~positions.axes_of(slot.layout);
}

bool repeats(const Positions& positions, const Slot& slot) {
  return repeated_axes(positions, slot) != 0 || may_overlap(positions, slot.layout);
}

/// Whether the `positions`, with their padding, are the whole buffer.
bool is_dense(const Positions& positions, const Slot& slot) {
  std::int64_t count = 1;
  for (const int axis : AxisOrder(real_axes(positions), &slot.layout)) {
    if (slot.layout.strides[axis] != count) return false;
    count *= positions.size(axis);
  }
  return slot.offset == 0 && count == slot.shadow->count;
}

/// Whether a `slot` has its padding where the `writer` of its buffer has. `with_lengths` can move that.
bool is_padded_alike(const Positions& positions, const Slot& slot, const Step& writer) {
  const Positions& written = writer.written;
  bool is_alike = slot.offset == writer.out.offset &&
                  __builtin_popcount(positions.ragged_axes()) == __builtin_popcount(written.ragged_axes());
  for (const int axis : AxisOrder(positions.ragged_axes(), nullptr)) {
    const AxisOrder theirs(written.ragged_axes(), nullptr);
    is_alike = is_alike && std::any_of(theirs.begin(), theirs.end(), [&](int other) {
                 return slot.layout.strides[axis] == writer.out.layout.strides[other] &&
                        positions.table(axis)->values == written.table(other)->values;
               });
  }
  return is_alike;
}

/// Whether a `slot` without repeats is the first gradient of all elements whose adjoint will be read.
bool starts_all(const Positions& positions, const Slot& slot) {
  const Shadow& shadow = *slot.shadow;
  if (shadow.adjoint.data) return false;
  const std::int64_t count = positions.valid_count();
  return count == shadow.count || (shadow.writer && is_padded_alike(positions, slot, *shadow.writer) &&
                                   count == shadow.writer->written.valid_count());
}

Operand moved(Operand operand, int axis, std::int64_t steps) {
  operand.data = static_cast<std::byte*>(operand.data) + steps * operand.strides[axis] * size_of(operand.type);
  return operand;
}

template <class... Terms>
constexpr std::array<CompiledFormula, sizeof...(Terms)> describe(mp_list<Terms...> /*terms*/) {
  return {CompiledFormula{nullptr, Terms::sources, Terms::Formula::input_count, Terms::Formula::cost, true}...};
}

constexpr auto fixed_formulas = describe(FixedTerms<float>::type{});

}  // namespace

bool may_overlap(const Positions& positions, const Operand& operand) {
  return overlapping_axis(positions, operand) >= 0;
}

Array Pass::dense(const Positions& positions, Type type, const Operand* like) const {
  Operand operand{nullptr, type, {}};
  std::int64_t count = 1;
  for (const int axis : AxisOrder(real_axes(positions), like)) {
    operand.strides[axis] = count;
    count *= positions.size(axis);
  }
  if (positions.is_empty()) count = 0;
  Allocation memory = engine_.allocate(count, type);
  operand.data = memory.data;
  return {std::move(memory.storage), operand, count};
}

Array Pass::number(double value, Type type) const {
  Array one = dense({}, type);
  engine_.fill({}, one.operand, value);
  return one;
}

Operand Pass::zero(Type type) {
  if (!zero_.operand.data) zero_ = number(0, Type::f64);
  return {zero_.operand.data, type, {}};
}

Array Pass::copy(const Positions& positions, const Operand& in, Type type) const {
  if (positions.is_empty()) return dense(positions, type);
  // An axis of size 1 stays, as its one position may be padding.
  const Positions own = positions.only(positions.axes_of(in) | ~real_axes(positions));
  Array out = dense(own, type, &in);
  engine_.run(own, kernels::Copy{own.domain(), out.operand, in});
  return out;
}

Array Pass::read(const Positions& positions, const Array& kept) const {
  const Operand& in = kept.operand;
  return in.data && is_short_float(in.type) ? copy(positions, in, computed_as(in.type)) : kept;
}

void Pass::map(const Positions& positions, const CompiledFormula& formula, const Operand& out, const Operand& total,
               const std::function<Operand(int)>& sources) const {
  if (positions.is_empty()) return;
  std::vector<Operand> inputs;
  inputs.reserve(static_cast<std::size_t>(formula.input_count));
  for (int i = 0; i < formula.input_count; ++i)
    inputs.push_back(formula.sources[i] == total_source ? total : sources(formula.sources[i]));
  formula.run(positions, {positions.domain(), out, inputs.data(), formula.input_count, formula.takes_padding, false,
                          formula.cost});
}

void Pass::map(const Positions& positions, Fixed formula, const Operand& out, const Operand& total,
               Arguments arguments) const {
  if (positions.is_empty()) return;
  const CompiledFormula& known = fixed_formulas[static_cast<std::size_t>(formula)];
  Operand inputs[8];
  for (int i = 0; i < known.input_count; ++i)
    inputs[i] = known.sources[i] == total_source ? total : arguments.begin()[known.sources[i] - 1];
  engine_.run(positions, kernels::Map{positions.domain(), out, inputs, known.input_count, true, false, known.cost},
              formula);
}

Array Pass::value(const Positions& positions, Fixed formula, Arguments arguments) {
  const Operand& first = *arguments.begin();
  Array out = dense(positions, first.type, positions.axes_of(first) == real_axes(positions) ? &first : nullptr);
  map(positions, formula, out.operand, zero(first.type), arguments);
  return out;
}

void Pass::reduce_into(const Operand& out, kernels::Reduction kind, const Positions& positions, Axes gone,
                       const Operand& in) const {
  if (positions.is_empty()) return;
  const Positions result = positions.only(~gone);
  kernels::Reduce call{kind, positions.domain(), gone, result.domain(), out, in};
  for (int axis = 0; axis < positions.rank(); ++axis) call.out.strides[axis] *= (gone & axis_bit(axis)) == 0;
  engine_.run(positions, call);
}

Array Pass::reduce(kernels::Reduction kind, const Positions& positions, Axes gone, const Operand& in) const {
  Array out = dense(positions.only(~gone), in.type, &in);
  reduce_into(out.operand, kind, positions, gone, in);
  return out;
}

Operand Pass::open(const Slot& slot) const {
  Shadow& shadow = *slot.shadow;
  if (shadow.adjoint.storage.is_sole_owner()) return slot.operand();
  const Allocation shared = std::exchange(shadow.adjoint, engine_.allocate(shadow.count, shadow.type));
  const Positions counted = shadow.writer ? shadow.writer->written : line_of(shadow.count);
  if (counted.is_empty()) return slot.operand();
  const Operand own = shadow.writer ? shadow.writer->out.operand() : flat(shadow.adjoint.data, shadow.type);
  if (shared.data) {
    Operand from = own;
    from.data = static_cast<std::byte*>(shared.data) +
                (static_cast<std::byte*>(own.data) - static_cast<std::byte*>(shadow.adjoint.data));
    engine_.run(counted, kernels::Copy{counted.domain(), own, from});
  } else {
    engine_.fill(counted, own, 0);
  }
  return slot.operand();
}

bool Pass::claim(const Slot& slot, const Positions& positions) const {
  const bool is_first = !repeats(positions, slot) && starts_all(positions, slot);
  if (is_first) slot.shadow->adjoint = engine_.allocate(slot.shadow->count, slot.shadow->type);
  open(slot);
  return is_first;
}

Array Pass::destination(const Slot& slot, const Positions& positions) {
  if (!slot) return {};
  if (!is_dense(positions, slot) || !starts_all(positions, slot))
    return dense(positions, slot.shadow->type, repeats(positions, slot) ? nullptr : &slot.layout);
  claim(slot, positions);
  return {{}, slot.operand()};
}

void Pass::finish(const Slot& slot, const Positions& positions, const Array& written) {
  if (written.storage.block()) add(slot, positions, written);
}

void Pass::add(const Slot& slot, const Positions& positions, const Array& value) {
  if (!slot || positions.is_empty()) return;
  if (const Axes gone = repeated_axes(positions, slot)) {
    const Positions kept = positions.only(~gone);
    const Array sums = destination(slot, kept);
    reduce_into(sums.operand, kernels::Reduction::sum, positions, gone, value.operand);
    return finish(slot, kept, sums);
  }
  if (const int axis = overlapping_axis(positions, slot.layout); axis >= 0) {
    open(slot);
    Slot part = slot;
    for (std::int64_t i = 0; i < positions.size(axis); ++i, part.offset += slot.layout.strides[axis])
      add(part, positions.at(axis, i), {{}, moved(value.operand, axis, i)});
    return;
  }
  bool lies_alike = value.count == slot.shadow->count && slot.offset == 0;
  for (const int axis : AxisOrder(real_axes(positions), nullptr))
    lies_alike = lies_alike && value.operand.strides[axis] == slot.layout.strides[axis];
  if (lies_alike && starts_all(positions, slot)) {
    slot.shadow->adjoint = {value.storage, value.operand.data};
  } else if (claim(slot, positions)) {
    engine_.run(positions, kernels::Copy{positions.domain(), slot.operand(), value.operand});
  } else {
    map(positions, Fixed::same, slot.operand(), slot.operand(), {value.operand});
  }
}

void Pass::add_map(const Slot& slot, const Positions& positions,
                   const std::function<void(const Operand&, const Operand&)>& evaluate) {
  if (!slot || positions.is_empty()) return;
  const Type type = slot.shadow->type;
  if (repeats(positions, slot)) {
    const Array each = dense(positions, type);
    evaluate(each.operand, zero(type));
    return add(slot, positions, each);
  }
  const bool is_first = claim(slot, positions);
  evaluate(slot.operand(), is_first ? zero(type) : slot.operand());
}

void Pass::add(const Slot& slot, const Positions& positions, Fixed formula, Arguments arguments) {
  add_map(slot, positions,
          [&](const Operand& out, const Operand& total) { map(positions, formula, out, total, arguments); });
}

void Pass::add_product(const Slot& slot, const Positions& positions, Axes kept, const Operand& left, Axes left_axes,
                       const Operand& right, Axes right_axes) {
  if (!slot || positions.is_empty()) return;
  const Axes summed = positions.all_axes() & ~kept;
  if (summed == 0) return add(slot, positions, Fixed::product, {left, right});
  const Positions result = positions.only(kept);
  const Array sums = destination(slot, result);
  const std::int64_t count = sums.storage.block() ? sums.count : slot.shadow->count;
  engine_.run(positions,
              kernels::Product{positions.domain(), left_axes, right_axes, summed, count, sums.operand, left, right});
  finish(slot, result, sums);
}

}  // namespace axial::detail::tape
