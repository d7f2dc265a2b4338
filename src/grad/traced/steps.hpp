// A recorded function as steps from values to new values, so that no step overwrites what another has made.
#pragma once

#include "rules.hpp"

namespace axial::detail::trace {

/// The elements of a tensor or view between two writes. Only those that depend on a variable have a number.
struct PathValue {
  FormPtr form;
  /// Where it was made.
  int scope;
  /// What the user has called it.
  std::string name;
};

struct PathOperand : Use {
  /// -1 if it gets no gradient.
  int value = -1;
};

struct PathStep {
  AdjointRule rule;
  int node;
  int scope;
  std::vector<PathOperand> operands;
  std::vector<int> results;
};

/// The steps that lead away from the variables, in their order.
class Paths {
 public:
  /// The values 0, 1 and so on are the `variables`. The flows from `first_flow` on are those of the function.
  Paths(const Recording& graph, std::size_t first_flow, const std::vector<Use>& variables, int scope);

  /// The present value of a tensor or view, for a reader in that `scope`, or -1.
  int value_of(std::uint64_t identity, int scope);

  const std::vector<PathValue>& values() const { return values_; }
  const std::vector<PathStep>& steps() const { return steps_; }

 private:
  /// A tensor, or a view of the `whole`.
  struct Place {
    int value = -1;
    std::uint64_t whole = 0;
    /// The value of the whole that `value` is a view of.
    int viewed = -1;
    FormPtr form = nullptr;
    int node = -1;
    AdjointRule rule = {};
  };

  const Node& node(int number) const { return graph_.nodes.data()[number]; }

  void follow(const Flow& flow);
  void write(std::uint64_t identity, int value, int scope, bool adds);

  /// Adds the `step` if it depends on a variable, and gives the values of its results, which have those `forms`.
  std::vector<int> add(PathStep step, const std::vector<FormPtr>& forms, const std::string& name = "");

  const Recording& graph_;
  std::unordered_map<std::uint64_t, Place> places_;
  std::vector<PathValue> values_;
  std::vector<PathStep> steps_;
};

}  // namespace axial::detail::trace
