#include "adjoints.hpp"

#include <algorithm>

namespace axial::detail::trace {
namespace {

using FormAxes = std::vector<Form::Axis>;

/// The adjoints of 16-bit floats are floats.
FormPtr adjoint_form(const FormPtr& form) {
  if (form->element_size >= 4) return form;
  Form wide = *form;
  wide.element = element_name<float>();
  wide.element_size = sizeof(float);
  return std::make_shared<const Form>(std::move(wide));
}

/// The names of those `axes` that are not among the `others`, as in "Batch, Time".
std::string names_beyond(const FormAxes& axes, const FormAxes& others) {
  std::string names;
  for (const Form::Axis& axis : axes) {
    if (std::none_of(others.begin(), others.end(), [&](const Form::Axis& other) { return other.name == axis.name; }))
      names += (names.empty() ? "" : ", ") + type_in(axis.name());
  }
  return names;
}

double entries_of(const FormPtr& form) { return form ? static_cast<double>(form->valid) : 0; }
double bytes_in(const FormPtr& form) { return form ? entries_of(form) * static_cast<double>(form->element_size) : 0; }

Node node_for(std::string operation, std::string detail = "", double flops = 0) {
  Node made;
  made.kind = Kind::operation;
  made.operation = std::move(operation);
  made.detail = std::move(detail);
  made.cost.flops = flops;
  return made;
}

std::string adjoint_title(const std::string& operation) {
  return "adjoint of " + (operation.rfind("operator", 0) == 0 ? operation.substr(8) : operation);
}

}  // namespace

int AdjointWriter::latest(int number) const {
  const auto found = repeats_.find(number);
  return found == repeats_.end() ? number : found->second;
}

void AdjointWriter::repeat(int number) {
  Node again = node(number);
  again.scope = scope_;
  again.is_backward = true;
  for (int& input : again.inputs) input = latest(input);
  repeats_[number] = append(graph_, std::move(again));
}

Use AdjointWriter::add(Node made, const std::vector<Use>& inputs, const FormPtr& of) {
  made.scope = scope_;
  made.is_backward = true;
  for (const Use& input : inputs) {
    for (const int source : input.nodes) made.inputs.push_back(latest(source));
  }
  if (!of) return {0, 0, nullptr, {append(graph_, std::move(made))}};
  const FormPtr form = adjoint_form(of);
  made.results = {form};
  if (made.kind != Kind::view) {
    made.cost.bytes = bytes_in(form);
    for (const Use& input : inputs) made.cost.bytes += bytes_in(input.form);
  }
  return {0, 0, form, {append(graph_, std::move(made))}};
}

Use AdjointWriter::add(const char* operation, const std::vector<Use>& inputs, const FormPtr& of, double flops_each) {
  return add(node_for(operation, "", flops_each * entries_of(of)), inputs, of);
}

Use AdjointWriter::view(std::string operation, const Use& adjoint, const FormPtr& of, std::string detail) {
  Node made = node_for(std::move(operation), std::move(detail));
  made.kind = Kind::view;
  return add(std::move(made), {adjoint}, of);
}

Use AdjointWriter::summed(const Use& adjoint, const FormPtr& of) {
  std::string axes = names_beyond(adjoint.form->axes, of->axes);
  return axes.empty() ? adjoint : add(node_for("sum", std::move(axes), entries_of(adjoint.form)), {adjoint}, of);
}

Use AdjointWriter::product(const Use& adjoint, const Use& other, const FormPtr& of, std::string axes, double flops) {
  return add(node_for("dot", std::move(axes), flops), {adjoint, other}, of);
}

Use AdjointWriter::scattered(const char* operation, const Use& adjoint, const Use& ids, const FormPtr& of) {
  return add(node_for(operation, "", entries_of(adjoint.form)), {adjoint, ids}, of);
}

Use AdjointWriter::scaled(const char* operation, const Node& forward, const Use& adjoint, const Use& other) {
  Node made = node_for(operation, "", entries_of(adjoint.form));
  made.numbers = forward.numbers;
  return add(std::move(made), {adjoint, other}, adjoint.form);
}

Use AdjointWriter::exchanged(const PathStep& step, const Node& forward, const Use& adjoint) {
  Node made = node_for(step.rule.collective);
  made.over = forward.over;
  made.cost.sent = forward.sent_back;
  return add(std::move(made), {adjoint}, step.rule.regroups ? step.operands[0].form : adjoint.form);
}

Use AdjointWriter::of_operand(const PathStep& step, const Node& forward, std::size_t place, const Use& adjoint) {
  const std::vector<PathOperand>& operands = step.operands;
  const FormPtr& own = operands[place].form;
  const FormAxes& axes = adjoint.form->axes;
  switch (step.rule.how) {
    case Adjoining::inverse:
      return step.rule.is_view ? view(step.rule.inverse, adjoint, own) : add(step.rule.inverse, {adjoint}, own);
    case Adjoining::repeat: return summed(adjoint, own);
    case Adjoining::subtract:
      if (place == 0) return summed(adjoint, own);
      [[fallthrough]];
    case Adjoining::negate: return add("operator-", {summed(adjoint, own)}, own, 1);
    case Adjoining::multiply: return summed(scaled("operator*", forward, adjoint, operands[1 - place]), own);
    case Adjoining::divide:
      return summed(place == 0 ? scaled("operator/", forward, adjoint, operands[1])
                               : add("adjoint of /", {adjoint, operands[0], operands[1]}, adjoint.form, 2),
                    own);
    case Adjoining::sum: return view("broadcast", adjoint, own, names_beyond(own->axes, axes));
    case Adjoining::mean:
      return view("broadcast", add("/ count", {adjoint}, adjoint.form, 1), own, names_beyond(own->axes, axes));
    case Adjoining::dot:
      return product(adjoint, operands[1 - place], own, names_beyond(axes, own->axes), forward.cost.flops);
    case Adjoining::linear: {
      // By position, as the input may have the axis of the outputs.
      const FormAxes rows(axes.begin(), axes.end() - 1);
      if (place == 2) return summed(adjoint, own);
      return product(adjoint, operands[1 - place], own, place == 0 ? names_beyond(axes, rows) : names_beyond(rows, {}),
                     forward.cost.flops);
    }
    case Adjoining::rows: return scattered("scatter_add", adjoint, operands[0], own);
    case Adjoining::gather: return scattered("scatter_add", adjoint, operands[1], own);
    case Adjoining::scatter:
    case Adjoining::scatter_add:
      // The operands are perhaps a target, and then the updates and the ids.
      if (place + 2 == operands.size()) return add("gather", {adjoint, operands.back()}, own);
      return step.rule.how == Adjoining::scatter ? add("scatter(0)", {adjoint, operands.back()}, own) : adjoint;
    case Adjoining::overwrite:
    case Adjoining::add_into:
      if (place == 0) return view(forward.operation, adjoint, own);
      return step.rule.how == Adjoining::overwrite ? add("assign(0)", {adjoint}, own) : adjoint;
    case Adjoining::unpack:
    case Adjoining::whole:
    case Adjoining::cut: break;
  }
  return adjoint;
}

std::vector<Use> AdjointWriter::of_whole(const PathStep& step, const Node& forward, std::vector<Use> inputs) {
  Node made = node_for(adjoint_title(forward.operation), forward.detail, step.rule.factor * forward.cost.flops);
  made.cost.bytes = step.rule.factor * forward.cost.bytes;
  made.cost.copies = forward.cost.copies;
  made.cost.sent = forward.sent_back;
  made.over = forward.over;
  made.numbers = forward.numbers;
  if (forward.kind == Kind::recurrence) {
    made.kind = Kind::recurrence;
    made.active = forward.active;
    made.is_reversed = !forward.is_reversed;
  }
  std::vector<Use> adjoints;
  for (const PathOperand& operand : step.operands) {
    const bool is_factor = step.rule.is_for_last && &operand != &step.operands.back();
    if (adjoints.size() < step.rule.reads_operands || is_factor || !holds_floats(operand.form))
      inputs.push_back(operand);
    adjoints.push_back({0, 0, operand.value < 0 ? nullptr : made.results.emplace_back(adjoint_form(operand.form))});
  }
  if (step.rule.reads_results) inputs.push_back({0, 0, nullptr, {step.node}});
  const Use all = add(std::move(made), inputs, nullptr);
  for (Use& adjoint : adjoints) adjoint.nodes = all.nodes;
  return adjoints;
}

std::vector<Use> AdjointWriter::adjoints(const PathStep& step, const std::vector<Use>& given) {
  // A copy, as the nodes move when one is added.
  const Node forward = node(step.node);
  if (step.rule.how == Adjoining::whole) return of_whole(step, forward, given);
  Use adjoint = given.front();
  if (step.rule.how == Adjoining::linear && !forward.detail.empty()) {
    adjoint =
        add(adjoint_title(forward.detail).c_str(), {adjoint, {0, 0, forward.results[0], {step.node}}}, adjoint.form, 2);
  }
  if (!forward.over.empty()) adjoint = exchanged(step, forward, adjoint);
  std::vector<Use> adjoints(step.operands.size());
  // The first operand comes last, so that a closed scope shows the adjoint of its input.
  for (std::size_t place = adjoints.size(); place-- > 0;) {
    if (step.operands[place].value >= 0) adjoints[place] = of_operand(step, forward, place, adjoint);
  }
  return adjoints;
}

}  // namespace axial::detail::trace
