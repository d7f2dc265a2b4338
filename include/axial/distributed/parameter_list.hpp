// The parameters of a model without their types, and how each is split.
#pragma once

#include <axial/distributed/file_parts.hpp>
#include <axial/distributed/steps.hpp>

namespace axial::detail::ranks {

/// A tensor in the space of a `Model`.
template <class Model, class Trained = training::Trained<Model>>
using ScalarOf = Tensor<typename Trained::Real, typename Trained::Space>;

struct Parameter {
  std::string path;
  /// The type of its elements, or the format of its blocks.
  const char* kind;
  /// Its shape, as messages print it.
  std::string shape;
  /// For the state of an optimiser, which is a matrix, these are the axes of the parameter that it belongs to.
  std::vector<training::ListedAxis> axes;
  bool is_state;
  bool has_lengths;
  /// Whether a layer on the host keeps it in an order that depends on the processor.
  bool is_in_panels;

  bool is_split_over(const Line& line) const;
};

/// In the order of `read_parameters`.
template <class Model>
std::vector<Parameter> parameters_of(const Model& model) {
  std::vector<Parameter> all;
  detail::read_parameters(model, [&](const std::string& path, const auto& shape, const auto& fetch,
                                     const KeptBlocks* blocks) {
    // A layer gives a copy, and a tensor itself.
    using X = decltype(fetch());
    Parameter& parameter = all.emplace_back();
    parameter.path = path;
    parameter.kind = blocks ? kernels::name_of(blocks->format) : kernels::name_of(kernel_type<element_t<X>>);
    parameter.shape = describe(detail::dims(shape));
    parameter.axes = training::listed_axes(shape);
    parameter.has_lengths = mp_any_of<AxesOf<Plain<X>>, HasLengths>::value;
    parameter.is_in_panels = !std::is_reference_v<X> && std::is_same_v<space_t<X>, Host> && rank_v<X> == 2 && !blocks;
  });
  const auto owners = ranks::state_owners(model);
  for (Parameter& parameter : all) {
    const auto owner = owners.find(parameter.path);
    parameter.is_state = owner != owners.end();
    if (parameter.is_state) parameter.axes = owner->second.axes;
  }
  return all;
}

/// All ranks call it. They throw `RankError` with the path of a parameter in which two ranks of a line differ, other
/// than in the size of their parts. The `plan` says what they are about to do.
void agree_on_parameters(const char* operation, const std::string& plan, const Line& line,
                         const std::vector<Parameter>& parameters, bool sends_panels = false);

}  // namespace axial::detail::ranks
