// The nodes that stand for the adjoint of one step.
#pragma once

#include "steps.hpp"

namespace axial::detail::trace {

/// Appends the nodes of a backward pass to a graph. An adjoint is a `Use` that has only a form and a node.
class AdjointWriter {
 public:
  explicit AdjointWriter(Recording& graph) : graph_(graph) {}

  /// Where the next nodes go.
  void enter(int scope) { scope_ = scope; }

  /// From the adjoints of the results of a `step`, those of its operands. One without a value has none.
  std::vector<Use> adjoints(const PathStep& step, const std::vector<Use>& given);

  /// A node that gives the adjoint of something with the form `of`, with `flops_each` for each of its entries.
  Use add(const char* operation, const std::vector<Use>& inputs, const FormPtr& of, double flops_each = 0);

  /// Runs an earlier node again. Later nodes read the repeat instead.
  void repeat(int number);

 private:
  Node& node(int number) { return graph_.nodes.data()[number]; }
  int latest(int number) const;

  Use add(Node made, const std::vector<Use>& inputs, const FormPtr& of);
  Use view(std::string operation, const Use& adjoint, const FormPtr& of, std::string detail = "");
  Use summed(const Use& adjoint, const FormPtr& of);
  Use product(const Use& adjoint, const Use& other, const FormPtr& of, std::string axes, double flops);
  Use scattered(const char* operation, const Use& adjoint, const Use& ids, const FormPtr& of);
  Use scaled(const char* operation, const Node& forward, const Use& adjoint, const Use& other);
  Use exchanged(const PathStep& step, const Node& forward, const Use& adjoint);
  Use of_operand(const PathStep& step, const Node& forward, std::size_t place, const Use& adjoint);
  std::vector<Use> of_whole(const PathStep& step, const Node& forward, std::vector<Use> inputs);

  Recording& graph_;
  int scope_ = 0;
  std::unordered_map<int, int> repeats_;
};

}  // namespace axial::detail::trace
