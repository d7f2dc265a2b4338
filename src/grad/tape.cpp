#include <atomic>
#include <axial/backend/host/replacing_blocks.hpp>

#include "entry.hpp"

namespace axial::detail::tape {
namespace {

std::uint64_t next_tape_serial() {
  static std::atomic<std::uint64_t> last{0};
  return ++last;
}

}  // namespace

Tape::Tape(const Engine& engine) : serial(next_tape_serial()), pass(engine) {}

Tape*& Tape::current() {
  thread_local Tape* tape = nullptr;
  return tape;
}

std::shared_ptr<Shadow> Tape::new_shadow(Type type, std::int64_t count) {
  return std::make_shared<Shadow>(Shadow{weak_from_this(), type, count});
}

bool Tape::is_own(const char* operation, const Shadow* shadow) {
  const std::shared_ptr<Tape> tape = shadow ? shadow->tape.lock() : nullptr;
  if (tape && tape.get() != current()) {
    fail<Error>(operation, {"the tensor belongs to a gradient that another thread or an enclosing call is recording"});
  }
  return tape != nullptr;
}

void Tape::run(const Step& step) {
  if (!step.out) return step.pull({});
  Shadow& shadow = *step.out.shadow;
  shadow.writer = nullptr;
  if (!shadow.adjoint.data) return;
  if (step.write == Step::Write::first) {
    const Operand operand = step.out.operand();
    return step.pull({std::exchange(shadow.adjoint, {}).storage, operand, step.out.offset == 0 ? shadow.count : 0});
  }
  const Operand own = pass.open(step.out);
  if (step.written.is_empty()) return;
  if (step.write == Step::Write::replaces_own_input) {
    const Array adjoint = pass.copy(step.written, own, own.type);
    pass.engine().fill(step.written, own, 0);
    return step.pull(adjoint);
  }
  step.pull({{}, own});
  if (step.write == Step::Write::replaces) pass.engine().fill(step.written, own, 0);
}

void Tape::unwind(std::size_t first) {
  while (steps.size() > first) {
    const Step step = std::move(steps.back());
    steps.pop_back();
    run(step);
  }
}

Recording::Recording(const Engine& engine)
    : tape_(std::make_shared<Tape>(engine)), enclosing_(std::exchange(Tape::current(), tape_.get())) {
  if (!enclosing_) kernels::cpu::start_replacing_blocks();
}

Recording::~Recording() {
  Tape::current() = enclosing_;
  if (!enclosing_) kernels::cpu::stop_replacing_blocks();
}

void Recording::watch(const Storage& storage, const void* first, std::int64_t count, Type type) {
  Buffer& buffer = *Buffer::of(&storage);
  buffer.first = first;
  buffer.count = count;
  buffer.shadow = parameters_.emplace_back(tape_->new_shadow(computed_as(type), count));
}

void Recording::seed(const Erased& result) {
  const double share = tape_->ranks > 1 ? 1.0 / tape_->ranks : 1;
  if (const Sink sink = sink_of("grad", result)) sink(tape_->pass.number(share, computed_as(result.operand.type)));
}

void Recording::run_backwards() {
  tape_->unwind(0);
  holds_share() = tape_->ranks > 1;
}

Allocation Recording::next_gradient() {
  const Slot all{parameters_[taken_++]};
  tape_->pass.open(all);
  return std::exchange(all.shadow->adjoint, {});
}

bool is_recording() { return Tape::current() && Tape::current()->pauses == 0; }

void record_action(std::function<void()> action) {
  Tape::current()->steps.push_back({{}, {}, [action = std::move(action)](const Array& /*none*/) { action(); }});
}

void share_among(const char* operation, int ranks) {
  Tape* const tape = Tape::current();
  if (!tape || ranks == 1) return;
  if (tape->ranks > 0 && tape->ranks != ranks)
    fail<Error>(operation, {"one gradient cannot be shared by worlds of ", tape->ranks, " and of ", ranks, " ranks"});
  tape->ranks = ranks;
}

bool is_shared() { return Tape::current() && Tape::current()->ranks > 1; }

bool& holds_share() {
  thread_local bool holds = false;
  return holds;
}

Pause::Pause() { ++Tape::current()->pauses; }

Pause::~Pause() { --Tape::current()->pauses; }

void recompute(const std::function<void()>& forward) {
  Tape& tape = *Tape::current();
  const std::size_t first = tape.steps.size();
  // An exception ends the whole pass, and the tape with it.
  ++tape.recomputations;
  forward();
  --tape.recomputations;
  tape.unwind(first);
}

bool is_recomputing() { return Tape::current() && Tape::current()->recomputations > 0; }

}  // namespace axial::detail::tape
