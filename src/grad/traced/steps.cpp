#include "steps.hpp"

#include <algorithm>

namespace axial::detail::trace {
namespace {

/// Whether the operand at `place` has any part in the `result`.
bool takes_part(const AdjointRule& rule, const std::vector<Use>& operands, std::size_t place, const FormPtr& result) {
  if (!operands[place].form) return false;
  if (rule.is_for_last) return place + 1 == operands.size();
  if (rule.how == Adjoining::rows) return place == 1;
  return rule.how != Adjoining::unpack || operands[place].form->axes.size() == result->axes.size();
}

PathOperand operand_of(int value, const FormPtr& form) { return {{0, 0, form}, value}; }

}  // namespace

Paths::Paths(const Recording& graph, std::size_t first_flow, const std::vector<Use>& variables, int scope)
    : graph_(graph) {
  for (const Use& variable : variables) {
    places_[variable.identity].value = static_cast<int>(values_.size());
    values_.push_back({variable.form, scope, ""});
  }
  for (std::size_t i = first_flow; i < graph.flows.size(); ++i) follow(graph.flows[i]);
}

std::vector<int> Paths::add(PathStep step, const std::vector<FormPtr>& forms, const std::string& name) {
  const bool depends = step.rule.how != Adjoining::cut && std::any_of(step.operands.begin(), step.operands.end(),
                                                                      [](const auto& x) { return x.value >= 0; });
  std::vector<int> made(forms.size(), -1);
  for (std::size_t i = 0; i < forms.size(); ++i) {
    if (!depends || !holds_floats(forms[i])) continue;
    made[i] = step.results.emplace_back(static_cast<int>(values_.size()));
    values_.push_back({forms[i], step.scope, forms.size() == 1 ? name : ""});
  }
  if (!step.results.empty()) steps_.push_back(std::move(step));
  return made;
}

int Paths::value_of(std::uint64_t identity, int scope) {
  // A loop, as a chain of views may be as long as the function.
  std::vector<Place*> views;
  Place* place = &places_[identity];
  for (; place->whole != 0; place = &places_[place->whole]) views.push_back(place);
  int value = place->value;
  for (auto next = views.rbegin(); next != views.rend(); ++next) {
    Place& view = **next;
    // A view is taken anew after each write to what it views.
    if (std::exchange(view.viewed, value) != value) {
      view.value = value < 0 ? -1
                             : add({view.rule, view.node, scope, {operand_of(value, values_.data()[value].form)}, {}},
                                   {view.form}, node(view.node).name)[0];
    }
    value = view.value;
  }
  return value;
}

void Paths::write(std::uint64_t identity, int value, int scope, bool adds) {
  for (const Place* view = &places_[identity]; view->whole != 0; view = &places_[identity]) {
    identity = view->whole;
    const Place& whole = places_[identity];
    // What was there stays outside the view. If it is only added to, all of it stays, and that must count once.
    const bool keeps = adds ? whole.whole == 0 : view->form->valid < whole.form->valid;
    const int before = keeps ? value_of(identity, scope) : -1;
    value = add({{adds ? Adjoining::add_into : Adjoining::overwrite},
                 view->node,
                 scope,
                 {operand_of(value, view->form), operand_of(before, whole.form)},
                 {}},
                {whole.form})[0];
  }
  places_[identity].value = value;
}

void Paths::follow(const Flow& flow) {
  const Node& made = node(flow.node);
  const AdjointRule rule = rule_for(made, flow);
  const auto is_written = [&](std::uint64_t buffer) {
    return std::find(flow.written.begin(), flow.written.end(), buffer) != flow.written.end();
  };
  const auto in_buffer = [](const std::vector<Use>& uses, std::uint64_t buffer) {
    const auto found = std::find_if(uses.begin(), uses.end(), [&](const Use& use) { return use.buffer == buffer; });
    return found == uses.end() ? nullptr : &*found;
  };

  std::vector<Use> targets;
  for (const Use& result : flow.results) {
    const Use* whole = in_buffer(flow.operands, result.buffer);
    if (whole && !is_written(result.buffer) && whole->identity != result.identity) {
      places_[whole->identity].form = whole->form;
      places_[result.identity] = {-1, whole->identity, -1, result.form, flow.node, rule};
      value_of(result.identity, made.scope);
    } else if (!whole || !rule.has_state) {
      targets.push_back(result);
    }
  }
  // A composed operation may write to an operand through a view of its own.
  for (const Use& operand : flow.operands) {
    if (operand.form && !rule.has_state && is_written(operand.buffer) && !in_buffer(targets, operand.buffer))
      targets.push_back(operand);
  }
  if (targets.empty()) return;

  const bool adds = (rule.how == Adjoining::repeat || rule.how == Adjoining::subtract) && flow.operands.size() == 2 &&
                    flow.operands[0].identity == targets[0].identity && places_[targets[0].identity].whole != 0;
  const bool has_places = rule.how != Adjoining::whole && rule.how != Adjoining::inverse &&
                          (flow.calls == 1 || rule.how == Adjoining::scatter || rule.how == Adjoining::scatter_add);
  PathStep step{rule, flow.node, made.scope, {}, {}};
  const std::vector<Use> operands = has_places ? flow.operands : distinct(flow.operands);
  for (const Use& operand : operands) {
    const std::size_t place = step.operands.size();
    const bool counts = takes_part(rule, operands, place, targets[0].form) && (!adds || place > 0);
    step.operands.push_back({operand, counts ? value_of(operand.identity, made.scope) : -1});
  }
  std::vector<FormPtr> forms;
  forms.reserve(targets.size());
  for (const Use& target : targets) forms.push_back(target.form);
  const std::vector<int> values = add(std::move(step), forms, made.name);
  for (std::size_t i = 0; i < targets.size(); ++i) write(targets[i].identity, values[i], made.scope, adds);
}

}  // namespace axial::detail::trace
