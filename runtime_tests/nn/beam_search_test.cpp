#include <axial/nn.hpp>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("search");

namespace search {

using Scores = Data<Batch, Beam, Vocab>;
using Cache = nn::KvCache<float, Host, Batch, Beam, Time, Heads, Depth>;

Scores scores_of(std::int64_t beams, const Floats& values) {
  return from_values(Shape<Batch, Beam, Vocab>{Size<Batch>{1}, Size<Beam>{beams}, Size<Vocab>{values.size() / beams}},
                     values);
}

template <class X>
Ints ids(const X& x) {
  return to_vector(cast<std::int64_t>(x));
}

TEST_CASE("a step takes the best of all hypotheses and labels") {
  const Scores scores = scores_of(2, {1, 5, 2, 4, 0, 6});
  const auto [src_beams, labels, best] = beam_search(scores, 3);
  CHECK(ids(src_beams) == Ints{1, 0, 1});
  CHECK(ids(labels) == Ints{2, 1, 0});
  CHECK(to_vector(best) == Floats{6, 5, 4});
  CHECK(ids(beam_search<Vocab>(transpose<Vocab, Beam, Batch>(scores), 3).labels) == Ints{2, 1, 0});
  CHECK(to_vector(beam_search(select(scores, Index<Beam>{0}), 4).scores) == Floats{5, 2, 1, -inf});
  CHECK(to_vector(beam_search(slice<Batch>(scores, 0, 0), 2).scores).empty());
  CHECK_THROWS_AS(beam_search(scores, 0), ShapeError);
}

TEST_CASE("keep_beams and gold targets") {
  const Scores scores = scores_of(2, {1, 5, 2, 4, 0, 6});
  const auto kept = beam_search(scores, 4, keep_beams);
  CHECK(ids(kept.src_beams) == Ints{0, 0, 1, 1});
  CHECK(ids(kept.labels) == Ints{1, 2, 2, 0});
  CHECK_THROWS_AS(beam_search(scores, 3, keep_beams), ShapeError);

  const auto label = [](int id) { return full<Index<Vocab>>(Shape<Batch>{Size<Batch>{1}}, id); };
  CHECK(to_vector(beam_search(scores, 3, gold(label(1))).scores) == Floats{6, 5, 0});
  CHECK(to_vector(beam_search(scores, 3, gold(label(2))).scores) == Floats{5, 4, 6});
  CHECK(ids(beam_search(scores, 2, gold(label(0), zeros<Index<Beam>>(Shape<>{}))).src_beams) == Ints{1, 0});
  CHECK(to_vector(beam_search(scores, 4, gold(label(1)), keep_beams).scores) == Floats{2, 5, 6, 0});
  CHECK_THROWS_AS(beam_search(scores, 3, gold(label(3))), IndexError);
  CHECK(to_vector(scores) == Floats{1, 5, 2, 4, 0, 6});
}

TEST_CASE("padded labels are no candidates") {
  using Ragged = Data<Batch, Beam, Target>;
  const Shape<Batch, Beam, Target> shape{Size<Batch>{3}, Size<Beam>{2}, Lengths<Target>{1, 3, 2}};
  const Ragged scores = from_values(shape, {-inf, 9, 9, 1, 9, 9, 1, 5, 2, 4, junk, 6, -inf, -inf, junk, -inf, 3, junk});
  const auto best = beam_search(scores, 4);
  CHECK(ids(best.src_beams) == Ints{1, 0, 0, 0, 1, 1, 0, 1, 1, 0, 0, 1});
  CHECK(ids(best.labels) == Ints{0, 0, 0, 0, 1, 2, 1, 0, 1, 0, 1, 0});

  const auto label = [](const Ints& each) { return from_values<Index<Target>>(Shape<Batch>{Size<Batch>{3}}, each); };
  const auto labels = label({0, 2, 1});
  for (std::int64_t b = 0; b < 3; ++b) {
    const auto alone = rename<Target, Vocab>(select(scores, Index<Batch>{b}));
    const auto own = cast<Index<Vocab>>(cast<int>(select(labels, Index<Batch>{b})));
    const auto compare = [&](const auto& together, const auto& single) {
      CHECK(ids(select(together.src_beams, Index<Batch>{b})) == ids(single.src_beams));
      CHECK(ids(select(together.labels, Index<Batch>{b})) == ids(single.labels));
      CHECK(mismatch(select(together.scores, Index<Batch>{b}), table(single.scores), 0) == "");
    };
    for (const int beams : {2, 4, 8}) {
      compare(beam_search(scores, beams), beam_search(alone, beams));
      compare(beam_search(scores, beams, keep_beams), beam_search(alone, beams, keep_beams));
      compare(beam_search(scores, beams, gold(labels)), beam_search(alone, beams, gold(own)));
      compare(beam_search(scores, beams, gold(labels), keep_beams), beam_search(alone, beams, gold(own), keep_beams));
    }
  }
  CHECK_THROWS_AS(beam_search(scores, 2, gold(label({1, 2, 1}))), IndexError);
  CHECK_THROWS_AS(filter_ended_scores(scores, zeros<bool>(Shape<>{}), Index<Target>{1}), IndexError);
  CHECK(message_of<ShapeError>([&] {
          beam_search(Ragged(with_lengths<Target>(scores, {1, 0, 2})), 2);
        }) == "beam_search: sequence 1 along Target has length 0, and needs at least 1");
}

TEST_CASE("the default blank is each sequence's own last label") {
  const Shape<Batch, Time, Target> shape{batch_of({2, 2}), Lengths<Target>{2, 3}};
  const auto logits = from_values(shape, {1, 0, junk, 0, 1, junk, 0, 1, 0, 0, 0, 1});
  const auto decoded = ctc_greedy_decode<Target>(logits);
  CHECK(lengths<Time>(decoded) == Ints{1, 1});
  CHECK(ids(decoded) == Ints{0, 1});
  CHECK_THROWS_AS(ctc_greedy_decode<Target>(logits, 2), IndexError);
}

TEST_CASE("a state of the previous step does not meet the new scores") {
  const Scores logits = scores_of(2, {1, 5, 2, 4, 0, 6});
  const auto first = beam_search(logits, 2);
  const auto state = select_src_beams(from_values(Shape<Batch>{Size<Batch>{1}}, {7}), first.src_beams) + first.scores;
  const auto second = beam_search(logits + first.scores, 2);
  CHECK(message_of<ShapeError>([&] { state + second.scores; }) ==
        "operator+: the search steps of Beam differ: 1 and 2. Reorder what is older by src_beams");
  CHECK_THROWS_AS(sum<Batch>(state.copy_move_axis<Beam, 0>()) + second.scores, ShapeError);
  CHECK_THROWS_AS(concat<Batch>(state, second.scores), ShapeError);
  CHECK_THROWS_AS(beam_search(logits, 2).scores + first.scores, ShapeError);
  CHECK(to_vector(select_src_beams(state, second.src_beams) + second.scores) == Floats{24, 23});
  CHECK(to_vector(rename<Beam, Beam>(state) + second.scores) == Floats{24, 23});

  const auto wider = beam_search(logits + second.scores, 3);
  CHECK(size<Beam>(get_combined_beam(state, wider.scores, logits, Shape<>{})) == 3);
  CHECK_THROWS_AS(get_combined_beam(state, beam_search(logits, 2).scores), ShapeError);
  CHECK_THROWS_AS(get_combined_beam(logits, scores_of(3, {1, 2, 3})), ShapeError);
}

TEST_CASE("an ended hypothesis can only end again") {
  const auto ended = from_values<bool>(Shape<Beam>{Size<Beam>{2}}, {true, false});
  CHECK(to_vector(filter_ended_scores(scores_of(2, {junk, 5, 2, 4, 0, 6}), ended, Index<Vocab>{1})) ==
        Floats{-inf, 0, -inf, 4, 0, 6});
  CHECK_THROWS_AS(filter_ended_scores(scores_of(2, {1, 2}), ended, Index<Vocab>{1}), IndexError);
}

TEST_CASE("a wide enough beam finds what exhaustive search does") {
  // The model's state is the number whose digits in base 3 are the labels so far, after a 1. Label 0 ends.
  const Shape<Batch, Row, Vocab> shape{Size<Batch>{20}, Size<Row>{81}, Size<Vocab>{3}};
  const auto model = log_softmax<Vocab>(random_normal(shape, 5) - from_values(Shape<Vocab>{shape}, {2, 0, 0}));
  const auto search = [&](std::int64_t beams) {
    auto state = ones<std::int64_t>(Shape<Batch, Beam>{shape, Size<Beam>{1}});
    auto scores = zeros(state.shape());
    auto ended = zeros<bool>(state.shape());
    for (int step = 0; step < 4; ++step) {
      const auto choices = beam_search(
          filter_ended_scores(gather(model, cast<Index<Row>>(state)), ended, Index<Vocab>{0}) + scores, beams);
      state = select_src_beams(state, choices.src_beams) * 3 + cast<std::int64_t>(choices.labels);
      scores = choices.scores;
      ended = choices.labels == Index<Vocab>{0};
    }
    return to_vector(select(state, Index<Beam>{0}));
  };
  Ints best;
  for (const auto b : indices<Batch>(model)) {
    std::pair<float, std::int64_t> top{-inf, 0};
    for (int whole = 81; whole < 162; ++whole) {
      float score = 0;
      for (int unit = 27; unit > 0; unit /= 3) {
        const int before = whole / unit / 3;
        const int label = whole / unit % 3;
        score += before % 3 != 0 ? model(b, Index<Row>{before}, Index<Vocab>{label}) : label == 0 ? 0 : -inf;
      }
      top = std::max(top, {score, whole});
    }
    best.push_back(top.second);
  }
  CHECK(search(27) == best);
  CHECK(search(1) != best);
}

TEST_CASE("one query sees all cached keys") {
  nn::KvCache<float, Host, Batch, Time, Feature<1>> cache({Size<Batch>{1}, Size<Time>{3}});
  const auto values = from_values(Shape<Batch, Time, Feature<1>>{batch_of({3})}, {3, 6, 9});
  cache.append(zeros_like(values), values);
  CHECK(to_vector(cache.attend<Feature<1>>(slice<Time>(values, 2, 3))) == Floats{6});
  CHECK(message_of<ShapeError>([&] { cache.append(last<Time>(values), last<Time>(values)); }) ==
        "KvCache::append: sequence 0 along Time would have length 4, and the capacity is 3");
  CHECK(to_vector(cache.values()) == Floats{3, 6, 9});
  cache.truncate(1);
  cache.append(last<Time>(values), last<Time>(values));
  CHECK(to_vector(cache.values()) == Floats{3, 9});
  CHECK(to_vector(cache.lengths_tensor()) == Ints{2});
  cache.clear();
  CHECK(to_vector(cache.attend<Feature<1>>(last<Time>(values))) == Floats{0});
  CHECK_THROWS_AS(cache.truncate(Lengths<Time>{1, 1}), ShapeError);
}

TEST_CASE("a cache gives what copying and reordering the keys would") {
  const Shape<Batch, Beam, Time, Heads, Depth> limits{Size<Batch>{2}, Size<Beam>{3}, Size<Time>{30}};
  Cache cache(limits);
  const auto prefix = sample(Shape<Time, Batch, Heads, Depth>{batch_of({4, 1})}, 1);
  cache.append(prefix, prefix * 2);
  const auto to_keys = [](const auto& x) { return rename<Time, Key>(x); };
  CHECK(mismatch(cache.attend<Depth>(prefix),
                 table(attention<Key, Depth>(prefix, to_keys(prefix), to_keys(prefix * 2), causal<Time>))) == "");

  auto plain =
      copy_compatible_to(prefix, Shape<Batch, Beam, Time, Heads, Depth>{prefix.shape(), Size<Beam>{3}}, unbroadcast);
  for (std::uint64_t step = 0; step < 20; ++step) {
    const Ints counts = step % 5 == 4 ? Ints{2, 0} : Ints{1, 1};
    const auto added =
        sample(Shape<Batch, Beam, Time, Heads, Depth>{batch_of(counts), Size<Beam>{size<Beam>(plain)}}, step);
    cache.append(added, added * 2);
    plain = concat<Time>(plain, added);
    CHECK(mismatch(cache.attend<Depth>(added, scale(1)),
                   table(attention<Key, Depth>(added, to_keys(plain), to_keys(plain * 2), causal<Time>, scale(1)))) ==
          "");
    const Shape<Batch, Beam> beams{Size<Batch>{2}, Size<Beam>{step % 7 == 3 ? 1 : 3}};
    const auto sources = cast<Index<Beam>>(cast<int>(random_uniform(beams, step) * size<Beam>(plain)));
    cache.reorder(sources);
    plain = gather(plain, sources);
    if (step == 9) {
      cache.truncate(Lengths<Time>{8, 5});
      plain = with_lengths<Time>(plain, {8, 5});
    }
    CHECK(mismatch(cache.keys(), table(plain), 0) == "");
  }
}

TEST_CASE("reordering moves no key, and a cache that was not reordered throws") {
  Cache cache({Size<Batch>{1}, Size<Beam>{2}, Size<Time>{5000}});
  const auto first = beam_search(scores_of(1, {1, 2}), 2);
  const auto many = zeros(Shape<Batch, Beam, Time, Heads, Depth>{first.scores.shape(), Size<Time>{4000}});
  cache.append(many, many);
  const auto second = beam_search(scores_of(2, {1, 2, 3, 4}) + first.scores, 2);
  const auto key = zeros(Shape<Batch, Beam, Heads, Depth>{second.scores.shape()});
  CHECK_THROWS_AS(cache.append(key, key), ShapeError);
  CHECK_THROWS_AS(cache.attend<Depth>(key), ShapeError);
  CHECK_THROWS_AS(cache.reorder(full<Index<Beam>>(second.scores.shape(), 2)), IndexError);

  // With the cache of freed memory emptied, a copy of the keys would show up in it.
  set_cache_limit(0);
  set_cache_limit(std::size_t{256} << 20);
  cache.reorder(second.src_beams);
  CHECK(cached_bytes() == 0);
  cache.append(key, key);
  CHECK(lengths<Time>(cache.shape()) == Ints{4001});
}

}  // namespace search

TEST_SUITE_END();
