// Walks back from the result of a recorded function, and gives each variable the node of its gradient.
#include <algorithm>
#include <axial/grad/traced_pass.hpp>

#include "adjoints.hpp"

namespace axial::detail::trace {
namespace {

class WayBack {
 public:
  WayBack(Recording& graph, std::size_t first_flow, int forward, const std::vector<Use>& variables,
          std::vector<std::string> names)
      : graph_(graph),
        forward_(forward),
        end_(static_cast<int>(graph.nodes.size())),
        paths_(graph, first_flow, variables, forward),
        writer_(graph),
        names_(std::move(names)),
        gradients_(names_.size(), -1) {}

  /// Gives the node of each variable's gradient.
  std::vector<int> run(const Use& result) {
    const int last = paths_.value_of(result.identity, forward_);
    sums_.resize(paths_.values().size());
    mirrors_[forward_] = add_scope("backward", graph_.scope);
    if (last >= 0) {
      count_uses(last);
      enter(forward_);
      receive(last, writer_.add("ones_like", {{0, 0, nullptr, result.nodes}}, result.form), forward_);
      for (auto step = paths_.steps().rbegin(); step != paths_.steps().rend(); ++step) take(*step);
    }
    for (int variable = 0; variable < static_cast<int>(gradients_.size()); ++variable) {
      if (gradients_.data()[variable] >= 0) continue;
      enter(forward_);
      end_in_gradient(variable, writer_.add("zeros", {}, value(variable).form), forward_);
    }
    return gradients_;
  }

 private:
  /// The adjoint of a value has a part from each of its uses.
  struct Sum {
    std::size_t uses = 0;
    std::vector<Use> parts;
    /// The innermost scope around those uses.
    int scope = -1;
  };

  const PathValue& value(int number) const { return paths_.values().data()[number]; }
  Sum& sum(int number) { return sums_.data()[number]; }
  Scope& scope(int number) { return graph_.scopes.data()[number]; }

  int add_scope(std::string name, int parent) {
    graph_.scopes.push_back({std::move(name), parent, true, false, true});
    return static_cast<int>(graph_.scopes.size()) - 1;
  }

  /// A scope has a higher number than the one around it.
  int around(int a, int b) {
    while (a != b) a > b ? a = scope(a).parent : b = scope(b).parent;
    return a;
  }

  /// The next nodes go to the scope of the backward pass that answers to one of the function's.
  void enter(int number) {
    number = std::max(number, forward_);
    std::vector<int> missing;
    for (int outer = number; outer > forward_ && mirrors_.count(outer) == 0; outer = scope(outer).parent)
      missing.push_back(outer);
    for (auto next = missing.rbegin(); next != missing.rend(); ++next) {
      const int parent = mirrors_.at(std::max(scope(*next).parent, forward_));
      mirrors_[*next] = add_scope(scope(*next).name, parent);
      if (scope(*next).is_checkpoint) recompute(*next);
    }
    writer_.enter(mirrors_.at(number));
  }

  void recompute(int checkpoint) {
    writer_.enter(add_scope("again", mirrors_.at(checkpoint)));
    for (int number = 0; number < end_; ++number) {
      const Node& node = graph_.nodes.data()[number];
      if (node.scope >= checkpoint && !node.is_source() && around(node.scope, checkpoint) == checkpoint)
        writer_.repeat(number);
    }
  }

  bool is_needed(const PathStep& step) {
    return std::any_of(step.results.begin(), step.results.end(), [&](int result) { return sum(result).uses > 0; });
  }

  void count_uses(int last) {
    sum(last).uses = 1;
    for (auto step = paths_.steps().rbegin(); step != paths_.steps().rend(); ++step) {
      if (!is_needed(*step)) continue;
      for (const PathOperand& operand : step->operands) {
        if (operand.value >= 0) ++sum(operand.value).uses;
      }
    }
  }

  void take(const PathStep& step) {
    if (!is_needed(step)) return;
    std::vector<Use> given;
    for (const int result : step.results) {
      if (sum(result).uses > 0) given.push_back(sum(result).parts.front());
    }
    enter(step.scope);
    const std::vector<Use> adjoints = writer_.adjoints(step, given);
    for (std::size_t place = adjoints.size(); place-- > 0;) {
      if (step.operands[place].value >= 0) receive(step.operands[place].value, adjoints[place], step.scope);
    }
  }

  /// After its last part, an adjoint is the only one of its `parts`.
  void receive(int number, const Use& part, int from) {
    Sum& own = sum(number);
    own.scope = own.parts.empty() ? from : around(own.scope, from);
    own.parts.push_back(part);
    if (own.parts.size() < own.uses) return;
    // Outside all uses, so that repeated scopes stay alike. But it must not leave a scope only to come back.
    const int where = std::max(own.scope, around(from, value(number).scope));
    if (own.uses > 1) {
      enter(where);
      own.parts = {writer_.add("operator+", own.parts, value(number).form, static_cast<double>(own.uses - 1))};
    }
    const Use& adjoint = own.parts.front();
    Node& node = graph_.nodes.data()[adjoint.nodes.front()];
    if (number < static_cast<int>(gradients_.size()))
      end_in_gradient(number, adjoint, where);
    else if (node.name.empty() && node.results.size() == 1 && !value(number).name.empty())
      node.name = gradient_sign + value(number).name;
  }

  void end_in_gradient(int variable, const Use& adjoint, int where) {
    Node node;
    node.kind = Kind::gradient;
    node.operation = "gradient";
    node.name = gradient_sign + names_.data()[variable];
    node.scope = mirrors_.at(std::max(where, forward_));
    node.inputs = adjoint.nodes;
    node.results = {value(variable).form};
    node.is_backward = true;
    gradients_.data()[variable] = append(graph_, std::move(node));
  }

  Recording& graph_;
  int forward_;
  int end_;
  Paths paths_;
  AdjointWriter writer_;
  std::vector<std::string> names_;
  std::vector<int> gradients_;
  std::vector<Sum> sums_;
  std::unordered_map<int, int> mirrors_;
};

bool comes_of_fault(const Recording& graph, std::vector<int> pending) {
  std::vector<bool> seen(graph.nodes.size());
  while (!pending.empty()) {
    const Node& node = graph.nodes.data()[pending.back()];
    pending.pop_back();
    if (node.kind == Kind::fault) return true;
    for (const int input : node.inputs) {
      if (!seen[static_cast<std::size_t>(input)]) pending.push_back(input);
      seen[static_cast<std::size_t>(input)] = true;
    }
  }
  return false;
}

}  // namespace

TracedPass::TracedPass() : graph_(current()), scope_(std::in_place, "forward") {
  if (!graph_) return;
  ++graph_->differentiations;
  first_flow_ = graph_->flows.size();
  forward_ = graph_->scope;
}

TracedPass::~TracedPass() {
  if (graph_ && --graph_->differentiations == 0) graph_->flows.clear();
}

Storage TracedPass::watch(const Argument& tensor, const std::string& path) {
  if (!holds_floats(tensor.form)) {
    variables_.push_back({tensor, ""});
    return tensor.storage;
  }
  const std::string name = path.empty() ? name_of(tensor.storage) : path;
  variables_.push_back({{alias(tensor.storage), tensor.form}, name.empty() ? "x" : name});
  return variables_.back().tensor.storage;
}

kernels::Weight TracedPass::watch(const kernels::Weight& layer, const std::string& path) {
  Arguments parts = *static_cast<const Arguments*>(layer.get());
  for (Argument& part : parts)
    part.storage = watch(part, (path.empty() ? "" : path + '.') + (&part == parts.data() ? "weight" : "bias"));
  layer_sizes_.push_back(parts.size());
  return std::make_shared<const Arguments>(std::move(parts));
}

void TracedPass::go_back(const Argument& result) {
  const Use use = graph_ ? use_of(*graph_, result) : Use{};
  scope_.reset();
  std::vector<Use> uses;
  std::vector<std::string> names;
  for (Variable& variable : variables_) {
    if (!variable.name.empty()) {
      uses.push_back({identity_of(variable.tensor.storage), 0, variable.tensor.form});
      names.push_back(variable.name);
    }
    variable.tensor.storage = allocate().storage;
    mark_input(variable.tensor);
  }
  // Within a user's `OneNode`, the function has left no nodes, and `mark_input` has made the gradients its results.
  if (!graph_ || graph_->depth > 0) return;

  std::vector<int> nodes;
  if (comes_of_fault(*graph_, use.nodes)) {
    Node unknown;
    unknown.kind = Kind::fault;
    unknown.operation = "backward pass";
    unknown.scope = graph_->scope;
    unknown.inputs = use.nodes;
    nodes.assign(uses.size(), append(*graph_, std::move(unknown)));
  } else {
    nodes = WayBack(*graph_, first_flow_, forward_, uses, std::move(names)).run(use);
  }
  auto node = nodes.begin();
  for (const Variable& variable : variables_) {
    if (variable.name.empty()) continue;
    const std::uint64_t number = identity_of(variable.tensor.storage);
    graph_->makers[number] = graph_->writers[number] = *node++;
  }
}

Storage TracedPass::next_gradient() { return variables_.at(next_variable_++).tensor.storage; }

kernels::Weight TracedPass::next_layer() {
  Arguments parts(layer_sizes_.at(next_layer_++));
  for (Argument& part : parts) part = variables_.at(next_variable_++).tensor;
  return std::make_shared<const Arguments>(std::move(parts));
}

TracedCheckpoint::TracedCheckpoint() : scope_("checkpoint") {
  if (const auto graph = current()) graph->scopes.back().is_checkpoint = true;
}

}  // namespace axial::detail::trace
