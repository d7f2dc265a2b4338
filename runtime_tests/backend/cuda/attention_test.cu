#include "support/cuda/compare.cuh"

TEST_SUITE_BEGIN("attention");

namespace {

struct Group : Static<3> {};
struct Wide : Static<32> {};

template <class T = float>
Tensor<T, Host, Batch, Key, Channel> keys(const Ints& sequence_lengths, int channels, std::uint64_t seed) {
  return rename<Time, Key>(frames<T>(sequence_lengths, channels, seed));
}

}  // namespace

TEST_CASE("attention over ragged queries and keys, at any depth") {
  for (const int depth : {0, 5, 64, 150}) {
    CAPTURE(depth);
    const auto q = frames({35, 0, 3, 2}, depth);
    const Ints key_lengths{depth > 64 ? 66 : 130, 4, 0, 1};
    CHECK_SAME(OF_ABC(attention<Key, Channel>(a, b, c)), q, keys(key_lengths, depth, 2), keys(key_lengths, depth, 3));
    CHECK_SAME(OF_ABC(attention<Key, Channel>(a, b, rename<Channel, Column>(c), causal<Time>, scale(0.1))), q,
               keys(key_lengths, depth, 2), keys(key_lengths, 7, 3));
  }
}

TEST_CASE("heads with a static depth, in 16 bits, and queries that share their keys") {
  const Shape<Batch, Time, Heads, Wide> shape{batch_of({20, 7})};
  const auto self = OF_AB(attention<Key, Wide>(a, rename<Time, Key>(b), rename<Time, Key>(b)));
  CHECK_SAME(self, sample(shape, 1), sample(shape, 2));
  CHECK_SAME(self, sample<Half>(Shape<Batch, Heads, Group, Time, Wide>{shape}, 1), sample<Half>(shape, 2));
  CHECK_SAME(OF_AB(attention<Key, Channel>(a, b, b)), frames<double>({9, 3}, 40), keys<double>({2, 70}, 40, 2));
}

TEST_CASE("a bias and a mask, in other storage orders") {
  const auto attend = [](const auto& q, const auto& k, const auto& added, const auto& kept) {
    return attention<Key, Channel>(transpose<Channel, Time, Batch>(q), k, k, bias(added), mask(kept));
  };
  const auto q = frames({9, 4}, 6);
  const auto k = keys({3, 70}, 6, 2);
  auto kept = sample(Shape<Key, Batch, Time>{q.shape(), k.shape()}, 4) > 0;
  assign(select(kept, Index<Time>{2}), false);
  CHECK_SAME(attend, q, k, sample(Shape<Time, Key>{Size<Time>{9}, Size<Key>{70}}, 3), kept);
}

TEST_CASE("what a query cannot see may hold NaN") {
  const auto q = frames({4}, 2);
  auto v = keys({4}, 2, 3);
  assign(select(v, Index<Key>{2}), junk);
  const auto attend = OF_AB(attention<Key, Channel>(a, b, b, causal<Time>));
  CHECK_SAME(attend, q, v);
  CHECK(to_vector(attend(to<Cuda>(q), to<Cuda>(v)))[0] == doctest::Approx(v.data()[0]));
}

TEST_CASE("queries under a ragged parent, and no keys at all") {
  const Shape<Batch, Time, Letter, Channel> shape{batch_of({3, 2}), Lengths<Letter>{0, 9, 4, 7, 1, 9},
                                                  Size<Channel>{4}};
  const auto attend = OF_AB(attention<Key, Channel>(a, b, b, causal<Letter>));
  CHECK_SAME(attend, sample(shape, 1), keys({5, 12}, 4, 2));
  CHECK_SAME(attend, sample(shape, 1), keys({0, 0}, 4, 2));
}

TEST_SUITE_END();
