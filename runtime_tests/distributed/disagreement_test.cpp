// Every rank must throw, with the same cause, and the job must go on afterwards.
#include "ranks.hpp"

namespace {

bool is_last() { return world().rank() == world().size() - 1; }

/// What follows the name of the operation in the message of a `RankError`.
template <class Action>
std::string cause_of(Action action) {
  const std::string message = message_of<dist::RankError>(action);
  CHECK(item(all_reduce(mesh(), ones(Shape<>{}))) == world().size());
  return message.substr(message.find(": ") + 2);
}

}  // namespace

TEST_CASE("ranks that disagree all throw the cause") {
  if (world().size() == 1) return;
  const std::string last = std::to_string(world().size() - 1);
  const std::string over = " over Ranks=" + std::to_string(world().size());
  const std::string next = "the ranks disagree on what comes next: rank 0 is at ";
  const auto x = line<float>({1, 2});

  SUBCASE("on a size") {
    const auto own = zeros(grid(2, is_last() ? 4 : 3));
    const std::string cause = "the ranks disagree on the size of Column: 3 on rank 0, and 4 on rank " + last;
    CHECK(cause_of([&] { (void)all_reduce(mesh(), own); }) == cause);
    CHECK(cause_of([&] { (void)broadcast(mesh(), own); }) == cause);
    CHECK(cause_of([&] { (void)shard<Column>(mesh(), own); }) == cause);
    CHECK(cause_of([&] { (void)reduce_scatter<Row>(mesh(), own); }) == cause);
    CHECK(cause_of([&] { (void)all_gather<Row>(mesh(), as_shard<Row>(mesh(), own)); }) == cause);
    CHECK(cause_of([&] { dist::sum<Row>(mesh(), as_shard<Row>(mesh(), own)); }) == cause);
  }
  SUBCASE("on a length, however many there are") {
    Ints lengths(100, 3);
    lengths[70] = is_last() ? 1 : 2;
    CHECK(cause_of([&] { (void)all_reduce(mesh(), zeros(batch_of(lengths))); }) ==
          "the ranks disagree on the length of sequence 70 along Time: 2 on rank 0, and 1 on rank " + last);
  }
  SUBCASE("on the collective") {
    CHECK(cause_of([&] { is_last() ? dist::barrier(mesh()) : (void)all_reduce(mesh(), x); }) ==
          next + "all_reduce of float[Row]" + over + ", and rank " + last + " at barrier");
  }
  SUBCASE("on the elements") {
    CHECK(cause_of([&] {
            is_last() ? (void)all_reduce(mesh(), line<int>({1, 2})) : (void)all_reduce(mesh(), x);
          }) ==
          next + "all_reduce of float[Row]" + over + ", and rank " + last + " at all_reduce of int32_t[Row]" + over);
  }
  SUBCASE("on the root") {
    const std::string call = "broadcast of float[Row] with the root ";
    CHECK(cause_of([&] { (void)broadcast(mesh(), x, is_last() ? 1 : 0); }) ==
          next + call + "0" + over + ", and rank " + last + " at " + call + "1" + over);
  }
  SUBCASE("on the mesh") {
    CHECK(cause_of([&] { Mesh<Replicas, Pieces>(world(), Size<Pieces>{is_last() ? world().size() : 1}); }) ==
          next + "Mesh[Replicas, Pieces=1], and rank " + last +
              " at Mesh[Replicas, Pieces=" + std::to_string(world().size()) + "]");
  }
}

TEST_CASE("ranks that disagree on one line of a mesh stop the other lines too") {
  if (world().size() != 4) return;
  square();
  const auto x = line<float>({1, 2});
  CHECK(cause_of([&] { (void)all_reduce<Pieces>(square(), zeros(rows(is_last() ? 1 : 2))); }) ==
        "the ranks disagree on the size of Row: 2 on rank 2, and 1 on rank 3");
  CHECK(
      cause_of([&] { is_last() ? (void)all_reduce<Replicas>(square(), x) : (void)all_reduce<Pieces>(square(), x); }) ==
      "the ranks disagree on what comes next: rank 0 is at all_reduce of float[Row] over Pieces=2, and rank 3 at "
      "all_reduce of float[Row] over Replicas=2");
}
