// The compile errors of gradients. They are not in rules/errors.hpp, which every program reads.
#pragma once

#include <axial/rules/define_error.hpp>

// The tests read each name and sentence from one line.
// clang-format off
namespace axial::errors {

AXIAL_DEFINE_ERROR(ResultHasAxes, "only a result without axes has a gradient. Reduce them, as in mean<AllAxes>(x) or sum<AllAxes>(x).");
AXIAL_DEFINE_ERROR(ResultLeftGrad, "the function must return a tensor of floats in the space of its arguments. Return the loss itself, without item() or to<Space>().");
AXIAL_DEFINE_ERROR(NotGeneric, "the function gets its tensors and models in the space Grad<Space>. Declare its parameters as const auto&.");
AXIAL_DEFINE_ERROR(NotOverSpace, "only a model that is a template over its space can be differentiated. Give it a parameter class Space, for all its tensors and layers.");
AXIAL_DEFINE_ERROR(NotDifferentiable, "a quantised layer cannot be trained. Make it an nn::Linear, or pass that part of the model as a constant, after x.");
AXIAL_DEFINE_ERROR(NestedGradient, "there are no gradients of gradients. Write the inner derivative out as operations.");
AXIAL_DEFINE_ERROR(OutsideGrad, "one operand is outside the function that is differentiated. Pass it as a constant, after x, or make it in the space of an argument, as zeros_like(x) does.");
AXIAL_DEFINE_ERROR(HiddenFromGrad, "no gradient can follow what is done with the elements themselves. Use operations, or wrap this code in custom_gradient(forward, backward); item(x) only reads.");
AXIAL_DEFINE_ERROR(GradientChangesSpace, "a gradient cannot cross from one space to another. Move the arguments before value_and_grad(), and stay in their space.");
AXIAL_DEFINE_ERROR(NoDerivative, "this function has no derivative. Pass with_derivatives(f, df...), with one for each argument, or nullptr for one that is constant.");
AXIAL_DEFINE_ERROR(WrongGradient, "the backward function must return a gradient with the axes, elements and space of each tensor of floats, and several as a std::tuple. sum_to(g, x) undoes a broadcast.");
AXIAL_DEFINE_ERROR(CapturesReference, "this function is called after the present one has returned, so it may not capture by reference. Pass what it needs as arguments, or capture by value.");
AXIAL_DEFINE_ERROR(ResultNotTensors, "this function must return a tensor, or under checkpoint() a std::tuple of tensors. Return the parts themselves.");
AXIAL_DEFINE_ERROR(NoLabelSequence, "the labels of ctc_loss need the other axes of the logits, and exactly one more, along which they lie. Declare it as in struct Letter : Ragged<Batch> {}; select or repeat any further axis.");
AXIAL_DEFINE_ERROR(BadCtcOption, "this is no option of ctc_loss, which takes one blank, zero_infinity and per_entry. Lengths belong to the axes: see with_lengths<Axis>(x, lengths).");
AXIAL_DEFINE_ERROR(NoMode, "this layer takes its input and a mode. Write layer(x, nn::Mode::training) or layer(x, nn::Mode::inference).");

}  // namespace axial::errors
// clang-format on
