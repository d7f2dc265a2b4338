// The axes are a for the batch, b for the new positions, which in a pool are the slots, and c for a key.
#include "../table.hpp"

namespace suite {
namespace {

enum class Slots : std::uint8_t { next, next_by_host, listed };

constexpr const char* slot_names[] = {"to the next slots", "with stale lengths", "to listed slots"};

void check_append(Trial& trial, Slots kind, const Element& element, const Geometry& is) {
  const std::int64_t sequences = is.grid.size(0);
  const Grid pool = is.grid.resized(1, is.grid.size(1) + 3);
  const Array keys = trial.input("keys", element, is.grid, is.in);
  const Array values = trial.input("values", element, is.grid, is.other);
  const Array key_pool = trial.output("key pool", element, pool, is.out);
  const Array value_pool = trial.output("value pool", element, pool, is.out);
  std::vector<std::int64_t> before(static_cast<std::size_t>(sequences) + 1);
  for (std::int64_t i = 0; i < sequences; ++i) before[i] = (i + 1) % 4;
  const Array lengths =
      trial.list("lengths", kind == Slots::next_by_host ? std::vector<std::int64_t>(before.size()) : before);
  const Array slots = trial.input("slots", lengths.element, is.grid, "ab");
  for (const Point& point : slots.grid) {
    const std::int64_t next = before[point.at[0]] + point.at[1];
    slots.set(point, static_cast<Number>(kind == Slots::listed ? pool.size(1) - 1 - next : next));
  }

  Append call{};
  call.domain = is.grid.domain();
  call.time_axis = 1;
  call.keys = keys.operand();
  call.values = values.operand();
  call.key_pool = key_pool.operand();
  call.slot_stride = std::exchange(call.key_pool.strides[1], 0);
  call.value_pool = value_pool.data();
  call.lengths = static_cast<std::int64_t*>(lengths.data());
  if (kind == Slots::next_by_host) call.true_lengths = before.data();
  if (kind == Slots::listed) {
    call.slots = slots.on_host();
    call.slot_count = slots.grid.count();
  }
  trial.run(call);

  for (const Point& point : is.grid) {
    const Point slot = point.with(1, static_cast<std::int64_t>(slots(point)));
    key_pool.expect_copy(slot, keys, point);
    value_pool.expect_copy(slot, values, point);
  }
  for (Point point; kind != Slots::listed && point.at[0] < sequences; ++point.at[0])
    lengths.expect(point, static_cast<Number>(before[point.at[0]] + is.grid.length(1, point)));
}

}  // namespace

void add_appends(Table& table) {
  // The last has several blocks, and more sequences than fit into a kernel's arguments.
  const Geometry geometries[] = {{{1, 1, 1}, "abc", "abc", "abc"},
                                 {{2, 3, 32}, "abc", "abc", "abc"},
                                 {Grid{3, 5, 19}.ragged('b', {5, 0, 2}), "abc", "abc+", "cBa"},
                                 {{70, 2, 9}, "bac", "abc", "abc"}};
  for (const Element& element : elements()) {
    for (const Slots kind : {Slots::next, Slots::next_by_host, Slots::listed}) {
      const auto add = [&](const Geometry& is) {
        table.add("Append", element, slot_names[static_cast<int>(kind)], is,
                  [=, &element](Trial& trial) { check_append(trial, kind, element, is); });
      };
      for (const Geometry& is : geometries) add(is);
      if (kind != Slots::listed) add({{2, 0, 4}, "abc", "abc", "abc"});
    }
  }
}

}  // namespace suite
