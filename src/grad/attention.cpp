// The step of attention. It keeps the operands and the result, and its kernel computes the scores again.
#include "entry.hpp"

namespace axial::detail::tape {
namespace {

struct AttentionStep {
  enum Place { query_place, key_place, value_place, bias_place, mask_place, result_place };

  Pass& pass;
  kernels::Attention call;
  Positions positions;
  std::array<Slot, 4> slots;
  std::array<Array, 6> kept;

  /// Without a depth the values are still averaged, but a kernel takes no size of 0. One entry of 0 scores the same.
  void give_depth_of_zeros() {
    positions = positions.only(~axis_bit(call.depth_axis));
    call.domain = positions.domain();
    slots[query_place] = slots[key_place] = {};
    kept[query_place] = kept[key_place] = {{}, pass.zero(computed_as(call.out.type))};
  }

  /// The kernel takes any strides and leaves padding alone. So a first gradient goes where it belongs, even if that is
  /// only a part of its buffer.
  Array place_for(const Slot& slot, const Positions& part) const {
    bool is_first = slot && !slot.shadow->adjoint.data && !may_overlap(part, slot.layout);
    for (int axis = 0; axis < part.rank(); ++axis) is_first &= part.size(axis) == 1 || slot.layout.strides[axis] != 0;
    if (!is_first) return pass.destination(slot, part);
    pass.claim(slot, part);
    return {{}, slot.operand()};
  }

  void operator()(const Array& adjoint) const {
    if (positions.is_empty()) return;
    std::array<Array, 6> values;
    for (std::size_t i = 0; i < kept.size(); ++i) values[i] = pass.read(positions, kept[i]);
    const Axes depth = axis_bit(call.depth_axis);
    const Axes only_in_values = call.value_axes & ~depth;
    const Positions parts[] = {positions.only(~(axis_bit(call.key_axis) | only_in_values)),
                               positions.only(~(call.query_axes | only_in_values)),
                               positions.only(~(call.query_axes | (depth & ~call.value_axes))),
                               positions.only(positions.axes_of(call.bias))};
    Array adjoints[4];
    for (std::size_t i = 0; i < slots.size(); ++i) adjoints[i] = place_for(slots[i], parts[i]);
    if (slots[bias_place]) pass.engine().fill(parts[bias_place], adjoints[bias_place].operand, 0);
    kernels::AttentionAdjoint back{call,
                                   adjoint.operand,
                                   adjoints[query_place].operand,
                                   adjoints[key_place].operand,
                                   adjoints[value_place].operand,
                                   adjoints[bias_place].operand};
    back.queries = values[query_place].operand;
    back.keys = values[key_place].operand;
    back.values = values[value_place].operand;
    back.bias = values[bias_place].operand;
    back.out = values[result_place].operand;
    pass.engine().run(positions, back);
    for (std::size_t i = 0; i < slots.size(); ++i) pass.finish(slots[i], parts[i], adjoints[i]);
  }
};

}  // namespace

void record(const Site& site, const kernels::Attention& call) {
  Entry entry(site);
  const std::array slots{entry.input(0, call.queries), entry.input(1, call.keys), entry.input(2, call.values),
                         entry.input(3, call.bias)};
  if (!entry.has_gradient()) return;
  const Positions positions(site.joint);
  const Axes summed_depth = axis_bit(call.depth_axis) & ~call.value_axes;
  AttentionStep step{entry.pass(),
                     call,
                     positions,
                     slots,
                     {entry.keep(0, call.queries), entry.keep(1, call.keys), entry.keep(2, call.values),
                      entry.keep(3, call.bias), entry.keep(4, call.mask), entry.keep_result(call.out)}};
  if (summed_depth != 0 && positions.size(call.depth_axis) == 0) step.give_depth_of_zeros();
  entry.push(call.out, positions.only(~(axis_bit(call.key_axis) | summed_depth)), std::move(step));
}

}  // namespace axial::detail::tape
