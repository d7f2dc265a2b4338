// Three properties of every operation: a sequence gives the same result alone and in a batch, padding changes nothing,
// and neither does the storage order.
#include <rapidcheck.h>

#include <algorithm>

#include "support/operation_tables.hpp"

TEST_SUITE_BEGIN("property");

namespace {

using reference::Table;

using Inputs = OperandsIn<Host>;
using Frames = decltype(Inputs::x);
using Listed = Operation<Host, Table>;

/// Half of the cases have one size on all axes, so that no mix-up of axes is caught by their sizes.
Inputs generate(std::int64_t shortest) {
  const auto pick = [](std::int64_t low, std::int64_t high) {
    return *rc::gen::resize(100, rc::gen::inRange(low, high + 1));
  };
  const bool equal = pick(0, 1) == 1;
  const std::int64_t batch = pick(1, 4);
  const std::int64_t time = equal ? batch : pick(1, 9);
  Ints sequence_lengths;
  for (std::int64_t b = 0; b < batch; ++b) sequence_lengths.push_back(pick(shortest, time));
  const Shape<Batch, Time, Channel> shape{Size<Batch>{batch}, Size<Time>{time}, Lengths<Time>{sequence_lengths},
                                          Size<Channel>{equal ? batch : pick(1, 10)}};
  const auto seed = static_cast<std::uint64_t>(pick(0, 1000));
  return {poisoned(random_normal(shape, seed), 0), poisoned(random_normal(shape, seed + 1), 0),
          poisoned(argmax<Channel>(random_normal(shape, seed + 2)), 0)};
}

template <class... Order>
Frames stored_as(const Frames& x) {
  return transpose<Batch, Time, Channel>(Data<Order...>(transpose<Order...>(x)));
}

Frames in_any_order(const Frames& x) {
  const std::vector<Frames (*)(const Frames&)> orders{stored_as<Batch, Channel, Time>, stored_as<Time, Batch, Channel>,
                                                      stored_as<Time, Channel, Batch>, stored_as<Channel, Batch, Time>,
                                                      stored_as<Channel, Time, Batch>};
  return orders[*rc::gen::resize(100, rc::gen::inRange(0, 5))](x);
}

template <class X>
auto alone(const X& x, std::int64_t b) {
  return slice<Time>(slice<Batch>(x, b, b + 1), 0, lengths<Time>(x)[b]);
}

/// The seed is fixed, unless RC_PARAMS sets another.
void for_each_operation(void (*property)(const Listed&, const Inputs&)) {
  setenv("RC_PARAMS", "seed=20240229 max_success=25", 0);
  for (const Listed& operation : host_operations()) {
    CHECK_MESSAGE(
        rc::check(operation.name, [&] { property(operation, generate((operation.needs & no_empty) != 0 ? 1 : 0)); }),
        std::string(operation.name));
  }
}

}  // namespace

TEST_CASE("a sequence gives the same result alone and in a batch") {
  for_each_operation([](const Listed& operation, const Inputs& in) {
    if ((operation.needs & mixes_batch) != 0) return;
    const Table together = operation.run(in);
    for (std::int64_t b = 0; b < size<Batch>(in.x); ++b) {
      const Table single = operation.run({alone(in.x, b), alone(in.y, b), alone(in.ids, b)});
      RC_ASSERT(reference::difference(reference::select(together, "Batch", b), reference::select(single, "Batch", 0),
                                      1e-5) == "");
    }
  });
}

TEST_CASE("NaN and invalid ids in the padding change nothing") {
  for_each_operation([](const Listed& operation, const Inputs& in) {
    const Inputs spoiled{poisoned(Data<Batch, Time, Channel>(in.x), junk),
                         poisoned(Data<Batch, Time, Channel>(in.y), inf),
                         poisoned(Labels<Channel, Batch, Time>(in.ids), -(1LL << 40))};
    RC_ASSERT(reference::difference(operation.run(spoiled), operation.run(in), 0) == "");
  });
}

TEST_CASE("the storage order of the operands changes nothing") {
  for_each_operation([](const Listed& operation, const Inputs& in) {
    const Inputs reordered{in_any_order(in.x), in_any_order(in.y), transpose<Batch, Time>(copy_as_time_major(in.ids))};
    RC_ASSERT(reference::difference(operation.run(reordered), operation.run(in), 1e-5) == "");
  });
}

TEST_SUITE_END();
