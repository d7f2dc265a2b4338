#include "images.hpp"

#include <utility>

namespace axial::detail::kernels::cuda {
namespace {

/// The one real axis among `axes`, with a size of 1 if there is none, and of 0 if there are several.
struct Sole {
  Sole(const Domain& domain, Axes axes) {
    for (int i = 0; i < domain.rank; ++i) {
      if ((axes & axis_bit(i)) == 0 || domain.axes[i].size == 1) continue;
      size = size == 1 ? domain.axes[i].size : 0;
      axis = i;
    }
  }

  Level in(const Operand& operand) const { return {size, operand.strides[axis]}; }

  std::int64_t size = 1;
  int axis = 0;
};

/// The levels of one tensor of images, or of a weight, whose outputs are its batch.
struct Images {
  Level outer_batch, batch, groups, channels, height, width;

  Walk walk(bool has_channels_last) const {
    return has_channels_last ? walk_over({channels, groups, width, height, batch, outer_batch})
                             : walk_over({width, height, channels, groups, batch, outer_batch});
  }

  bool is_dense(bool has_channels_last) const {
    const Walk all = walk(has_channels_last);
    return all.count <= INT32_MAX && (all.count == 1 || all.even_stride() == 1);
  }
};

constexpr Level single{1, 0};

}  // namespace

std::optional<ImageConvolution> as_images(const Convolve& call) {
  const Domain& domain = call.domain;
  if (call.count > 2 || count_of(domain) == 0) return {};
  for (int axis = 0; axis < domain.rank; ++axis) {
    if (domain.axes[axis].lengths) return {};
  }
  const Sole groups(domain, call.out_axes & call.in_axes & call.weight_axes);
  const Sole inputs(domain, ~call.out_axes);
  const Sole outputs(domain, call.out_axes & ~call.in_axes);
  WindowAxis flat{};
  flat.taps = flat.stride = flat.dilation = flat.size = 1;
  const WindowAxis* sides[] = {call.count == 2 ? &call.windows[0] : &flat, &call.windows[call.count - 1]};
  if (call.count == 2 && sides[0]->axis > sides[1]->axis) std::swap(sides[0], sides[1]);

  ImageConvolution form;
  Axes batch_axes = call.out_axes & ~call.weight_axes;
  Level in_sides[2] = {single, single};
  Level out_sides[2] = {single, single};
  for (int i = 2 - call.count; i < 2; ++i) {
    const WindowAxis& side = *sides[i];
    const std::int64_t out_size = domain.axes[side.axis].size;
    // cuDNN pads both ends alike.
    const std::int64_t room = side.size + 2 * side.before - (side.taps - 1) * side.dilation - 1;
    if (side.lengths.data || side.size == 0 || room < 0 || room / side.stride + 1 != out_size) return {};
    batch_axes &= ~axis_bit(side.axis);
    in_sides[i] = {side.size, call.in.strides[side.axis]};
    out_sides[i] = {out_size, call.out.strides[side.axis]};
    form.in_size[i] = static_cast<int>(side.size);
    form.out_size[i] = static_cast<int>(out_size);
    form.taps[i] = static_cast<int>(side.taps);
    form.stride[i] = static_cast<int>(side.stride);
    form.dilation[i] = static_cast<int>(side.dilation);
    form.padding[i] = static_cast<int>(side.before);
  }
  const Numbering batch = number_valid({domain, domain}, batch_axes, call.out, call.in);
  const auto out_stride = batch.walks[0].even_stride();
  const auto in_stride = batch.walks[1].even_stride();
  if (groups.size * inputs.size * outputs.size == 0 || !out_stride || !in_stride) return {};

  const Images in{single,     {batch.count(), *in_stride}, groups.in(call.in), inputs.in(call.in), in_sides[0],
                  in_sides[1]};
  const Images out{single,      {batch.count(), *out_stride}, groups.in(call.out), outputs.in(call.out), out_sides[0],
                   out_sides[1]};
  const Images weight{groups.in(call.weight),
                      outputs.in(call.weight),
                      single,
                      inputs.in(call.weight),
                      {sides[0]->taps, sides[0]->weight_stride},
                      {sides[1]->taps, sides[1]->weight_stride}};
  form.has_channels_last = in.is_dense(true) && out.is_dense(true);
  if (!form.has_channels_last && !(in.is_dense(false) && out.is_dense(false))) return {};
  form.batch = static_cast<int>(batch.count());
  form.groups = static_cast<int>(groups.size);
  form.inputs = static_cast<int>(inputs.size);
  form.outputs = static_cast<int>(outputs.size);
  form.weight = weight.walk(form.has_channels_last);
  if (form.weight.count > INT32_MAX) return {};
  return form;
}

}  // namespace axial::detail::kernels::cuda
