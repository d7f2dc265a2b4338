// Attention in 16 bits, with each kernel that the device has.
#include "support/cuda/compare.cuh"

#ifdef AXIAL_EMULATED
#include "support/cuda/emulated.cuh"
#endif

TEST_SUITE_BEGIN("tensor_core");

namespace {

struct Sharers : Static<3> {};
struct Deep : Static<64> {};
using Tokens = Packed<Batch, Time>;
using WithoutWgmma = detail::Preferring<&detail::kernels::cuda::Preferences::avoids_wgmma>;

/// Runs `work` with `wgmma` where there is any, and then with `mma.sync`.
template <class Work>
void on_tensor_cores(Work work) {
  for (const bool avoids_wgmma : {false, true}) {
    CAPTURE(avoids_wgmma);
    const WithoutWgmma preference{avoids_wgmma};
#ifdef AXIAL_EMULATED
    const emulator::Record record = record_of(work);
    CHECK((avoids_wgmma ? record.mma : record.wgmma) > 0);
    CHECK((avoids_wgmma ? record.wgmma : record.mma) == 0);
#else
    work();
#endif
  }
}

template <class T, class... Axes>
auto sample_keys(const Ints& sequence_lengths, std::uint64_t seed) {
  return rename<Time, Key>(sample<T>(Shape<Batch, Time, Axes...>{batch_of(sequence_lengths)}, seed));
}

auto half_keys(const Ints& sequence_lengths, int depth, std::uint64_t seed) {
  return rename<Time, Key>(frames<Half>(sequence_lengths, depth, seed));
}

const auto attend_causally = OF_ABC(attention<Key, Channel>(a, b, c, causal<Time>));
const auto attend_to_all = OF_ABC(attention<Key, Deep>(a, b, c));

}  // namespace

TEST_CASE("causal attention at depths from 8 to 256, with NaN in the padding") {
  for (const int depth : {8, 72, 256}) {
    CAPTURE(depth);
    const Ints key_lengths{depth == 8 ? 135 : 70, 4, 0};
    const auto q = frames<Half>({depth == 8 ? 70 : 34, 7, 2}, depth);
    on_tensor_cores(
        [&] { CHECK_SAME(attend_causally, q, half_keys(key_lengths, depth, 2), half_keys(key_lengths, depth, 3)); });
  }
}

TEST_CASE("a depth that tensor cores cannot take") {
  for (const int depth : {12, 264})
    CHECK_SAME(attend_causally, frames<Half>({3}, depth), half_keys({9}, depth, 2), half_keys({9}, depth, 3));
}

TEST_CASE("a value that a query cannot see may be NaN or infinite") {
  auto values = half_keys({40}, 8, 3);
  assign(select(values, Index<Key>{20}), inf);
  assign(select(values, Index<Key>{35}), junk);
  on_tensor_cores([&] { CHECK_SAME(attend_causally, frames<Half>({40}, 8), half_keys({40}, 8, 2), values); });
}

TEST_CASE("groups of queries share their keys, over several tiles") {
  const auto q = sample<BFloat16>(Shape<Batch, Sharers, Deep>{Size<Batch>{1}}, 1);
  const auto longer = sample<BFloat16>(Shape<Batch, Row, Sharers, Deep>{Size<Batch>{1}, rows(45)}, 1);
  const auto k = sample_keys<BFloat16, Deep>({140}, 2);
  const auto v = sample_keys<BFloat16, Deep>({140}, 3);
  on_tensor_cores([&] { CHECK_SAME(attend_to_all, longer, k, v); });
  CHECK_SAME(attend_to_all, q, k, v);
}

TEST_CASE("long lines without padding take larger tiles") {
  const auto q = sample<BFloat16>(Shape<Batch, Row, Sharers, Deep>{Size<Batch>{1}, rows(87)}, 1);
  const auto k = sample_keys<BFloat16, Deep>({257}, 2);
  CHECK_SAME(attend_to_all, q, k, k);
}

TEST_CASE("for a few queries, the keys are cut into parts") {
  const Ints key_lengths{300, 0, 65};
  const auto q = sample<BFloat16>(Shape<Batch, Sharers, Deep>{Size<Batch>{3}}, 1) * 3;
  CHECK_SAME(attend_to_all, q, sample_keys<BFloat16, Deep>(key_lengths, 2),
             sample_keys<BFloat16, Deep>(key_lengths, 3));
  CHECK_SAME(attend_causally, frames<Half>({2}, 12), half_keys({300}, 12, 2), half_keys({300}, 12, 3));
}

TEST_CASE("a bias and a mask on tensor cores") {
  const auto attend = [](const auto& q, const auto& k, const auto& added, const auto& kept) {
    return attention<Key, Deep>(q, k, k, bias(added), mask(kept), scale(0.05));
  };
  const auto q = sample<Half>(Shape<Batch, Time, Deep>{batch_of({35, 4})}, 1);
  const auto k = sample_keys<Half, Deep>({3, 70}, 2);
  auto kept = sample(Shape<Key, Batch, Time>{q.shape(), k.shape()}, 4) > 0;
  assign(select(kept, Index<Time>{2}), false);
  const auto added = sample<Half>(Shape<Time, Key>{Size<Time>{35}, Size<Key>{70}}, 3);
  on_tensor_cores([&] { CHECK_SAME(attend, q, k, added, kept); });
}

TEST_CASE("packed sequences see only themselves") {
  const auto attend = [](const auto& x) {
    const auto q = copy_time_flattened(x);
    const auto k = rename<Tokens, Prime<Tokens>>(q);
    return attention<Prime<Tokens>, Deep>(q, k, k, within_sequences, causal<Tokens>);
  };
  const Shape<Batch, Time, Deep> shape{batch_of({3, 0, 70, 1})};
  on_tensor_cores([&] { CHECK_SAME(attend, sample<BFloat16>(shape, 1)); });
  CHECK_SAME(attend, sample(shape, 1));
}

TEST_SUITE_END();
