// A recorded graph.
#pragma once

#include <axial/backend/recorder.hpp>
#include <unordered_map>

namespace axial::detail::trace {

struct Form {
  struct Axis {
    Signature name;
    std::int64_t size;
    bool is_static;
    Table table;
  };

  std::string element;
  std::int64_t element_size;
  std::vector<Axis> axes;
  std::int64_t padded;
  std::int64_t valid;
  /// As `to_string` gives the shape.
  std::string text;
};

/// The positions outside the padding. Those of an operation's joint shape may be too many, and then saturate.
std::int64_t valid_count(const Dims& dims);

struct Cost {
  double flops = 0;
  double bytes = 0;
  std::int64_t parameters = 0;
  std::int64_t copies = 0;

  Cost& operator+=(const Cost& other) {
    flops += other.flops;
    bytes += other.bytes;
    parameters += other.parameters;
    copies += other.copies;
    return *this;
  }
};

enum class Kind : std::uint8_t { input, parameter, operation, view, recurrence, fault };

struct Node {
  Kind kind = Kind::view;
  std::string operation;
  /// The axes that it works along, the functions that it fuses, or its error struct.
  std::string detail;
  /// The user's.
  std::string name;
  int scope = 0;
  /// Earlier nodes.
  std::vector<int> inputs;
  std::vector<double> numbers;
  /// For a fault, its operands.
  std::vector<FormPtr> results;
  Cost cost;
  /// A fault without one only follows another.
  std::string sentence;
  /// For a recurrence, the sequences at each step.
  std::vector<std::int64_t> active;
  bool is_reversed = false;

  bool is_source() const { return kind == Kind::input || kind == Kind::parameter; }
};

struct Scope {
  std::string name;
  int parent;
  bool has_ended = false;
};

struct Recording {
  std::uint64_t serial = 0;
  std::vector<Node> nodes;
  /// The first holds all, and each is followed at once by those within it.
  std::vector<Scope> scopes{{"", -1}};
  int scope = 0;

  /// By their numbers: the node that made each tensor or view, and the last one that wrote to each buffer.
  std::unordered_map<std::uint64_t, int> makers;
  std::unordered_map<std::uint64_t, int> writers;

  /// For each axis, the nodes whose results have it.
  std::unordered_map<Signature, std::vector<int>> nodes_with_axis;

  /// The operation under way.
  int depth = 0;
  int calls = 0;
  Node open;
  std::vector<Storage> touched;
};

/// Keeps only the first of each of the `nodes`.
void drop_repeats(std::vector<int>& nodes);

/// A recording that takes this thread's operations for as long as it is the latest that lives.
std::shared_ptr<Recording> start_recording();

}  // namespace axial::detail::trace
