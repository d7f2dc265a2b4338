#include "ranks.hpp"

namespace {

/// 0 + 1 + ... for the ranks.
int sum_of_ranks() { return world().size() * (world().size() - 1) / 2; }

}  // namespace

TEST_CASE("a mesh names the ranks row-major") {
  const int rank = world().rank(), size = world().size();
  CHECK(mesh().rank() == rank);
  CHECK(mesh().size<Ranks>() == size);
  CHECK(world().local_size() <= size);
  CHECK(square().size<Replicas>() * square().size<Pieces>() == size);
  CHECK(square().rank<Replicas>() * square().size<Pieces>() + square().rank<Pieces>() == rank);
  CHECK(message_of<ShapeError>([] { Mesh<Replicas, Pieces>(world(), Size<Pieces>{5}); }) ==
        "Mesh: the world has " + std::to_string(size) + " ranks, which do not fill Mesh[Replicas, Pieces=5]");
  CHECK(message_of<ShapeError>([] { Mesh<Ranks>(world(), Size<Ranks>{0}); }) ==
        "Mesh: a mesh has from 1 to 16777216 ranks, which Ranks of size 0 does not allow");
}

TEST_CASE("the first ranks get what is left over") {
  const std::vector<Ints> begins{{0, 7}, {0, 4, 7}, {0, 3, 5, 7}, {0, 2, 4, 6, 7}};
  const Ints& cuts = begins.at(world().size() - 1);
  const auto all = line<float>({0, 1, 2, 3, 4, 5, 6});
  Floats expected;
  for (std::int64_t i = cuts[world().rank()]; i < cuts[world().rank() + 1]; ++i) expected.push_back(float(i));
  const Data<Of<Row>> own = shard<Row>(mesh(), all);
  CHECK(to_vector(own) == expected);
  CHECK(dist::size<Row>(mesh(), own) == 7);
  CHECK(mesh().part(21, 3).begin == 3 * cuts[world().rank()]);
  CHECK(mesh().part(21, 3).end == 3 * cuts[world().rank() + 1]);
  CHECK(message_of<ShapeError>([&] { (void)shard<Row>(mesh(), all, 2); }) ==
        "shard: the size 7 cannot be cut at multiples of 2");
}

TEST_CASE("lengths go with a sharded batch") {
  const Ints all{5, 2, 3};
  const dist::Part part = mesh().part(3);
  CHECK(lengths<Time>(shard<Batch>(mesh(), frames(1))) == Ints(all.begin() + part.begin, all.begin() + part.end));
}

TEST_CASE("all_gather undoes shard along any axis, of any view") {
  const auto x = frames(1, {5, 0, 3});
  CHECK(unlike(all_gather<Batch>(mesh(), shard<Batch>(mesh(), x)), x, 0) == "");
  CHECK(unlike(all_gather<Time>(mesh(), shard<Time>(mesh(), x)), x, 0) == "");
  const auto channels = shard<Channel>(mesh(), x);
  CHECK(unlike(all_gather<Channel>(mesh(), channels), x, 0) == "");
  CHECK(unlike(all_gather<Channel>(mesh(), transpose<Time, Of<Channel>, Batch>(channels)),
               transpose<Time, Channel, Batch>(x), 0) == "");

  const auto ids = from_values<Index<Vocab>>(Shape<Hidden>{}, {9, 8, 7, 6, 5, 4});
  const Labels<Vocab, Hidden> whole = all_gather<Hidden>(mesh(), shard<Hidden>(mesh(), ids));
  CHECK(to_vector(whole) == to_vector(ids));
  CHECK(to_vector(all_gather<Row>(mesh(), shard<Row>(mesh(), line<float>({})))).empty());
}

TEST_CASE("each rank may bring its own batch, with its own padding") {
  const int rank = world().rank();
  const auto own = as_shard<Batch>(mesh(), poisoned(full(batch_of({rank + 1, 1}), rank), junk));
  Ints all_lengths;
  Floats sums, at_time(world().size());
  for (int other = 0; other < world().size(); ++other) {
    all_lengths.insert(all_lengths.end(), {other + 1, 1});
    sums.insert(sums.end(), {float(other * (other + 1)), float(other)});
    for (int t = 0; t <= other; ++t) at_time[t] += float(t == 0 ? 2 * other : other);
  }
  const auto all = all_gather<Batch>(mesh(), own);
  CHECK(lengths<Time>(all) == all_lengths);
  CHECK(to_vector(sum<Time>(all)) == sums);
  CHECK(to_vector(dist::sum<Batch>(mesh(), own)) == at_time);
  CHECK(unlike(all_gather<Batch>(mesh(), dist::softmax<Batch>(mesh(), own)), softmax<Batch>(all)) == "");
  CHECK(item(sum<AllAxes>(dist::local<Batch>(own))) == rank * (rank + 2));
  CHECK(lengths<Time>(as_shard<Batch>(mesh(), dist::local<Batch>(own))) == Ints{rank + 1, 1});
}

TEST_CASE("parts that make no whole are refused") {
  const auto three = as_shard<Row>(mesh(), line<float>({1, 2, 3, 4, 5, 6, 7}));
  CHECK(message_of<ShapeError>([&] { (void)all_gather<Hidden>(mesh(), rename<Of<Row>, Of<Hidden>>(three)); }) ==
        "all_gather: Hidden has the static size 6, but would need " + std::to_string(7 * world().size()));
  if (world().size() == 1) return;
  CHECK(message_of<ShapeError>([&] { (void)all_gather<Time>(mesh(), as_shard<Time>(mesh(), three_and_two())); }) ==
        "all_gather: sequence 1 along Time ends at 2, but another rank continues it at 3");
}

TEST_CASE("all_reduce adds the ranks' tensors, and leaves its operand") {
  const int rank = world().rank(), size = world().size();
  const auto x = frames(1);
  auto own = x + rank;
  const auto expected = x * size + sum_of_ranks();
  CHECK(unlike(all_reduce(mesh(), own), expected) == "");
  CHECK(unlike(all_reduce(square(), transpose<Channel, Time, Batch>(own)), transpose<Channel, Time, Batch>(expected)) ==
        "");
  CHECK(unlike(own, x + rank, 0) == "");

  const float* buffer = own.data();
  CHECK(all_reduce(mesh(), std::move(own)).data() == buffer);
  CHECK(to_vector(all_reduce(mesh(), line<std::int64_t>({-rank, std::int64_t{1} << 60}))) ==
        Ints{-sum_of_ranks(), std::int64_t{size} << 60});
  CHECK(item(all_reduce<Pieces>(square(), ones(Shape<>{}))) == square().size<Pieces>());
}

TEST_CASE("16-bit floats are added as float, and rounded once") {
  // In Half, 2048 + 1 is 2048.
  const auto own = full<Half>(rows(1), world().rank() == 0 ? 2048 : 1);
  const auto expected = cast<Half>(full(rows(1), 2047 + world().size()));
  CHECK(unlike(all_reduce(mesh(), own), expected, 0) == "");
  CHECK(unlike(reduce_scatter<Row>(mesh(), own), shard<Row>(mesh(), expected), 0) == "");
}

TEST_CASE("reduce_scatter gives each rank its part of the sum") {
  const auto x = frames(1);
  const auto total = x * world().size() + sum_of_ranks();
  CHECK(unlike(reduce_scatter<Batch>(mesh(), x + world().rank()), shard<Batch>(mesh(), total)) == "");
  CHECK(unlike(reduce_scatter<Channel>(mesh(), x + world().rank()), shard<Channel>(mesh(), total)) == "");
}

TEST_CASE("broadcast copies from the root") {
  const int last = world().size() - 1;
  const auto own = frames(1) + world().rank();
  CHECK(unlike(broadcast(mesh(), own), frames(1), 0) == "");
  CHECK(unlike(broadcast(square(), own * 1, last), frames(1) + last, 0) == "");
  const std::string text = std::string(1000, 'x') + '\0' + "end";
  CHECK(broadcast(mesh(), world().rank() == last ? text : "other", last) == text);
  CHECK(message_of<IndexError>([&] { (void)broadcast(mesh(), own, 4); }) ==
        "broadcast: the root 4 is none of the " + std::to_string(last + 1) + " ranks");
}

TEST_CASE("a mesh of two axes splits two axes of a tensor") {
  const auto x = frames(1);
  const auto own = shard<Channel, Pieces>(square(), shard<Batch, Replicas>(square(), x));
  CHECK(unlike(all_gather<Channel>(square(), all_gather<Batch>(square(), own)), x, 0) == "");
  CHECK(unlike(dist::mean<Batch, Channel>(square(), own), mean<Batch, Channel>(x)) == "");
  CHECK(unlike(dist::max<Batch, Channel>(square(), own), max<Batch, Channel>(x), 0) == "");
  CHECK(unlike(dist::sum<Channel>(square(), own), shard<Batch, Replicas>(square(), sum<Channel>(x))) == "");
  const auto batch = shard<Batch, Replicas>(square(), x);
  CHECK(unlike(all_reduce(square(), batch), batch * square().size<Pieces>()) == "");
}

TEST_CASE("a process alone keeps the buffer of an expiring operand") {
  const Mesh<Ranks> alone;
  auto x = frames(1);
  const float* buffer = x.data();
  const auto again = broadcast(alone, all_reduce(alone, all_gather<Batch>(alone, shard<Batch>(alone, std::move(x)))));
  CHECK(again.data() == buffer);
  CHECK(unlike(again, frames(1), 0) == "");
}
