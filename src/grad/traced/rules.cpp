#include "rules.hpp"

#include <algorithm>
#include <unordered_set>

namespace axial::detail::trace {
namespace {

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

bool begins_with(std::string_view name, std::string_view start) { return name.substr(0, start.size()) == start; }

struct Inverse {
  std::string_view operation;
  const char* inverse;
  bool is_view;
};

constexpr Inverse inverses[] = {{"transpose", "transpose", true},
                                {"rename", "rename", true},
                                {"split", "merge", true},
                                {"merge", "split", true},
                                {"merge_as", "split", true},
                                {"expand_dims", "squeeze", true},
                                {"squeeze", "expand_dims", true},
                                {"local", "as_shard", true},
                                {"as_shard", "local", true},
                                {"shard", "pad", false},
                                {"concat", "slice", true},
                                {"stack", "select", true},
                                {"slice", "pad", false},
                                {"slice_as", "pad", false},
                                {"split_into", "pad", false},
                                {"crop", "pad", false},
                                {"select", "scatter", false},
                                {"unstack", "scatter", false},
                                {"last", "scatter", false},
                                {"reverse", "reverse", false},
                                {"tile", "sum_to", false},
                                {"copy_time_flattened", "copy_time_unflattened", false},
                                {"copy_time_unflattened", "copy_time_flattened", false}};

/// An adjoint is a rank's share of the true one, so that of a collective is its transpose.
constexpr std::pair<std::string_view, const char*> transposes[] = {{"all_reduce", "all_reduce"},
                                                                   {"all_gather", "reduce_scatter"},
                                                                   {"reduce_scatter", "all_gather"},
                                                                   {"broadcast", "reduce"}};

/// A `dist::` form has the rule of the ordinary operation.
std::string ordinary_name(const Node& node) {
  constexpr std::string_view prefix = "dist::";
  if (is_among(node.operation, {"dist::linear", "dist::rows"})) return "Linear";
  return node.operation.substr(begins_with(node.operation, prefix) ? prefix.size() : 0);
}

AdjointRule reading(std::size_t operands, bool results, double factor = 2) {
  return {Adjoining::whole, "", false, operands, results, factor};
}

AdjointRule rule_for_layer(const std::vector<Use>& operands) {
  if (!holds_floats(operands[0].form)) return {Adjoining::rows};
  // The weight follows an input, but comes first when it is unpacked.
  return {operands.size() > 1 && operands[1].form && operands[1].form->axes.size() == 2 ? Adjoining::linear
                                                                                        : Adjoining::unpack};
}

AdjointRule rule_for_map(const std::string& function, std::size_t operands) {
  if (function == "add" || function.empty()) return {Adjoining::repeat};
  if (function == "negate") return {Adjoining::negate};
  if (function == "subtract" && operands == 2) return {Adjoining::subtract};
  if (function == "multiply" && operands == 2) return {Adjoining::multiply};
  if (function == "divide" && operands == 2) return {Adjoining::divide};
  return rule_for_function(function);
}

AdjointRule rule_for_whole(const Node& node) {
  const std::string name = ordinary_name(node);
  if (is_among(name, {"softmax", "log_softmax"})) return reading(0, true);
  // No adjoint needs the values of a bias, which is the third operand.
  if (is_among(name, {"layer_norm", "rms_norm", "l2_normalize", "conv", "conv_transpose"})) return reading(2, false);
  if (is_among(name, {"dot", "grouped_dot", "custom_gradient"})) return reading(every_operand, false);
  // It computes the scores again, so it has five products for two.
  if (name == "attention") return reading(every_operand, true, 2.5);
  if (is_among(name, {"max", "min", "prod"})) return {};
  if (!node.detail.empty() && node.detail[0] >= 'a') return rule_for_function(node.detail);
  // These keep the positions that they have chosen.
  if (is_among(name, {"top_k", "bottom_k", "sort"})) return reading(0, true, 1);
  const bool is_linear = is_among(name, {"cumsum", "sum_to", "avg_pool", "rope", "dropout", "resize", "resize_as",
                                         "resize_by", "gaussian_blur_2d"});
  const bool only_moves = node.cost.flops == 0 && (node.kind == Kind::view || node.cost.copies > 0);
  return is_linear || (only_moves && node.kind != Kind::recurrence) ? reading(0, false, 1) : AdjointRule{};
}

}  // namespace

bool holds_floats(const FormPtr& form) {
  return form && std::any_of(std::begin(kernels::all_types), std::end(kernels::all_types), [&](kernels::Type type) {
           return kernels::is_float(type) && form->element == kernels::name_of(type);
         });
}

std::vector<Use> distinct(const std::vector<Use>& operands) {
  std::vector<Use> tensors;
  std::unordered_set<std::uint64_t> seen;
  for (const Use& operand : operands) {
    if (operand.form && seen.insert(operand.identity).second) tensors.push_back(operand);
  }
  return tensors;
}

AdjointRule rule_for_function(const std::string& name) {
  if (is_among(name, {"floor", "ceil", "roundToEven", "sign"})) return {Adjoining::cut};
  if (name == "where") return reading(0, false, 1);
  const bool reads_result = is_among(name, {"relu", "exp", "sqrt", "rsqrt", "tanh", "sigmoid"});
  return reading(reads_result ? 0 : every_operand, reads_result);
}

AdjointRule rule_for(const Node& node, const Flow& flow) {
  const std::string name = ordinary_name(node);
  const std::vector<Use>& operands = flow.operands;
  if (name == "stop_gradient" || operands.empty()) return {Adjoining::cut};
  if (is_among(name, {"flip_gradient", "clip_by_value_with_identity_grad"})) return reading(0, false, 1);
  // It reads a factor that is a tensor first.
  if (name == "scale_gradient") return {Adjoining::whole, "", false, 0, false, 1, true};
  if (name == "BatchNorm") {
    AdjointRule rule;
    rule.has_state = true;
    return rule;
  }
  const std::size_t tensors = distinct(operands).size();
  if (flow.calls == 1) {
    if (is_among(name, {"Linear", "QuantizedLinear"})) return rule_for_layer(operands);
    if (begins_with(name, "operator") || name == "assign") return rule_for_map(node.detail, operands.size());
    if (name == "dot" && operands.size() == 2) return {Adjoining::dot};
    if (name == "gather" && operands.size() == 2) return {Adjoining::gather};
  }
  if (is_among(name, {"scatter", "scatter_add"}) && tensors == operands.size() && (tensors == 2 || tensors == 3))
    return {name == "scatter" ? Adjoining::scatter : Adjoining::scatter_add};
  if (tensors == 1) {
    // The views of `unstack` and `split_into` have no name of their own.
    if (const FormPtr& whole = operands[0].form; name == "view" && flow.results.size() == 1) {
      if (flow.results[0].form->axes.size() < whole->axes.size()) return {Adjoining::inverse, "scatter"};
      if (flow.results[0].form->valid < whole->valid) return {Adjoining::inverse, "pad"};
    }
    for (const auto& [collective, transpose] : transposes) {
      if (name != collective || node.over.empty()) continue;
      AdjointRule rule{Adjoining::repeat};
      rule.collective = transpose;
      rule.regroups = true;
      return rule;
    }
    if (name == "sum") return {Adjoining::sum};
    if (name == "mean") return {Adjoining::mean};
    if (is_among(name, {"copy", "cast", "check_numerics", "copy_compatible_to", "copy_extend_with_beam"}))
      return {Adjoining::repeat};
  }
  for (const Inverse& row : inverses) {
    const bool joins = row.operation == "concat" || row.operation == "stack";
    if (row.operation == name && tensors == (joins ? operands.size() : 1))
      return {Adjoining::inverse, row.inverse, row.is_view};
  }
  return rule_for_whole(node);
}

}  // namespace axial::detail::trace
