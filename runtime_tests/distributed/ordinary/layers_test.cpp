// What models do on shards beyond the rows of operations.inc: packed batches, heads, caches, layers and gradients.
#include <axial/custom.hpp>
#include <axial/grad.hpp>
#include <axial/graph.hpp>

#include "parts.hpp"

TEST_SUITE_BEGIN("shards");

namespace by_hand {
namespace {

struct Group : Static<2> {};
struct Pairs : Static<4> {};
struct Queries : Dynamic {};
struct Source : Ragged<Batch>, TimeRole {};

/// The first difference between `f` of each rank's range, and `whole`.
template <class F, class X>
std::string difference_over_ranks(const F& f, const X& whole) {
  std::vector<Share> shares;
  for (const Range range : three_parts) shares.push_back(share_of(f(range)));
  return difference(shares, table(whole));
}

const Shape<Batch, Time> five_sequences = batch_of({4, 0, 3, 5, 2});

TEST_CASE("packed sequences of a sharded batch attend to themselves, and to those of another packed axis") {
  const auto x = sample(Shape<Batch, Time, Depth>{five_sequences}, 1);
  const auto source = sample(Shape<Batch, Source, Depth>{Size<Batch>{5}, Lengths<Source>{1, 2, 0, 3, 2}}, 2);
  const auto decode = [](const auto& padded, const auto& others) {
    using B = detail::mp_front<detail::AxesOf<decltype(padded)>>;
    using P = Packed<B, Time>;
    const auto q = copy_time_flattened(padded);
    const auto k = rename<P, Prime<P>>(q);
    const auto own = attention<Prime<P>, Depth>(q, k, k, within_sequences, causal<P>);
    const auto encoded = copy_time_flattened(others);
    return attention<Packed<B, Source>, Depth>(own, encoded, encoded, within_sequences);
  };
  const auto on_rank = [&](Range range) { return decode(part_of<Batch>(x, range), part_of<Batch>(source, range)); };
  CHECK(difference_over_ranks(on_rank, decode(x, source)) == "");
}

TEST_CASE("unpacking a sharded batch keeps the lengths of a second ragged axis") {
  const auto x = sample(Shape<Batch, Time, Target>{five_sequences, Lengths<Target>{1, 2, 0, 3, 2}}, 1);
  const auto on_rank = [&](Range range) {
    return copy_time_unflattened(copy_time_flattened(part_of<Batch>(x, range)));
  };
  CHECK(difference_over_ranks(on_rank, x) == "");
}

TEST_CASE("sharded heads pass through a layer, a split, rope, a cache and a merge") {
  const auto x = sample(Shape<Batch, Time, Hidden>{batch_of({3, 2})}, 1);
  const auto weight = random_normal(Shape<Queries, Hidden>{Size<Queries>{5 * 8}}, 2);
  const auto attend = [&](const auto& w, auto heads) {
    using Q = detail::mp_front<detail::AxesOf<decltype(w)>>;
    using H = decltype(heads);
    const auto q = rope<Time, Pairs>(split<Q, H, Group, Pairs>(nn::Linear<Hidden, Q>(w)(x)));
    const auto k = sum<Group>(q);
    nn::KvCache<float, Host, Batch, Time, H, Pairs> cache({Shape<Batch, H>{q.shape()}, Size<Time>{8}});
    cache.append(k, k);
    return merge_as<Q, H, Group, Pairs>(cache.template attend<Pairs>(q, sliding_window(2)));
  };
  const auto on_rank = [&](Range range) {
    return attend(part_of<Queries>(weight, {8 * range.begin, 8 * range.end}), Part<Row>{});
  };
  CHECK(difference_over_ranks(on_rank, attend(weight, Row{})) == "");
}

TEST_CASE("a cache over a sharded batch follows a beam search") {
  const auto keys = random_normal(Shape<Batch, Beam, Depth>{Size<Batch>{5}, Size<Beam>{2}}, 1);
  const auto search = [](const auto& k) {
    using B = detail::mp_front<detail::AxesOf<decltype(k)>>;
    nn::KvCache<float, Host, B, Beam, Time, Depth> cache({k.shape(), Size<Time>{4}});
    cache.append(k, k);
    const auto choices = beam_search<Depth>(k, 2);
    cache.reorder(choices.src_beams);
    const auto next = select_src_beams(k, choices.src_beams) * choices.scores;
    cache.append(next, next);
    return cache.template attend<Depth>(next);
  };
  CHECK(difference_over_ranks([&](Range range) { return search(part_of<Batch>(keys, range)); }, search(keys)) == "");
}

TEST_CASE("with options for each row, a shard of the batch draws its part of the tokens") {
  const auto logits = random_normal(Shape<Batch, Vocab>{Size<Batch>{5}, Size<Vocab>{50}}, 1);
  const auto options = [](Range range) {
    std::vector<SampleOptions> list;
    for (auto row = range.begin; row < range.end; ++row) list.push_back({1, 0, 1, static_cast<std::uint64_t>(row)});
    return list;
  };
  const auto on_rank = [&](Range range) { return axial::sample<Vocab>(part_of<Batch>(logits, range), options(range)); };
  CHECK(difference_over_ranks(on_rank, axial::sample<Vocab>(logits, options({0, 5}))) == "");
}

TEST_CASE("BatchNorm takes sharded channels, and ctc_loss the entries of a sharded batch") {
  const auto x = sample(Shape<Batch, Time, Channel>{five_sequences, Size<Channel>{5}}, 1);
  const auto normalize = [](const auto& frames) {
    using C = detail::mp_back<detail::AxesOf<decltype(frames)>>;
    return nn::BatchNorm<C>(Size<C>{size<C>(frames)})(frames, nn::Mode::training);
  };
  CHECK(difference_over_ranks([&](Range range) { return normalize(part_of<Channel>(x, range)); }, normalize(x)) == "");

  const auto labels = full<Index<Channel>>(Shape<Batch, Source>{Size<Batch>{5}, Lengths<Source>{2, 0, 1, 2, 1}}, 1);
  const auto losses = [&](Range range) {
    return ctc_loss(part_of<Batch>(x, range), part_of<Batch>(labels, range), per_entry);
  };
  CHECK(difference_over_ranks(losses, ctc_loss(x, labels, per_entry)) == "");
}

TEST_CASE("the gradient by a shard is its part of the whole gradient") {
  const auto x = sample(Shape<Batch, Time, Depth>{five_sequences}, 1);
  const auto loss = [](const auto& padded) {
    using P = Packed<detail::mp_front<detail::AxesOf<decltype(padded)>>, Time>;
    const auto q = copy_time_flattened(padded);
    const auto k = rename<P, Prime<P>>(q);
    const auto losses = mse(attention<Prime<P>, Depth>(q, k, k, within_sequences, causal<P>), tanh(q), per_entry);
    // Each rank sums its own entries.
    return sum<AllAxes>(detail::split_as<Shape<Row, Depth>, P, 1>("local", losses));
  };
  const auto on_rank = [&](Range range) {
    return grad(loss, Data<Part<Batch>, Time, Depth>(part_of<Batch>(x, range)));
  };
  CHECK(difference_over_ranks(on_rank, grad(loss, x)) == "");
}

TEST_CASE("in a Sketch, a sum over a shard is a red node that names the dist:: form") {
  const Graph graph;
  sum<Batch>(placeholder<float, Sketch>("x", Shape<Part<Batch>, Depth>{Size<Part<Batch>>{2}}));
  const std::vector<std::string> errors = graph.errors();
  REQUIRE(errors.size() == 1);
  CHECK(errors[0].find("ShardedAxis<Batch, Shape<Shard<Batch, Ranks>, Depth>>") != std::string::npos);
  CHECK(errors[0].find("dist::sum<Axis>(mesh, x)") != std::string::npos);
}

}  // namespace
}  // namespace by_hand

TEST_SUITE_END();
