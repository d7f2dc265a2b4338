// Recording one call.
#pragma once

#include <deque>

#include "pass.hpp"

namespace axial::detail::tape {

class Tape : public std::enable_shared_from_this<Tape> {
 public:
  explicit Tape(const Engine& engine);

  /// The one that this thread records on, or null.
  static Tape*& current();

  std::shared_ptr<Shadow> new_shadow(Type type, std::int64_t count);
  /// Whether `shadow` is one of this thread's tape. Throws if it is one of another that is being recorded.
  static bool is_own(const char* operation, const Shadow* shadow);

  /// Runs and drops the steps from the last down to that number.
  void unwind(std::size_t first);

  const std::uint64_t serial;
  Pass pass;
  std::deque<Step> steps;
  int pauses = 0;
  int recomputations = 0;
  /// How many ranks record the same function; 0 for this one alone.
  int ranks = 0;

 private:
  void run(const Step& step);
};

/// The storage of a tensor in `Grad`.
struct Buffer : Block {
  Buffer(Storage inner, const void* start, std::int64_t elements);

  /// Null for memory that a user has wrapped.
  static Buffer* of(const Storage* storage);

  std::int64_t offset_of(const Operand& operand) const {
    return (static_cast<const std::byte*>(operand.data) - static_cast<const std::byte*>(first)) / size_of(operand.type);
  }

  Storage values;
  const void* first;
  std::int64_t count;
  /// Null for a constant.
  std::shared_ptr<Shadow> shadow;
  /// The serial number of the last tape that has kept the values.
  std::uint64_t kept_by = 0;
  bool is_written = false;
  /// Whether a backward pass has put older values back.
  bool is_rewound = false;
};

/// Finds the slots of a call's operands, keeps their values, and adds the step. The step holds all that it captures.
class Entry {
 public:
  explicit Entry(const Site& site);
  Entry(const Entry&) = delete;
  Entry& operator=(const Entry&) = delete;
  /// The result counts as written.
  ~Entry();

  Slot input(int number, const Operand& operand);
  Slot input(const std::shared_ptr<Shadow>& shadow, const Operand& layout);
  /// The slot that the result has before the call.
  Slot old_result(const Operand& operand);

  /// Whether one of the slots so far was not null. Only then may the functions below be called.
  bool has_gradient() const { return has_gradient_; }

  /// It lasts as long as the steps.
  Pass& pass() const { return tape_->pass; }

  /// An operand whose present values the step can read. Those of the result are the ones after the call.
  Array keep(int number, const Operand& operand) const;
  Array keep_result(const Operand& operand) const;

  /// Adds the step. `write` counts only if the result had a gradient before.
  void push(const Operand& out, Positions written, Sink pull, Step::Write write = Step::Write::replaces);

  /// Whether an earlier step needs the values that the call overwrites. This one may be called in any case.
  bool must_undo() const;
  /// Adds a step that puts them back. `restore` writes to the result.
  void push_undo(std::function<void()> restore);
  /// The same if it must, for a call that writes all `positions` of `out`.
  void undo_if_needed(const Operand& out);

 private:
  Slot slot_of(const Storage* storage, const Operand& operand);

  const Site& site_;
  Tape* tape_;
  Buffer* out_;
  bool has_gradient_ = false;
  bool has_step_ = false;
};

}  // namespace axial::detail::tape
