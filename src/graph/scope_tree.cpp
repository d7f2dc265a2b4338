#include "scope_tree.hpp"

#include <algorithm>

namespace axial::detail::graph {

ScopeTree::ScopeTree(const std::vector<trace::Scope>& scopes) : entries_{{0, 0, 0, 0}} {
  const auto count = static_cast<int>(scopes.size());
  for (int scope = 1; scope < count; ++scope) {
    const int parent = scopes.data()[scope].parent;
    const int once = at(parent).jump;
    const int twice = at(once).jump;
    const bool are_even = level(parent) - level(once) == level(once) - level(twice);
    entries_.push_back({parent, level(parent) + 1, scope, are_even ? twice : parent});
  }
  for (int scope = count - 1; scope > 0; --scope) {
    int& last = entries_.data()[at(scope).parent].last;
    last = std::max(last, at(scope).last);
  }
}

int ScopeTree::branch(int scope, int other) const {
  if (holds(scope, other)) return 0;
  while (!holds(at(scope).parent, other)) scope = holds(at(scope).jump, other) ? at(scope).parent : at(scope).jump;
  return scope;
}

}  // namespace axial::detail::graph
