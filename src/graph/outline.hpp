// What is left of a recording once repeats are folded and scopes are closed.
#pragma once

#include <axial/graph/graph.hpp>
#include <map>

#include "backend/recording.hpp"

namespace axial::detail::graph {

using trace::Kind;

/// One or more nodes. Its `inputs` are the keys of other boxes, and its `cost` is that of them all.
struct Box : trace::Node {
  bool is_scope = false;
  bool follows_fault = false;
  bool is_bidirectional = false;
  /// Whether nothing reads its result.
  bool is_final = false;
  /// Whether its result is the gradient that its name says.
  bool is_gradient = false;
  /// How often it runs; for a scope, how often that is repeated.
  int runs = 1;
  /// The views that have been joined to it.
  std::vector<std::string> views;
};

struct Outline {
  /// By the number of the first node in each.
  std::map<int, Box> boxes;
  /// For each scope, how many it stands for.
  std::vector<int> repeats;
};

Outline outline_of(const trace::Recording& recording, const DrawOptions& options);

/// As in `softmax<Key>`, `+`, and `Linear (gelu)`.
std::string title_of(const Box& box);

std::string to_dot(const trace::Recording& recording, const DrawOptions& options);

}  // namespace axial::detail::graph
