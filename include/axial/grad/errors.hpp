// The compile errors of gradients, in the form of rules/errors.hpp. They are not there, as every program reads that.
#pragma once

#include <axial/rules/errors.hpp>

// clang-format off
namespace axial::errors {

AXIAL_BEGIN_SENTENCES

template <class OfShape>
struct ResultHasAxes {
  static_assert(detail::is_scalar<OfShape>::value, AXIAL_SENTENCE(
    "axial: only a result without axes has a gradient. Reduce them, as in mean<AllAxes>(x) or sum<AllAxes>(x).",
    "a result with the axes % has no gradient", OfShape));
};

template <class Result>
struct ResultLeftGrad {
  static_assert(detail::is_tensor<Result>::value, AXIAL_SENTENCE(
    "axial: the function must return a tensor of floats in the space of its arguments. Return the loss itself, without item() or to<Space>().",
    "the function returns %, and no tensor of floats in the space of its arguments", Result));
};

template <class Space>
struct NotGeneric {
  static_assert(detail::is_allowed<Space>::value, AXIAL_SENTENCE(
    "axial: the function gets its tensors and models in the space Grad<Space>. Declare its parameters as const auto&.",
    "the function gets its tensors and models in the space %", Space));
};

template <class Model>
struct NotOverSpace {
  static_assert(detail::is_allowed<Model>::value, AXIAL_SENTENCE(
    "axial: only a model that is a template over its space can be differentiated. Give it a parameter class Space, for all its tensors and layers.",
    "% is no template over its space", Model));
};

template <class Model>
struct NotDifferentiable {
  static_assert(detail::is_allowed<Model>::value, AXIAL_SENTENCE(
    "axial: a quantised layer cannot be trained. Make it an nn::Linear, or pass that part of the model as a constant, after x.",
    "a quantised layer in % cannot be trained", Model));
};

template <class Space>
struct NestedGradient {
  static_assert(detail::is_allowed<Space>::value, AXIAL_SENTENCE(
    "axial: there are no gradients of gradients. Write the inner derivative out as operations.",
    "there are no gradients within %", Space));
};

template <class Space>
struct OutsideGrad {
  static_assert(detail::is_allowed<Space>::value, AXIAL_SENTENCE(
    "axial: an operand is outside the function that is differentiated. Pass it as a constant, after x, or make it in the space of an argument, as zeros_like(x) does.",
    "an operand in % is outside the function that is differentiated", Space));
};

template <class Space>
struct HiddenFromGrad {
  static_assert(detail::is_allowed<Space>::value, AXIAL_SENTENCE(
    "axial: no gradient can follow an element that is used by its address. Use operations such as select(), or wrap this code in custom_gradient(forward, backward).",
    "in %, no gradient can follow an element that is used by its address", Space));
};

template <class From, class To>
struct GradientChangesSpace {
  static_assert(detail::are_same<From, To>::value, AXIAL_SENTENCE(
    "axial: a gradient cannot cross from one space to another. Move the arguments before value_and_grad(), and stay in their space.",
    "a gradient cannot cross from % to %", From, To));
};

template <class Parameters>
struct NoDerivative {
  static_assert(detail::is_allowed<Parameters>::value, AXIAL_SENTENCE(
    "axial: this function has no derivative. Pass with_derivatives(f, df...), with one for each argument, or nullptr for one that is constant.",
    "this function of % has no derivative", Parameters));
};

template <class Found, class Needed>
struct WrongGradient {
  static_assert(detail::are_same<Found, Needed>::value, AXIAL_SENTENCE(
    "axial: the backward function does not return the gradient of each tensor of floats. Give each its tensor's axes, elements and space, as sum_to(g, x) does, and several as a std::tuple.",
    "the backward function returns %, where a gradient for % is needed", Found, Needed));
};

template <class Function>
struct CapturesReference {
  static_assert(detail::is_allowed<Function>::value, AXIAL_SENTENCE(
    "axial: this function is called after the present one has returned, and may hold a reference. Capture only plain values, and pass the rest as arguments.",
    "% is called after the present function has returned, and may hold a reference", Function));
};

template <class Result>
struct ResultNotTensors {
  static_assert(detail::is_tensor<Result>::value, AXIAL_SENTENCE(
    "axial: this function must return a tensor, or under checkpoint() a std::tuple of tensors. Return the parts themselves.",
    "this function returns %, and no tensor", Result));
};

template <class Labels, class Logits>
struct NoLabelSequence {
  static_assert(detail::fits<Labels, Logits>::value, AXIAL_SENTENCE(
    "axial: the labels of ctc_loss need the other axes of the logits, and exactly one more, along which they lie. Declare it as in struct Letter : Ragged<Batch> {}; select or repeat any further axis.",
    "the labels % of ctc_loss do not fit the logits %", Labels, Logits));
};

template <class Option>
struct BadCtcOption {
  static_assert(detail::is_allowed<Option>::value, AXIAL_SENTENCE(
    "axial: this is no option of ctc_loss, which takes one blank, zero_infinity and per_entry. Lengths belong to the axes: see with_lengths<Axis>(x, lengths).",
    "% is no option of ctc_loss, or is given twice", Option));
};

template <class Given>
struct NoMode {
  static_assert(detail::is_allowed<Given>::value, AXIAL_SENTENCE(
    "axial: this layer takes its input and a mode. Write layer(x, nn::Mode::training) or layer(x, nn::Mode::inference).",
    "this layer takes its input and a mode, not %", Given));
};

AXIAL_END_SENTENCES

}  // namespace axial::errors

namespace axial::detail {

using GradientErrors = boost::mp11::mp_list<
    boost::mp11::mp_quote<errors::ResultHasAxes>, boost::mp11::mp_quote<errors::ResultLeftGrad>,
    boost::mp11::mp_quote<errors::NotGeneric>, boost::mp11::mp_quote<errors::NotOverSpace>,
    boost::mp11::mp_quote<errors::NotDifferentiable>, boost::mp11::mp_quote<errors::NestedGradient>,
    boost::mp11::mp_quote<errors::OutsideGrad>, boost::mp11::mp_quote<errors::HiddenFromGrad>,
    boost::mp11::mp_quote<errors::GradientChangesSpace>, boost::mp11::mp_quote<errors::NoDerivative>,
    boost::mp11::mp_quote<errors::WrongGradient>, boost::mp11::mp_quote<errors::CapturesReference>,
    boost::mp11::mp_quote<errors::ResultNotTensors>, boost::mp11::mp_quote<errors::NoLabelSequence>,
    boost::mp11::mp_quote<errors::BadCtcOption>, boost::mp11::mp_quote<errors::NoMode>>;

/// It makes them count for `is_error_v`. Their sentences are in the table of those of rules/errors.hpp.
template <template <class...> class Error,
          std::enable_if_t<boost::mp11::mp_set_contains<GradientErrors, boost::mp11::mp_quote<Error>>::value, int> = 0>
constexpr const char* axial_sentence_of(ErrorTag<Error>* /*error*/) {
  return nullptr;
}

}  // namespace axial::detail
// clang-format on
