// Recording operations in `Trace` and `Sketch`.
#pragma once

#include <axial/backend/trace/space.hpp>
#include <axial/ops/create.hpp>
#include <axial/tensor/named.hpp>

namespace axial {

struct DrawOptions {
  std::string title = {};
  /// The compact form joins each view to what it views, and each weight to its bias. The full form is a list of
  /// assignments, with element types, lengths and FLOPs.
  bool compact = true;
  /// How many levels of scopes are open. Each one below them is a single node.
  int depth = 100;
  /// Draws scopes that follow each other, and do the same, once.
  bool fold_repeats = true;
  /// Draws the two directions of a recurrent layer as one chain.
  bool collapse_bidirectional = false;
  bool show_parameters = true;
  /// A longer recurrence leaves out its middle.
  int most_steps = 5;
  /// If it is not empty, a red box at the end shows it. It is for an exception that ended the recording.
  std::string failure = {};
};

/// Of valid entries only; docs/pictures.md says how they are counted.
struct Totals {
  std::int64_t operations = 0;
  std::int64_t parameters = 0;
  double flops = 0;
  double bytes = 0;
  std::int64_t layout_copies = 0;
  /// By one rank to the others, with the padding.
  double bytes_sent = 0;
};

/// While it lives, and no later one does, it records this thread's operations in `Trace` and `Sketch`.
class Graph {
 public:
  Graph();
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph() = default;

  /// The text for Graphviz.
  std::string dot(const DrawOptions& options = {}) const;

  /// A line for each operation or closed scope, with its costs, and one with the totals.
  std::string table(const DrawOptions& options = {}) const;

  Totals totals() const;

  /// For each red node: its operation, its error struct and the compile error's sentence.
  std::vector<std::string> errors() const;

 private:
  std::shared_ptr<const detail::trace::Recording> recording_;
};

/// An input of a graph, with that name and shape.
template <class T = float, class Space = Trace, class S, detail::if_shaped<S> = 0>
auto placeholder([[maybe_unused]] std::string_view name, const S& shape) {
  using Rule = detail::Create<T, Space, S>;
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(Rule), __func__, shape);
  else if constexpr (detail::is_traced_v<Space>)
    return axial::named(name, detail::given<T, Space>(detail::shape_of(shape)));
  else
    return axial::zeros<T, Space>(shape);
}

/// The same for a parameter.
template <class T = float, class Space = Trace, class S, detail::if_shaped<S> = 0>
auto parameter(std::string_view name, const S& shape) {
  (void)sizeof(detail::Create<T, Space, S>);
  return detail::as_parameter(name, axial::placeholder<T, Space>(name, shape));
}

}  // namespace axial
