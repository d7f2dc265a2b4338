#include "outline.hpp"

#include <algorithm>
#include <climits>

#include "markup.hpp"
#include "scope_tree.hpp"

namespace axial::detail::graph {
namespace {

using trace::Node;
using trace::Recording;

std::string last_part(const std::string& path) { return path.substr(path.rfind('.') + 1); }
std::string first_parts(const std::string& path) { return path.substr(0, path.rfind('.')); }

class Outliner {
 public:
  Outliner(const Recording& recording, const DrawOptions& options)
      : recording_(recording), options_(options), tree_(recording.scopes), reaches_(recording.scopes.size()) {
    outline_.repeats.assign(recording.scopes.size(), 1);
    for (const Node& node : recording.nodes) add(node);
    for (int number = scope_count() - 1; number > 0; --number) reach(scope(number).parent).take_in(reach(number));
    if (options.fold_repeats) fold_repeats();
    close_scopes();
    if (options.collapse_bidirectional) join_directions();
    if (options.compact) join_neighbours();
    if (!options.show_parameters) drop_parameters();
  }

  Outline take() { return std::move(outline_); }

 private:
  /// The nodes of a scope and of those within it: the first, the last, and how many are no parameters.
  struct Reach {
    int first = INT_MAX;
    int last = -1;
    int operations = 0;

    void take_in(const Reach& inner) {
      first = std::min(first, inner.first);
      last = std::max(last, inner.last);
      operations += inner.operations;
    }
  };

  const trace::Scope& scope(int number) const { return recording_.scopes.data()[number]; }
  int scope_count() const { return static_cast<int>(recording_.scopes.size()); }
  Reach& reach(int number) { return reaches_.data()[number]; }
  Box& box(int key) { return outline_.boxes.at(key); }

  void add(const Node& node) {
    const int key = static_cast<int>(outline_.boxes.size());
    Box& added = outline_.boxes[key];
    static_cast<Node&>(added) = node;
    added.is_final = true;
    added.is_gradient = node.kind == Kind::gradient;
    for (const int input : node.inputs) {
      Box& source = box(input);
      added.follows_fault = added.follows_fault || source.follows_fault || source.kind == Kind::fault;
      if (std::exchange(source.is_final, false) && source.kind == Kind::parameter)
        added.cost.parameters += source.results[0]->padded;
    }
    reach(node.scope).take_in({key, key, node.kind == Kind::parameter ? 0 : 1});
  }

  /// The nodes in a scope, and in those within it.
  std::vector<int> members(int number) {
    std::vector<int> keys;
    for (int key = reach(number).first; key <= reach(number).last; ++key) {
      if (tree_.holds(number, recording_.nodes.data()[key].scope)) keys.push_back(key);
    }
    return keys;
  }

  /// Removes boxes. What read a key of `successors` then reads its value, or nothing for -1.
  void replace(const std::map<int, int>& successors) {
    for (const auto& gone : successors) outline_.boxes.erase(gone.first);
    for (auto& [key, reader] : outline_.boxes) {
      for (int input : std::exchange(reader.inputs, {})) {
        for (auto next = successors.find(input); next != successors.end(); next = successors.find(input))
          input = next->second;
        if (input >= 0 && input != key) reader.inputs.push_back(input);
      }
      trace::drop_repeats(reader.inputs);
    }
  }

  std::vector<int> operations_in(int number) {
    std::vector<int> keys = members(number);
    keys.erase(std::remove_if(keys.begin(), keys.end(),
                              [&](int key) { return recording_.nodes.data()[key].kind == Kind::parameter; }),
               keys.end());
    return keys;
  }

  /// Equal for scopes that do the same, to the same shapes.
  std::string signature(int number) {
    const std::vector<int> keys = operations_in(number);
    std::string text = scope(number).name;
    for (const int key : keys) {
      const Node& node = recording_.nodes.data()[key];
      text += '\n' + node.operation + node.detail + node.over + scope(node.scope).name;
      for (const auto& form : node.results) text += form->element + form->text;
      for (const double value : node.numbers) text += ' ' + short_number(value);
      for (const int input : node.inputs) {
        if (const auto own = std::lower_bound(keys.begin(), keys.end(), input); own != keys.end() && *own == input)
          text += ',' + std::to_string(own - keys.begin());
      }
    }
    return text;
  }

  bool follows_at_once(int earlier, int later) {
    for (int key = reach(earlier).last + 1; key < reach(later).first; ++key) {
      if (!recording_.nodes.data()[key].is_source()) return false;
    }
    return true;
  }

  /// The counts come first, so that a large scope is not spelled out once for each level around it.
  bool do_the_same(int a, int b) { return reach(a).operations == reach(b).operations && signature(a) == signature(b); }

  void fold_repeats() {
    // For each scope, the first and the last child of its latest run of equal ones.
    std::map<int, std::pair<int, int>> runs;
    std::vector<std::pair<int, int>> folds;
    for (int number = 1; number < scope_count(); ++number) {
      if (reach(number).last < 0) continue;
      auto& [first, last] = runs[scope(number).parent];
      if (first > 0 && follows_at_once(last, number) && do_the_same(first, number))
        folds.emplace_back(number, first);
      else
        first = number;
      last = number;
    }
    // Inner scopes first, so that an outer one takes their sums along.
    std::stable_sort(folds.begin(), folds.end(),
                     [&](auto a, auto b) { return tree_.level(a.first) > tree_.level(b.first); });
    std::map<int, int> successors;
    for (const auto& [number, first] : folds) {
      ++outline_.repeats.data()[first];
      const std::vector<int> own = operations_in(number);
      const std::vector<int> model = operations_in(first);
      for (std::size_t i = 0; i < own.size(); ++i) {
        if (!successors.emplace(own[i], model[i]).second) continue;
        box(model[i]).cost += box(own[i]).cost;
        box(model[i]).runs += box(own[i]).runs;
        box(model[i]).is_final = box(own[i]).is_final;
        for (const int input : box(own[i]).inputs) {
          if (input < reach(first).first || (box(input).kind == Kind::input && box(input).scope == 0))
            box(model[i]).inputs.push_back(input);
        }
      }
      for (const int key : members(number)) successors.emplace(key, -1);
    }
    replace(successors);
  }

  void close_scopes() {
    std::map<int, int> successors;
    for (int number = 1; number < scope_count(); ++number) {
      if (tree_.level(number) - 1 != std::max(options_.depth, 0)) continue;
      std::vector<int> keys = members(number);
      keys.erase(std::remove_if(keys.begin(), keys.end(), [&](int key) { return outline_.boxes.count(key) == 0; }),
                 keys.end());
      if (keys.empty()) continue;
      Box whole;
      whole.is_scope = true;
      whole.kind = Kind::operation;
      whole.operation = scope(number).name;
      whole.scope = scope(number).parent;
      whole.is_backward = scope(number).is_backward;
      whole.runs = outline_.repeats.data()[number];
      for (const int key : keys) {
        const Box& part = box(key);
        whole.cost += part.cost;
        whole.inputs.insert(whole.inputs.end(), part.inputs.begin(), part.inputs.end());
        if (key != keys.front()) successors[key] = keys.front();
        if (!whole.sentence.empty() || part.kind == Kind::parameter || part.kind == Kind::gradient) continue;
        whole.results = part.results;
        whole.sentence = part.sentence;
        whole.follows_fault = part.follows_fault;
        whole.is_final = part.is_final;
      }
      box(keys.front()) = whole;
    }
    replace(successors);
  }

  void join_directions() {
    std::map<int, int> successors;
    for (auto& [key, both] : outline_.boxes) {
      if (both.is_scope || both.operation != "Bidirectional" || both.inputs.size() != 2) continue;
      for (const int half : std::exchange(both.inputs, {})) {
        both.kind = Kind::recurrence;
        both.operation = box(half).operation;
        both.active = box(half).active;
        both.cost += box(half).cost;
        both.inputs.insert(both.inputs.end(), box(half).inputs.begin(), box(half).inputs.end());
        successors[half] = key;
      }
      both.is_bidirectional = true;
    }
    replace(successors);
  }

  /// Whether the only `reader` of a box can be drawn as a part of it.
  static bool can_join(const Box& source, const Box& reader) {
    if (source.is_scope || source.scope != reader.scope || !source.name.empty() ||
        (source.kind != Kind::operation && source.kind != Kind::view))
      return false;
    if (reader.is_backward && source.results.size() > 1) return false;
    // A broadcast is what a backward pass makes of a sum, so it stays in sight.
    return reader.is_gradient ||
           (reader.kind == Kind::view && !(reader.is_backward && reader.operation == "broadcast"));
  }

  void join_neighbours() {
    std::map<int, int> readers;
    for (const auto& entry : outline_.boxes) {
      for (const int input : entry.second.inputs) ++readers[input];
    }
    std::map<int, int> successors;
    for (auto& [key, own] : outline_.boxes) {
      std::map<std::string, int> layers;
      for (const int input : own.inputs) {
        Box& part = box(input);
        const bool in_layer = last_part(part.name) == "weight" || last_part(part.name) == "bias";
        if (part.kind != Kind::parameter || !in_layer || first_parts(part.name) == part.name ||
            successors.count(input) > 0)
          continue;
        const auto [layer, is_new] =
            layers.emplace(first_parts(own.kind == Kind::recurrence ? first_parts(part.name) : part.name), input);
        part.name = layer->first;
        if (is_new) continue;
        box(layer->second).results.push_back(part.results[0]);
        successors[input] = layer->second;
      }
      if (own.inputs.size() != 1 || readers[own.inputs[0]] != 1) continue;
      const int source = successors.count(own.inputs[0]) > 0 ? successors[own.inputs[0]] : own.inputs[0];
      Box& viewed = box(source);
      if (!can_join(viewed, own)) continue;
      if (!own.is_gradient) viewed.views.push_back(own.operation);
      viewed.is_gradient = own.is_gradient;
      viewed.results = own.results;
      viewed.name = own.name;
      viewed.is_final = own.is_final;
      successors[key] = source;
    }
    replace(successors);
  }

  void drop_parameters() {
    std::map<int, int> successors;
    for (const auto& [key, own] : outline_.boxes) {
      if (own.kind == Kind::parameter || own.kind == Kind::gradient) successors[key] = -1;
    }
    replace(successors);
  }

  const Recording& recording_;
  const DrawOptions& options_;
  ScopeTree tree_;
  std::vector<Reach> reaches_;
  Outline outline_;
};

}  // namespace

Outline outline_of(const Recording& recording, const DrawOptions& options) {
  return Outliner(recording, options).take();
}

std::string title_of(const Box& box) {
  if (box.is_scope) return box.operation;
  std::string title = box.operation.rfind("operator", 0) == 0 ? box.operation.substr(8) : box.operation;
  if (box.detail.empty() || box.kind == Kind::fault) return title;
  // The functions that steer a gradient are made of `map_elements`, which says nothing about them.
  if (title.find("_grad") != std::string::npos || title.find("safe_log") != std::string::npos) return title;
  // Axes are in upper case, and functions are not.
  if (box.detail[0] < 'a') return title + '<' + box.detail + '>';
  return title == "Linear" || title == "dist::linear" || title == "eval" || box.detail.find(',') != std::string::npos
             ? title + " (" + box.detail + ')'
             : title;
}

}  // namespace axial::detail::graph
