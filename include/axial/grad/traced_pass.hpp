// The backward pass of a function in a space without elements. It is derived from the nodes that the function records.
#pragma once

#include <axial/backend/recorder.hpp>
#include <optional>

namespace axial::detail::trace {

/// From its start until `go_back`, what this thread records is the function. It works without a graph too.
class TracedPass {
 public:
  TracedPass();
  TracedPass(const TracedPass&) = delete;
  TracedPass& operator=(const TracedPass&) = delete;
  ~TracedPass();

  /// Makes a variable of a `tensor`, or of the packed weight of a `layer`, and gives what the function must read for
  /// it. So the same tensor may be a constant too. The `path` is that in its model.
  Storage watch(const Argument& tensor, const std::string& path);
  kernels::Weight watch(const kernels::Weight& layer, const std::string& path);

  /// Records the backward pass, or one grey node if the `result` comes of a mistake.
  void go_back(const Argument& result);

  /// The gradients, in the order of the calls of `watch`.
  Storage next_gradient();
  kernels::Weight next_layer();

 private:
  struct Variable {
    /// After `go_back`, its gradient.
    Argument tensor;
    /// Empty if it holds no floats.
    std::string name;
  };

  std::shared_ptr<Recording> graph_;
  std::optional<NameScope> scope_;
  int forward_ = 0;
  std::size_t first_flow_ = 0;
  std::vector<Variable> variables_;
  /// How many variables each layer has.
  std::vector<std::size_t> layer_sizes_;
  std::size_t next_variable_ = 0;
  std::size_t next_layer_ = 0;
};

/// A scope whose nodes the backward pass runs again.
class TracedCheckpoint {
 public:
  TracedCheckpoint();

 private:
  NameScope scope_;
};

}  // namespace axial::detail::trace
