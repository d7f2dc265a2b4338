// How the scopes of a recording nest. No question costs more than the logarithm of their depth.
#pragma once

#include "backend/recording.hpp"

namespace axial::detail::graph {

class ScopeTree {
 public:
  explicit ScopeTree(const std::vector<trace::Scope>& scopes);

  /// How many scopes are around it.
  int level(int scope) const { return at(scope).level; }

  /// Whether `outer` is or holds `inner`.
  bool holds(int outer, int inner) const { return outer <= inner && inner <= at(outer).last; }

  /// The outermost scope that holds `scope` but not `other`, or 0 if there is none.
  int branch(int scope, int other) const;

 private:
  struct Entry {
    int parent;
    int level;
    /// The highest number among it and those within it.
    int last;
    /// A scope around it. The distances are the digits of a skew binary number, so few jumps reach any level.
    int jump;
  };

  const Entry& at(int scope) const { return entries_.data()[scope]; }

  std::vector<Entry> entries_;
};

}  // namespace axial::detail::graph
