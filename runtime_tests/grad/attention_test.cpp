// The gradients of attention and of `grouped_dot`, against those of the plain operations that they stand for.
#include <algorithm>
#include <axial/grad.hpp>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("gradients of attention");

namespace attention_test {

/// Each `Row` of the queries is a head of its own, and all share the keys.
template <class Space>
struct Inputs {
  BOOST_HANA_DEFINE_STRUCT(Inputs, (Tensor<float, Space, Batch, Time, Row, Channel>, q),
                           (Tensor<float, Space, Batch, Key, Channel>, k),
                           (Tensor<float, Space, Key, Batch, Column>, v),
                           (Tensor<float, Space, Row, Key, Batch>, offsets), (Tensor<float, Space, Column>, gain));
};

Inputs<Host> inputs(const Ints& queries, const Ints& keys, std::int64_t heads, std::int64_t depth) {
  const Shape<Batch, Time, Key, Row, Channel, Column> sizes{batch_of(queries), Lengths<Key>{keys}, grid(heads, 16),
                                                            Size<Channel>{depth}};
  return {random_normal(Shape<Batch, Time, Row, Channel>{sizes}, 1),
          random_normal(Shape<Batch, Key, Channel>{sizes}, 2), random_normal(Shape<Key, Batch, Column>{sizes}, 3),
          random_normal(Shape<Row, Key, Batch>{sizes}, 4), random_normal(Shape<Column>{sizes}, 5)};
}

template <class X, class Gain>
auto loss_of(const X& x, const Gain& gain) {
  return sum<Batch, Time, Row, Column>(tanh(layer_norm<Column>(x, gain, gain * 1, 1)));
}

const auto fused = [](const auto& x) {
  return loss_of(attention<Key, Channel>(x.q, x.k, x.v, bias(x.offsets), scale(0.5)), x.gain);
};

const auto composed = [](const auto& x) {
  return loss_of(dot<Key>(softmax<Key>(dot<Channel>(x.q, x.k) * 0.5 + x.offsets), x.v), x.gain);
};

TEST_CASE("grouped heads and a bias get the gradients of a softmax between two products") {
  for (Inputs<Host> x :
       {inputs({3, 0, 2, 30}, {4, 2, 0, 9}, 2, 5), inputs({2, 1}, {3, 2}, 1, 0), inputs({}, {}, 2, 5)}) {
    x = {poisoned(x.q, junk), poisoned(x.k, junk), poisoned(x.v, junk), poisoned(x.offsets, junk), x.gain};
    const Inputs<Host> found = grad(fused, x);
    const Inputs<Host> expected = grad(composed, x);
    CHECK(mismatch(found.q, table(expected.q), 1e-4) == "");
    CHECK(mismatch(found.k, table(expected.k), 1e-4) == "");
    CHECK(mismatch(found.v, table(expected.v), 1e-4) == "");
    CHECK(mismatch(found.offsets, table(expected.offsets), 1e-4) == "");
  }
}

TEST_CASE("the gradients of attention and a norm have the same bits on any number of threads") {
  // Threads share the strips of the first, the sequences of the second, and both in the third.
  for (const auto& x : {inputs({700}, {330}, 1, 16), inputs(Ints(90, 7), Ints(90, 9), 4, 16),
                        inputs({9, 500, 20}, {30, 400, 3}, 2, 16)}) {
    const auto on = [&](int threads) {
      const ThreadLimit limit(threads);
      const Inputs<Host> g = grad(fused, x);
      return std::array{to_vector(g.q), to_vector(g.k), to_vector(g.v), to_vector(g.offsets), to_vector(g.gain)};
    };
    const auto alone = on(1);
    for (const int threads : {2, 3}) CHECK((on(threads) == alone));
  }
}

TEST_CASE("the memory of attention's gradient grows with the length, not with its square") {
  const ThreadLimit alone(1);
  // The cache ends up with every block that was needed.
  const auto bytes_for = [](std::int64_t length) {
    const Inputs<Host> x = inputs({length}, {length}, 1, 1);
    set_cache_limit(0);
    set_cache_limit(std::size_t{256} << 20);
    grad(fused, x);
    return cached_bytes();
  };
  const std::size_t small = bytes_for(256);
  CHECK(small > 256 * 16 * sizeof(float));
  CHECK(bytes_for(1024) < 5 * small);
}

TEST_CASE("a packed batch gets the gradient of the padded one, also from one tensor in all three roles") {
  using Tokens = Packed<Batch, Time>;
  const auto padded = [](const auto& x) {
    const auto k = rename<Time, Key>(x);
    return sum<Batch, Time, Channel>(tanh(attention<Key, Channel>(x, k, k, causal<Time>, sliding_window(20))));
  };
  const auto packed = [](const auto& x) {
    const auto q = copy_time_flattened(x);
    const auto k = rename<Tokens, Prime<Tokens>>(q);
    return sum<Tokens, Channel>(
        tanh(attention<Prime<Tokens>, Channel>(q, k, k, causal<Tokens>, sliding_window(20), within_sequences)));
  };
  for (const Ints& sequence_lengths : {Ints{3, 0, 70, 1}, Ints{5}, Ints{0, 0}}) {
    const auto x = sample(Shape<Batch, Time, Channel>{batch_of(sequence_lengths), Size<Channel>{3}}, 1);
    CHECK(mismatch(grad(packed, x), table(grad(padded, x))) == "");
  }
}

TEST_CASE("a query of NaN whose result is not used spoils no gradient") {
  // The first query weights both keys with 1/2, so their scores get -1/2 and 1/2.
  const auto q = from_values(Shape<Column, Channel>{Size<Column>{2}, Size<Channel>{1}}, {3, junk});
  const auto first = [](const auto& keys, const auto& queries, const auto& values) {
    return select<Column>(attention<Row, Channel>(queries, keys, values), 0) * 1;
  };
  CHECK(to_vector(grad(first, ones(Shape<Row, Channel>{rows(2), q.shape()}), q, line<float>({1, 3}))) ==
        Floats{-1.5, 1.5});
}

TEST_CASE("queries, keys and values may be parts of one tensor") {
  const auto parts = [](const auto& x, auto attend) {
    const auto k = rename<Time, Key>(x);
    return sum<Batch, Time, Channel>(tanh(attend(select<Row>(x, 2), select<Row>(k, 0), select<Row>(k, 1))));
  };
  const auto at_once = [](const auto& q, const auto& k, const auto& v) {
    return attention<Key, Channel>(q, k, v, scale(1));
  };
  const auto in_steps = [](const auto& q, const auto& k, const auto& v) {
    return dot<Key>(softmax<Key>(dot<Channel>(q, k)), v);
  };
  const auto x = sample(Shape<Batch, Time, Row, Channel>{batch_of({3, 0, 2}), rows(4), Size<Channel>{3}}, 1);
  const auto found = grad(parts, x, at_once);
  CHECK(mismatch(found, table(grad(parts, x, in_steps))) == "");
  CHECK(std::all_of(found.data() + 36, found.data() + 72, [](float padding) { return padding == 0; }));
}

TEST_CASE("attention of 16-bit floats has a gradient") {
  // Both keys have the weight 1/2, so a key's score gets (its value - 2) / 2, and the query the sum of that times the
  // key.
  const auto k = from_values<Half>(Shape<Row, Channel>{rows(2), Size<Channel>{1}}, {Half(1), Half(5)});
  const auto v = from_values<Half>(rows(2), {Half(1), Half(3)});
  const auto attend = [](const auto& q, const auto& keys, const auto& values) {
    return attention<Row, Channel>(q, keys, values);
  };
  CHECK(static_cast<float>(grad(attend, zeros<Half>(Shape<Channel>{k.shape()}), k, v).data()[0]) == 2);
}

/// `Vocab` numbers the experts, and each frame has a `Row` of choices.
template <class Space>
struct Experts {
  BOOST_HANA_DEFINE_STRUCT(Experts, (Tensor<float, Space, Time, Batch, Channel>, x),
                           (Tensor<float, Space, Column, Vocab, Channel, Heads>, w));
};

TEST_CASE("grouped_dot has the gradients of a product with gathered weights") {
  const auto grouped = [](const auto& e, const auto& ids) {
    return sum<Batch, Time, Row, Column, Heads>(tanh(grouped_dot<Channel>(e.x, e.w, ids)));
  };
  const auto gathered = [](const auto& e, const auto& ids) {
    return sum<Batch, Time, Row, Column, Heads>(tanh(dot<Channel>(e.x, gather(e.w, ids))));
  };
  // Some of the 12 experts are not chosen, and the ids in the padding are not valid.
  for (const auto& [sequence_lengths, depth] :
       {std::pair{Ints{3, 0, 2}, 5}, {Ints{40, 1}, 1}, {Ints{2}, 0}, {Ints{0}, 5}}) {
    const Shape<Batch, Time, Row, Column, Channel, Vocab> sizes{batch_of(sequence_lengths), grid(2, 3),
                                                                Size<Channel>{depth}, Size<Vocab>{12}};
    const Experts<Host> e{sample(Shape<Time, Batch, Channel>{sizes}, 1),
                          sample(Shape<Column, Vocab, Channel, Heads>{sizes}, 2)};
    const auto ids = poisoned(argmax<Vocab>(random_normal(Shape<Batch, Time, Row, Vocab>{sizes}, 3)), Index<Vocab>{-1});
    const Experts<Host> found = grad(grouped, e, ids);
    const Experts<Host> expected = grad(gathered, e, ids);
    CHECK(mismatch(found.x, table(expected.x)) == "");
    CHECK(mismatch(found.w, table(expected.w)) == "");
  }
}

TEST_CASE("either factor of grouped_dot alone has a gradient, with 16-bit floats and without columns") {
  const auto x = cast<BFloat16>(from_values(Shape<Row, Channel>{rows(3), Size<Channel>{2}}, {1, 2, 3, 4, 5, 6}));
  const auto w = cast<BFloat16>(from_values(Shape<Vocab, Channel>{Size<Vocab>{3}, x.shape()}, {7, 8, 9, 10, 11, 12}));
  const auto ids = from_values<Index<Vocab>>(rows(3), {{2}, {0}, {2}});
  const auto by_x = [](const auto& a, const auto& b, const auto& i) { return sum<Row>(grouped_dot<Channel>(a, b, i)); };
  const auto by_w = [&](const auto& b, const auto& a, const auto& i) { return by_x(a, b, i); };
  CHECK(to_vector(cast<float>(grad(by_x, x, w, ids))) == Floats{11, 12, 7, 8, 11, 12});
  CHECK(to_vector(cast<float>(grad(by_w, w, x, ids))) == Floats{3, 4, 0, 0, 6, 8});
}

}  // namespace attention_test

TEST_SUITE_END();
