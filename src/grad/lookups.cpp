// The steps of gathers and scatters, of which each is the other's adjoint.
#include <optional>

#include "entry.hpp"

namespace axial::detail::tape {
namespace {

/// The ids of a call, for other arrays that lie as its indexed one does.
struct Ids {
  const Engine& engine;
  Positions positions;
  std::int64_t stride;
  std::int64_t limit;
  Array ids;

  Ids(const Entry& entry, const Site& site, const kernels::Lookup& call)
      : engine(entry.pass().engine()),
        positions(site.joint),
        stride(call.id_stride),
        limit(call.limit),
        ids(entry.keep(1, call.ids)) {}

  kernels::Lookup pair(const Operand& direct, const Operand& indexed) const {
    return {positions.domain(), stride, limit, direct, indexed, ids.operand, {}};
  }

  Array gather(const Pass& pass, const Operand& indexed) const {
    Array out = pass.dense(positions, indexed.type);
    // An id that the forward pass has skipped reads nothing.
    if (limit != kernels::no_limit && is_float(indexed.type) && !is_short_float(indexed.type))
      engine.fill(positions, out.operand, 0);
    engine.run(positions, kernels::Gather{pair(out.operand, indexed)});
    return out;
  }

  void scatter(const Operand& indexed, const Operand& direct, bool adds) const {
    engine.run(positions, kernels::Scatter{pair(direct, indexed), adds});
  }
};

struct ScatterStep {
  Pass& pass;
  Ids ids;
  bool adds;
  Slot updates;
  /// The elements of the result's buffer, and where in it the result starts.
  std::int64_t count;
  std::int64_t offset;
  /// Only if an id may be repeated.
  Array written = {};
  Array result = {};

  void operator()(const Array& adjoint) const {
    const Positions& positions = ids.positions;
    if (positions.is_empty()) return;
    if (updates && result.operand.data)
      pass.add(updates, positions, Fixed::product, {shares().operand, ids.gather(pass, adjoint.operand).operand});
    else if (updates)
      pass.add(updates, positions, ids.gather(pass, adjoint.operand));
    // An adjoint that comes with its storage ends here.
    if (!adds && !adjoint.storage.block()) ids.scatter(adjoint.operand, pass.zero(adjoint.operand.type), false);
  }

  /// Which update stayed shows in the result. Those with the same id and value share its gradient.
  Array shares() const {
    const Positions& positions = ids.positions;
    const Array stayed = pass.value(
        positions, Fixed::match,
        {pass.read(positions, ids.gather(pass, result.operand)).operand, pass.read(positions, written).operand});
    const Type type = stayed.operand.type;
    const Allocation memory = pass.engine().allocate(count, type);
    Operand counts = result.operand;
    counts.type = type;
    counts.data = static_cast<std::byte*>(memory.data) + offset * size_of(type);
    ids.scatter(counts, pass.zero(type), false);
    ids.scatter(counts, stayed.operand, true);
    const Array each = pass.value(positions, Fixed::quotient, {stayed.operand, ids.gather(pass, counts).operand});
    return pass.value(positions, Fixed::product, {stayed.operand, each.operand});
  }
};

}  // namespace

void record(const Site& site, const kernels::Gather& call, const Erased& indexed) {
  Entry entry(site);
  const Slot table = entry.input(0, call.indexed);
  if (!table) return;
  const bool is_shared = call.id_stride == 0 || may_overlap(Positions(indexed.dims), indexed.operand);
  const Ids ids(entry, site, call);
  entry.push(call.direct, ids.positions, [&pass = entry.pass(), ids, table, is_shared](const Array& adjoint) {
    if (ids.positions.is_empty()) return;
    // Threads keep apart by positions and ids, which here may name one element.
    std::optional<ThreadLimit> alone;
    if (is_shared) alone.emplace(1);
    ids.scatter(pass.open(table), adjoint.operand, true);
  });
}

void record(const Site& site, const kernels::Scatter& call) {
  Entry entry(site);
  if (entry.must_undo() && !Positions(site.joint).is_empty()) {
    const Ids ids(entry, site, call);
    entry.push_undo([ids, out = call.indexed, old = ids.gather(entry.pass(), call.indexed)] {
      ids.scatter(out, old.operand, false);
    });
  }
  const Slot updates = entry.input(0, call.direct);
  entry.old_result(call.indexed);
  if (!entry.has_gradient()) return;
  ScatterStep step{entry.pass(), Ids(entry, site, call), call.adds, updates, 0, 0};
  // The ids that the library makes name no element twice.
  if (updates && !call.adds && call.limit != kernels::no_limit) {
    step.written = entry.keep(0, call.direct);
    step.result = entry.keep_result(call.indexed);
  }
  if (const Buffer* const buffer = Buffer::of(site.out)) {
    step.count = buffer->count;
    step.offset = buffer->offset_of(call.indexed);
  }
  // Which elements it writes is not known, so none may stay unset in the shadow.
  note_write(*site.out);
  entry.push(call.indexed, {}, std::move(step), Step::Write::adds);
}

}  // namespace axial::detail::tape
