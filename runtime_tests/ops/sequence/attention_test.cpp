#include <cmath>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("attention");

namespace {

using reference::Table;

struct Reply : Ragged<Batch>, TimeRole {};

/// `change(position, score)` may alter each scaled score.
template <class Change>
Table attend(const Table& q, const Table& k, const Table& v, double factor, Change change) {
  Table scores = reference::dot(q, k, {"Depth"});
  for (auto& [position, score] : scores) score = change(position, score * factor);
  return reference::dot(reference::softmax(scores, "Prime<Time>"), v, {"Prime<Time>"});
}

template <class Q, class K, class V>
Table attend(const Q& q, const K& k, const V& v) {
  return attend(table(q), table(k), table(v), 1 / std::sqrt(3.0), [](const auto&, double score) { return score; });
}

Shape<Batch, Time, Key> pairs(const Ints& queries, const Ints& keys) { return {batch_of(queries), Lengths<Key>{keys}}; }

}  // namespace

TEST_CASE("attention matches the reference, with NaN in the padding") {
  for (const auto& shape : {pairs({3, 0, 7, 1}, {5, 2, 0, 18}), pairs({50}, {9}), pairs({0}, {0}), pairs({}, {})}) {
    const auto q = sample(Shape<Batch, Time, Heads, Depth>{shape}, 1);
    const auto k = sample(Shape<Heads, Depth, Key, Batch>{shape}, 2);
    const auto v = sample(Shape<Batch, Key, Heads, Depth>{shape}, 3);
    const Data<Batch, Time, Heads, Depth> y = attention<Key, Depth>(q, k, v);
    CHECK(mismatch(y, attend(q, k, v)) == "");
    CHECK(y.shape() == q.shape());
  }
}

TEST_CASE("keys and values may lack axes of the queries, and have their own") {
  const auto shape = pairs({4, 2}, {3, 6});
  const auto q = sample(Shape<Depth, Time, Batch, Heads>{shape}, 1);
  const auto k = sample(Shape<Batch, Key, Depth>{shape}, 2);
  const auto v = sample(Shape<Hidden, Key, Row>{Size<Key>{6}, rows(3)}, 3);
  const Data<Hidden, Row, Time, Batch, Heads> y = attention<Key, Depth>(q, k, v);
  CHECK(mismatch(y, attend(q, k, v)) == "");
  const auto learned = sample(Shape<Depth>{}, 4);
  CHECK(mismatch(attention<Key, Depth>(learned, k, k), attend(learned, k, k)) == "");
  const auto wide_q = cast<double>(q);
  const auto wide_k = cast<double>(k);
  CHECK(mismatch(attention<Key, Depth>(wide_q, wide_k, wide_k), attend(wide_q, wide_k, wide_k), 1e-12) == "");
  const auto short_q = cast<Half>(q);
  const auto short_k = cast<Half>(k);
  CHECK(mismatch(attention<Key, Depth>(short_q, short_k, short_k), attend(short_q, short_k, short_k), 2e-3) == "");
  CHECK_THROWS_AS((attention<Key, Depth>(q, k, with_lengths<Key>(k, {3, 5}))), ShapeError);
}

TEST_CASE("the values alone may bring the batch axis and its lengths") {
  const auto v = from_values(Shape<Batch, Key>{Size<Batch>{2}, Lengths<Key>{3, 1}}, {1, 2, 6, 5, junk, junk});
  const auto k = zeros(Shape<Key, Depth>{Size<Key>{3}});
  const Data<Batch> y = attention<Key, Depth>(zeros(Shape<Depth>{}), k, v);
  CHECK(mismatch(y, {{{{"Batch", 0}}, 3}, {{{"Batch", 1}}, 5}}) == "");
}

TEST_CASE("options scale, shift and hide scores") {
  const Ints query_lengths{2, 26, 6};
  const Ints key_lengths{5, 26, 3};
  const auto shape = pairs(query_lengths, key_lengths);
  const auto q = sample(Shape<Batch, Heads, Time, Depth>{shape}, 1);
  const auto k = sample(Shape<Batch, Key, Depth>{shape}, 2);
  const auto shift = sample(Shape<Key, Heads, Time>{shape}, 3);
  const auto keep = sample(Shape<Batch, Key>{shape}, 4) > -0.5;
  const Table shifts = table(shift);
  const Table kept = table(keep);
  const auto change = [&](const reference::Position& at, double score) {
    const std::int64_t b = at.at("Batch"), t = at.at("Time"), key = at.at("Prime<Time>");
    const bool seen =
        key - key_lengths[b] <= t - query_lengths[b] && kept.at({{"Batch", b}, {"Prime<Time>", key}}) != 0;
    return seen ? score + shifts.at({{"Prime<Time>", key}, {"Heads", at.at("Heads")}, {"Time", t}}) : -inf;
  };
  CHECK(mismatch(attention<Key, Depth>(q, k, k, mask(keep), causal<Time>, bias(shift), scale(0.25)),
                 attend(table(q), table(k), table(k), 0.25, change)) == "");
}

TEST_CASE("long sequences match attention composed from dot and softmax") {
  const auto shape = pairs({100, 2}, {1100, 700});
  const auto q = random_normal(Shape<Batch, Time, Channel>{shape, Size<Channel>{24}}, 1);
  const auto k = random_normal(Shape<Batch, Key, Channel>{shape, q.shape()}, 2);
  const auto composed = dot<Key>(softmax<Key>(dot<Channel>(q, k) / std::sqrt(24.0)), k);
  CHECK(mismatch(attention<Key, Channel>(q, k, k), table(composed)) == "");
}

TEST_CASE("a causal query is aligned to the end of its keys") {
  const auto k = zeros(Shape<Key, Depth>{Size<Key>{3}});
  const auto v = from_values(Shape<Key>{k.shape()}, {3, 6, 9});
  const auto queries = [](int count) { return zeros(Shape<Time, Depth>{Size<Time>{count}}); };
  CHECK(mismatch(attention<Key, Depth>(queries(1), k, v, causal<Time>), {{{{"Time", 0}}, 6}}) == "");
  const auto more = from_values(Shape<Time>{Size<Time>{5}}, {0, 0, 3, 4.5, 6});
  CHECK(mismatch(attention<Key, Depth>(queries(5), k, v, causal<Time>), table(more)) == "");
}

TEST_CASE("what a hidden key holds does not matter") {
  const auto k = from_values(Shape<Key, Feature<1>>{Size<Key>{3}}, {0, 0, junk});
  const auto v = from_values(Shape<Key>{k.shape()}, {2, 4, inf});
  const auto q = zeros(Shape<Time, Feature<1>>{Size<Time>{3}});
  CHECK(mismatch(attention<Key, Feature<1>>(q, k, v, causal<Time>),
                 table(from_values(Shape<Time>{q.shape()}, {2, 3, junk}))) == "");
  CHECK(to_vector(attention<Key, Feature<1>>(q, k, v, mask(v < 5))) == Floats{3, 3, 3});
  CHECK(to_vector(attention<Key, Feature<1>>(q, k, v, mask(v < 0))) == Floats{0, 0, 0});
}

TEST_CASE("uniform attention averages over time in either storage order") {
  const auto x = from_values(batch_of({2, 2}), {1, 3, 10, 30});
  const auto q = zeros(Shape<Batch, Time, Depth>{x.shape()});
  const auto k = rename<Time, Key>(q);
  CHECK(to_vector(attention<Key, Depth>(q, k, rename<Time, Key>(x))) == Floats{2, 2, 20, 20});
  CHECK(to_vector(attention<Key, Depth>(q, k, rename<Time, Key>(copy_as_time_major(x)))) == Floats{2, 2, 20, 20});
}

TEST_CASE("within_sequences, a packed batch attends as the padded one does") {
  using Tokens = Packed<Batch, Time>;
  for (const Ints& sequence_lengths : {Ints{3, 0, 70, 1}, Ints{5}, Ints{0, 0}, Ints{}}) {
    const auto x = sample(Shape<Batch, Time, Heads, Depth>{batch_of(sequence_lengths)}, 1);
    const auto padded = rename<Time, Key>(x);
    const auto q = copy_time_flattened(x);
    const auto k = rename<Tokens, Prime<Tokens>>(q);
    CHECK(mismatch(copy_time_unflattened(attention<Prime<Tokens>, Depth>(q, k, k, within_sequences)),
                   attend(x, padded, padded)) == "");
    CHECK(mismatch(copy_time_unflattened(attention<Prime<Tokens>, Depth>(q, k, k, causal<Tokens>, within_sequences)),
                   table(attention<Key, Depth>(x, padded, padded, causal<Time>))) == "");
  }
}

TEST_CASE("within_sequences takes temporaries of 16 bits, with the packed axis innermost") {
  using Tokens = Packed<Batch, Time>;
  const auto x = sample<Half>(Shape<Batch, Time, Depth>{batch_of({3, 0, 70, 1})}, 1);
  const auto queries = [&] { return copy_move_axis<Depth, 0>(copy_time_flattened(x)); };
  const auto keys = [&] { return rename<Tokens, Prime<Tokens>>(queries()); };
  CHECK(mismatch(copy_time_unflattened(attention<Prime<Tokens>, Depth>(queries(), keys(), keys(), within_sequences)),
                 attend(x, rename<Time, Key>(x), rename<Time, Key>(x)), 2e-3) == "");
}

TEST_CASE("packed keys may have lengths of their own, for as many sequences") {
  using Source = Packed<Batch, Time>;
  const auto v = copy_time_flattened(from_values(batch_of({2, 1}), {1, 3, 10, junk}));
  const auto k = zeros(Shape<Source, Depth>{v.shape()});
  const auto queries = [](const Ints& sequence_lengths) {
    return copy_time_flattened(rename<Time, Reply>(zeros(Shape<Batch, Time, Depth>{batch_of(sequence_lengths)})));
  };
  CHECK(to_vector(attention<Source, Depth>(queries({1, 2}), k, v, within_sequences)) == Floats{2, 10, 10});
  CHECK(message_of<ShapeError>([&] {
          attention<Source, Depth>(queries({1, 1, 1}), k, v, within_sequences);
        }).rfind("attention: within_sequences needs equal numbers of sequences", 0) == 0);
}

TEST_SUITE_END();
