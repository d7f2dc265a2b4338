// Follows tensors from the operations that write them to those that read them.
#include <algorithm>
#include <axial/backend/reject.hpp>
#include <climits>
#include <unordered_set>

#include "recording.hpp"

namespace axial {
namespace detail::trace {
namespace {

/// The name of each error struct and its sentence, which CMake copies from their `static_assert`s.
constexpr std::pair<std::string_view, const char*> sentences[] = {
#include "sentences.inc"
};

/// Stands for the operation under way, which gets its number when it ends.
constexpr int open_node = INT_MAX;

std::uint64_t next_number() {
  static std::atomic<std::uint64_t> count{0};
  return ++count;
}

/// The storage of one tensor or view. It knows of no graph, so threads may trace one model, each into its own.
struct Handle : Block {
  Handle() : Block(&destroy_handle) {}

  static void destroy_handle(Block* block) noexcept { delete static_cast<Handle*>(block); }

  static Handle* of(const Storage& storage) {
    return storage.block() && storage.block()->destroy == &destroy_handle ? static_cast<Handle*>(storage.block())
                                                                          : nullptr;
  }

  std::uint64_t number = next_number();
  std::uint64_t buffer = number;
  /// An alias shares the `number`, but not this.
  std::uint64_t identity = number;
  /// Null until it is written.
  FormPtr form;
  /// For a graph that has not seen it made.
  std::string name;
  bool is_parameter = false;
};

thread_local std::vector<std::weak_ptr<Recording>> recordings;

int find(const std::unordered_map<std::uint64_t, int>& nodes, std::uint64_t number) {
  const auto found = nodes.find(number);
  return found == nodes.end() ? -1 : found->second;
}

void depend(Node& node, int input) {
  if (input >= 0 && input != open_node) node.inputs.push_back(input);
}

void read(Recording& graph, Node& reader, const Argument& argument) {
  if (argument.fault.graph == graph.serial) depend(reader, argument.fault.node);
  if (argument.is_number) reader.numbers.push_back(argument.number);
  const Handle* handle = Handle::of(argument.storage);
  if (!handle) return;
  int maker = find(graph.makers, handle->number);
  const int writer = find(graph.writers, handle->buffer);
  if (maker < 0 && writer < 0 && handle->form) {
    Node source;
    source.kind = handle->is_parameter ? Kind::parameter : Kind::input;
    source.operation = handle->is_parameter ? "parameter" : "input";
    source.name = handle->name;
    source.scope = handle->is_parameter ? graph.scope : 0;
    source.results = {handle->form};
    maker = graph.makers[handle->number] = append(graph, std::move(source));
  }
  if (maker > writer || handle->number != handle->buffer) depend(reader, maker);
  if (writer >= maker) depend(reader, writer);
}

/// Notes an operand of the operation under way, unless that has made it.
void note_operand(Recording& graph, const Argument& argument) {
  if (graph.differentiations == 0) return;
  const Handle* handle = Handle::of(argument.storage);
  if (argument.is_number || (handle && handle->form && find(graph.makers, handle->number) != open_node))
    graph.open_flow.operands.push_back(use_of(graph, argument));
}

/// Makes `storage` a result of the operation under way.
void touch(Recording& graph, const Storage& storage) {
  if (std::exchange(graph.makers[Handle::of(storage)->number], open_node) != open_node)
    graph.touched.push_back(storage);
}

void close(Recording& graph) {
  Node node = std::exchange(graph.open, {});
  const std::vector<Storage> touched = std::exchange(graph.touched, {});
  Flow flow = std::exchange(graph.open_flow, {});
  flow.calls = std::exchange(graph.calls, 0);
  // What several calls tell of themselves says little of the whole.
  if (flow.calls > 1) {
    node.detail.clear();
    node.numbers.clear();
  }
  for (const Storage& storage : touched) {
    if (!storage.is_sole_owner()) node.results.push_back(Handle::of(storage)->form);
  }
  if (node.inputs.empty() && node.kind != Kind::recurrence) {
    node.kind = Kind::input;
    node.cost = {};
  }
  const int number = node.results.empty() ? -1 : static_cast<int>(graph.nodes.size());
  for (const Storage& storage : touched) {
    const Handle& handle = *Handle::of(storage);
    graph.makers[handle.number] = number;
    const bool is_written = find(graph.writers, handle.buffer) == open_node;
    if (is_written) graph.writers[handle.buffer] = number;
    if (graph.differentiations == 0) continue;
    if (is_written) flow.written.push_back(handle.buffer);
    if (!storage.is_sole_owner()) flow.results.push_back({handle.identity, handle.buffer, handle.form, {number}});
  }
  if (number < 0) return;
  flow.node = append(graph, std::move(node));
  if (graph.differentiations > 0) graph.flows.push_back(std::move(flow));
}

Node* maker_of(const Handle& handle) {
  const auto graph = current();
  const int maker = graph ? find(graph->makers, handle.number) : -1;
  return maker < 0 || maker == open_node ? nullptr : &graph->nodes.data()[maker];
}

const Form::Axis* latest(const Recording& graph, int before, Signature name) {
  const auto found = graph.nodes_with_axis.find(name);
  if (found == graph.nodes_with_axis.end() || found->second.front() > before) return nullptr;
  const int node = *std::prev(std::upper_bound(found->second.begin(), found->second.end(), before));
  for (const FormPtr& form : graph.nodes.data()[node].results) {
    for (const Form::Axis& axis : form->axes) {
      if (axis.name == name) return &axis;
    }
  }
  return nullptr;
}

}  // namespace

void drop_repeats(std::vector<int>& nodes) {
  if (nodes.size() < 2) return;
  std::unordered_set<int> seen;
  for (const int node : std::exchange(nodes, {})) {
    if (seen.insert(node).second) nodes.push_back(node);
  }
}

int append(Recording& graph, Node node) {
  const auto number = static_cast<int>(graph.nodes.size());
  drop_repeats(node.inputs);
  graph.nodes.push_back(std::move(node));
  for (const FormPtr& form : graph.nodes.back().results) {
    if (!form) continue;
    for (const Form::Axis& axis : form->axes) graph.nodes_with_axis[axis.name].push_back(number);
  }
  return number;
}

std::shared_ptr<Recording> current() {
  while (!recordings.empty() && recordings.back().expired()) recordings.pop_back();
  return recordings.empty() ? nullptr : recordings.back().lock();
}

std::shared_ptr<Recording> start_recording() {
  auto graph = std::make_shared<Recording>();
  graph->serial = next_number();
  current();
  recordings.push_back(graph);
  return graph;
}

Allocation allocate() {
  auto* handle = new Handle;
  return {Storage(handle), handle};
}

Use use_of(Recording& graph, const Argument& tensor) {
  Node reader;
  read(graph, reader, tensor);
  const Handle* handle = Handle::of(tensor.storage);
  if (!handle) return {0, 0, nullptr, std::move(reader.inputs)};
  return {handle->identity, handle->buffer, handle->form, std::move(reader.inputs)};
}

Storage alias(const Storage& storage) {
  const Handle* handle = Handle::of(storage);
  if (!handle) return storage;
  Storage other = allocate().storage;
  Handle& same = *Handle::of(other);
  same.number = handle->number;
  same.buffer = handle->buffer;
  same.form = handle->form;
  same.name = handle->name;
  same.is_parameter = handle->is_parameter;
  return other;
}

std::uint64_t identity_of(const Storage& storage) { return Handle::of(storage) ? Handle::of(storage)->identity : 0; }

std::string name_of(const Storage& storage) {
  const Handle* handle = Handle::of(storage);
  if (!handle) return "";
  const Node* node = maker_of(*handle);
  return node ? node->name : handle->name;
}

OneOperation::OneOperation(const char* name) : recording_(current()) {
  if (!recording_) return;
  if (recording_->depth == 0) {
    recording_->open.operation = name;
    recording_->open.scope = recording_->scope;
  }
  ++recording_->depth;
}

OneOperation::~OneOperation() {
  if (recording_ && --recording_->depth == 0) close(*recording_);
}

void OneOperation::unroll(const std::vector<std::int64_t>& active, bool reversed) const {
  if (!recording_) return;
  recording_->open.kind = Kind::recurrence;
  recording_->open.active = active;
  recording_->open.is_reversed = reversed;
}

void record(const char* operation, const Work& work, const Arguments& arguments) {
  const Argument& out = arguments.front();
  Handle* const written = Handle::of(out.storage);
  const OneOperation one(operation);
  if (const auto graph = current()) {
    Node& node = graph->open;
    bool reads_tensor = false;
    for (const Argument& argument : arguments) {
      read(*graph, node, argument);
      if (&argument != &out) note_operand(*graph, argument);
      const Handle* handle = Handle::of(argument.storage);
      if (!handle) continue;
      reads_tensor = reads_tensor || &argument != &out;
      if (const FormPtr& form = argument.form ? argument.form : handle->form)
        node.cost.bytes +=
            static_cast<double>(std::min(form->valid, work.positions)) * static_cast<double>(form->element_size);
    }
    node.cost += {work.flops, 0, 0, work.is_copy && reads_tensor ? 1 : 0};
    node.detail = work.detail;
    if (node.kind == Kind::view) node.kind = Kind::operation;
    ++graph->calls;
    if (written) {
      touch(*graph, out.storage);
      graph->writers[written->buffer] = open_node;
    }
  }
  if (written && !written->form) written->form = out.form;
}

Storage record_view(const Argument& source, FormPtr form) {
  Storage storage = allocate().storage;
  Handle& view = *Handle::of(storage);
  view.form = std::move(form);
  if (Handle* whole = Handle::of(source.storage)) {
    view.buffer = whole->buffer;
    view.name = whole->name;
    view.is_parameter = whole->is_parameter;
  }
  const OneOperation one("view");
  if (const auto graph = current()) {
    read(*graph, graph->open, source);
    note_operand(*graph, source);
    // A buffer may be written through its views alone.
    if (Handle* whole = Handle::of(source.storage); whole && !whole->form) {
      whole->form = source.form;
      touch(*graph, source.storage);
    }
    touch(*graph, storage);
  }
  return storage;
}

void mark_input(const Argument& tensor) {
  Handle::of(tensor.storage)->form = tensor.form;
  if (const auto graph = current(); graph && graph->depth > 0) touch(*graph, tensor.storage);
}

void set_name(const Storage& storage, std::string_view name) {
  Handle* handle = Handle::of(storage);
  if (!handle) return;
  if (Node* node = maker_of(*handle))
    node->name = name;
  else if (handle->name != name)
    handle->name = name;
}

void mark_parameter(const Storage& storage) {
  Handle* handle = Handle::of(storage);
  if (!handle) return;
  if (!handle->is_parameter) handle->is_parameter = true;
  if (Node* node = maker_of(*handle); node && node->is_source()) node->kind = Kind::parameter;
}

Fault record_fault(const char* operation, Signature rule, const Arguments& arguments, const char* own_sentence) {
  Node node;
  node.kind = Kind::fault;
  node.operation = operation;
  const std::string error = type_in(rule());
  for (const auto& [name, sentence] : sentences) {
    if (error.substr(0, error.find('<')) != name) continue;
    node.detail = error;
    node.sentence = sentence;
  }
  if (own_sentence) {
    node.detail = error;
    node.sentence = own_sentence;
  }
  const auto graph = current();
  if (!graph) fail<ShapeError>(operation, {error.c_str(), ": ", node.sentence.c_str()});
  node.scope = graph->scope;
  for (const Argument& argument : arguments) {
    read(*graph, node, argument);
    if (argument.form) node.results.push_back(argument.form);
  }
  return {graph->serial, append(*graph, std::move(node))};
}

void guess_sizes(const DimsWriter& shape, Fault fault) {
  const auto graph = current();
  if (!graph || graph->serial != fault.graph) return;
  const auto before = [&](int axis) { return latest(*graph, fault.node, shape.name(axis)); };
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape.info(axis).size_slot >= 0) shape.set_size(axis, before(axis) ? before(axis)->size : 1);
  }
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const Table table = before(axis) && shape.info(axis).table_slot >= 0 ? before(axis)->table : nullptr;
    if (table &&
        (shape.is_packed(axis) || static_cast<std::int64_t>(table->values.size()) == shape.sequence_count(axis)))
      shape.set_table(axis, table);
  }
}

void mark_failed(const Argument& tensor, Fault fault) {
  Handle* handle = Handle::of(tensor.storage);
  const auto graph = current();
  if (!handle || !graph || graph->serial != fault.graph) return;
  if (!handle->form) handle->form = tensor.form;
  graph->makers[handle->number] = graph->writers[handle->buffer] = fault.node;
}

}  // namespace detail::trace

NameScope::NameScope(std::string_view name) : recording_(detail::trace::current()) {
  const auto graph = recording_.lock();
  if (!graph) return;
  graph->scopes.push_back({std::string(name), graph->scope});
  graph->scope = number_ = static_cast<int>(graph->scopes.size()) - 1;
}

NameScope::~NameScope() {
  const auto graph = recording_.lock();
  if (!graph) return;
  // Scopes on the heap may end in any order. Each stays open for those within it.
  detail::trace::Scope* const scopes = graph->scopes.data();
  scopes[number_].has_ended = true;
  while (scopes[graph->scope].has_ended) graph->scope = scopes[graph->scope].parent;
}

}  // namespace axial
