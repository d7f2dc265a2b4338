#include "entry.hpp"

namespace axial::detail::tape {
namespace {

void destroy_buffer(Block* block) noexcept { delete static_cast<Buffer*>(block); }

}  // namespace

Buffer::Buffer(Storage inner, const void* start, std::int64_t elements)
    : Block(&destroy_buffer), values(std::move(inner)), first(start), count(elements) {}

Buffer* Buffer::of(const Storage* storage) {
  Block* const block = storage ? storage->block() : nullptr;
  return block && block->destroy == &destroy_buffer ? static_cast<Buffer*>(block) : nullptr;
}

Allocation enclose(Allocation values, std::int64_t count) {
  return {Storage(new Buffer(std::move(values.storage), values.data, count)), values.data};
}

Storage enclose_constant(Storage values) {
  Storage storage(new Buffer(std::move(values), nullptr, 0));
  note_write(storage);
  return storage;
}

void note_write(const Storage& storage) {
  if (Buffer* const buffer = Buffer::of(&storage)) buffer->is_written = true;
}

void check_current(const char* operation, const Storage& storage) {
  const Buffer* const buffer = Buffer::of(&storage);
  const Tape* const tape = Tape::current();
  if (!buffer || !buffer->is_rewound || (tape && tape->serial == buffer->kept_by)) return;
  fail<Error>(operation, {"a backward pass has put older values back into this tensor. Within the function that is "
                          "differentiated, copy it out with to<Space>(x)"});
}

void keep(const Storage& storage) {
  if (Buffer* const buffer = Buffer::of(&storage)) buffer->kept_by = Tape::current()->serial;
}

Entry::Entry(const Site& site) : site_(site), tape_(Tape::current()), out_(Buffer::of(site.out)) {
  if (site.out) check_current(site.operation, *site.out);
  for (int i = 0; i < site.input_count; ++i) {
    if (site.inputs[i]) check_current(site.operation, *site.inputs[i]);
  }
  if (tape_ && tape_->pauses > 0 && out_ && (must_undo() || Tape::is_own(site.operation, out_->shadow.get())))
    fail<Error>(site.operation, {"a function under checkpoint() may write only to tensors that it has made"});
}

Entry::~Entry() {
  if (!out_) return;
  out_->is_written = true;
  if (out_->shadow && !has_step_) out_->shadow->writer = nullptr;
}

Slot Entry::input(const std::shared_ptr<Shadow>& shadow, const Operand& layout) {
  if (!Tape::is_own(site_.operation, shadow.get()) || tape_->pauses > 0) return {};
  has_gradient_ = true;
  return {shadow, 0, layout};
}

Slot Entry::slot_of(const Storage* storage, const Operand& operand) {
  const Buffer* const buffer = Buffer::of(storage);
  if (!buffer) return {};
  Slot slot = input(buffer->shadow, operand);
  if (slot) slot.offset = buffer->offset_of(operand);
  return slot;
}

Slot Entry::input(int number, const Operand& operand) { return slot_of(site_.inputs[number], operand); }

Slot Entry::old_result(const Operand& operand) { return slot_of(site_.out, operand); }

Array Entry::keep(int number, const Operand& operand) const {
  if (!site_.inputs[number]) return {{}, operand};
  tape::keep(*site_.inputs[number]);
  return {*site_.inputs[number], operand};
}

Array Entry::keep_result(const Operand& operand) const {
  tape::keep(*site_.out);
  return {*site_.out, operand};
}

void Entry::push(const Operand& out, Positions written, Sink pull, Step::Write write) {
  if (!out_) fail<Error>(site_.operation, {"no gradient can flow through wrapped memory. Write to a tensor"});
  const bool is_first = !old_result(out);
  if (is_first) out_->shadow = tape_->new_shadow(computed_as(out.type), out_->count);
  tape_->steps.push_back({old_result(out), std::move(written), std::move(pull), is_first ? Step::Write::first : write});
  out_->shadow->writer = out_->is_written ? nullptr : &tape_->steps.back();
  has_step_ = true;
}

bool Entry::must_undo() const { return tape_ && out_ && out_->kept_by == tape_->serial; }

void Entry::push_undo(std::function<void()> restore) {
  record_action([storage = *site_.out, restore = std::move(restore)] {
    Buffer::of(&storage)->is_rewound = true;
    restore();
  });
}

void Entry::undo_if_needed(const Operand& out) {
  if (!must_undo()) return;
  const Positions positions(site_.joint);
  if (positions.is_empty()) return;
  push_undo([&engine = pass().engine(), positions, out, old = pass().copy(positions, out, out.type)] {
    engine.run(positions, kernels::Copy{positions.domain(), out, old.operand});
  });
}

void record(const Site& site) { const Entry entry(site); }

Sink sink_of(const char* operation, const Erased& x) {
  const Site site{operation, x.dims, nullptr, &x.storage, 1};
  Entry entry(site);
  const Slot slot = entry.input(0, x.operand);
  if (!slot) return nullptr;
  return [&pass = entry.pass(), slot, positions = Positions(x.dims)](const Array& adjoint) {
    pass.add(slot, positions, pass.read(positions, adjoint));
  };
}

void record_result(const char* operation, const Erased& out, Sink pull) {
  const Site site{operation, out.dims, out.storage, nullptr, 0};
  Buffer::of(out.storage)->is_written = false;
  Entry(site).push(out.operand, Positions(out.dims), std::move(pull));
}

}  // namespace axial::detail::tape
