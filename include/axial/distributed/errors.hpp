// The compile errors of the dist:: forms, in the form of rules/errors.hpp.
#pragma once

#include <axial/rules/errors.hpp>

// clang-format off
namespace axial::errors {

AXIAL_BEGIN_SENTENCES

template <class Ranks, class MeshAxes>
struct NotInMesh {
  static_assert(detail::has_axis<MeshAxes, Ranks>::value, AXIAL_SENTENCE(
    "axial: the mesh has no such axis. Pass the mesh over which the tensor is split, and name one of its axes.",
    "the mesh % has no %", MeshAxes, Ranks));
};

template <class MeshAxes>
struct MeshAxisNotNamed {
  static_assert(detail::names<MeshAxes>::value, AXIAL_SENTENCE(
    "axial: the mesh has several axes. Name the one that is meant, as in shard<Axis, Ranks>(mesh, x) or mesh.part<Ranks>(size).",
    "the mesh has the axes %", MeshAxes));
};

template <class Axis, class InShape>
struct NotAShard {
  static_assert(detail::is_allowed<Axis, InShape>::value, AXIAL_SENTENCE(
    "axial: this axis is no Shard. If it is whole, use the tensor as it is; if it is merged or packed, split or unflatten it first.",
    "% is no Shard in %", Axis, InShape));
};

template <class Axis, class InShape>
struct AlreadyAShard {
  static_assert(detail::is_allowed<Axis, InShape>::value, AXIAL_SENTENCE(
    "axial: the ranks hold different parts of this tensor. Sum over its Shard with dist::sum<Axis>(mesh, x), or join the parts with all_gather<Axis>(mesh, x).",
    "the ranks hold different parts of % in %", Axis, InShape));
};

template <class Type>
struct NotALinearLayer {
  static_assert(detail::is_allowed<Type>::value, AXIAL_SENTENCE(
    "axial: this is no nn::Linear or nn::QuantizedLinear. For a tensor of weights, use dist::dot<In>(mesh, x, weight) or dist::gather(mesh, table, ids).",
    "% is no nn::Linear or nn::QuantizedLinear", Type));
};

template <class FirstArgument>
struct BadDistCall {
  static_assert(detail::is_allowed<FirstArgument>::value, AXIAL_SENTENCE(
    "axial: these arguments fit no dist:: form. Pass a Mesh first, and then what the ordinary operation takes, as in dist::softmax<Axis>(mesh, x) or all_gather<Axis>(mesh, x).",
    "the arguments that start with % fit no dist:: form", FirstArgument));
};

AXIAL_END_SENTENCES

}  // namespace axial::errors

namespace axial::detail {

using ShardErrors = boost::mp11::mp_list<
    boost::mp11::mp_quote<errors::NotInMesh>, boost::mp11::mp_quote<errors::MeshAxisNotNamed>,
    boost::mp11::mp_quote<errors::NotAShard>, boost::mp11::mp_quote<errors::AlreadyAShard>,
    boost::mp11::mp_quote<errors::NotALinearLayer>, boost::mp11::mp_quote<errors::BadDistCall>>;

/// As for `GradientErrors`.
template <template <class...> class Error,
          std::enable_if_t<boost::mp11::mp_set_contains<ShardErrors, boost::mp11::mp_quote<Error>>::value, char> = 0>
constexpr const char* axial_sentence_of(ErrorTag<Error>* /*error*/) {
  return nullptr;
}

}  // namespace axial::detail
// clang-format on
