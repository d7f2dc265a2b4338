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
  /// The bytes that one rank sends to others.
  double sent = 0;

  Cost& operator+=(const Cost& other) {
    flops += other.flops;
    bytes += other.bytes;
    parameters += other.parameters;
    copies += other.copies;
    sent += other.sent;
    return *this;
  }
};

enum class Kind : std::uint8_t { input, parameter, operation, view, recurrence, fault, gradient };

/// It starts the name of an adjoint.
inline constexpr const char* gradient_sign = "∇";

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
  /// The axes of a mesh along which it joins ranks, as in "Ranks=4".
  std::string over;
  /// The bytes that its adjoint would send.
  double sent_back = 0;
  /// A fault without one only follows another.
  std::string sentence;
  /// For a recurrence, the sequences at each step.
  std::vector<std::int64_t> active;
  bool is_reversed = false;
  /// Whether it belongs to a backward pass.
  bool is_backward = false;

  bool is_source() const { return kind == Kind::input || kind == Kind::parameter; }
};

struct Scope {
  std::string name;
  int parent;
  bool has_ended = false;
  /// Whether a backward pass runs it again.
  bool is_checkpoint = false;
  bool is_backward = false;
};

/// A tensor or view as a node reads or gives it. A number has no `form`.
struct Use {
  std::uint64_t identity = 0;
  std::uint64_t buffer = 0;
  FormPtr form = nullptr;
  /// Those that its elements come from.
  std::vector<int> nodes = {};
};

/// What a backward pass must know of a node, besides what a picture shows.
struct Flow {
  int node = -1;
  int calls = 0;
  /// In the order in which its calls read them, with repeats.
  std::vector<Use> operands;
  std::vector<Use> results;
  /// Buffers.
  std::vector<std::uint64_t> written;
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

  /// The nodes have flows only while a function is being differentiated.
  int differentiations = 0;
  std::vector<Flow> flows;

  /// The operation under way.
  int depth = 0;
  int calls = 0;
  Node open;
  Flow open_flow;
  std::vector<Storage> touched;
};

/// Keeps only the first of each of the `nodes`.
void drop_repeats(std::vector<int>& nodes);

/// A recording that takes this thread's operations for as long as it is the latest that lives.
std::shared_ptr<Recording> start_recording();

/// The one that takes them now, or null.
std::shared_ptr<Recording> current();

/// Gives the number of the new node.
int append(Recording& graph, Node node);

/// Reads `tensor`, so that it has a node even if it is an input.
Use use_of(Recording& graph, const Argument& tensor);

/// Another storage for the same tensor. Only its `identity` tells it apart.
Storage alias(const Storage& storage);

/// 0 for what is not traced.
std::uint64_t identity_of(const Storage& storage);

/// What the user has called it, if anything.
std::string name_of(const Storage& storage);

}  // namespace axial::detail::trace
