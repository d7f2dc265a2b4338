// Ten times the parts or steps take about ten times the memory. This counts all allocations, so it is a program of its
// own.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <atomic>
#include <axial/nn.hpp>
#include <cstdlib>

#include "support/axes.hpp"

namespace {

using P = Packed<Batch, Time>;

std::atomic<std::size_t> allocated_bytes{0};

/// The bytes that `run(10 * count)` allocates, over those of `run(count)`.
template <class Run>
double growth_of(Run run, std::int64_t count = 100) {
  set_cache_limit(0);
  const auto bytes_for = [&](std::int64_t n) {
    const std::size_t before = allocated_bytes;
    run(n);
    return static_cast<double>(allocated_bytes - before);
  };
  return bytes_for(10 * count) / bytes_for(count);
}

/// Vectors double their room, so linear growth may be up to twice 10. Quadratic growth is near 100.
constexpr double linear = 20;

/// `count` sequences, of 1 and 3 entries in turn.
Shape<Batch, Time> uneven(std::int64_t count) {
  Ints counts;
  for (std::int64_t i = 0; i < count; ++i) counts.push_back(1 + i % 2 * 2);
  return batch_of(counts);
}

Data<Batch, Time, Letter> nested(std::int64_t count) {
  Ints letters;
  for (std::int64_t i = 0; i < 3 * count; ++i) letters.push_back(i % 4);
  return ones(Shape<Batch, Time, Letter>{uneven(count), Lengths<Letter>{letters}});
}

}  // namespace

void* operator new(std::size_t bytes) {
  allocated_bytes += bytes;
  if (void* block = std::malloc(bytes)) return block;
  throw std::bad_alloc();
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { std::free(block); }

TEST_CASE("splitting and joining nested sequences") {
  CHECK(growth_of([](std::int64_t n) { stack<Batch>(unstack<Batch>(nested(n))); }) < linear);
  CHECK(growth_of([](std::int64_t n) { concat<Batch>(split_into<Batch>(nested(n), n)); }) < linear);
  CHECK(growth_of([](std::int64_t n) {
          split_into<Time>(concat<Time>(std::vector(static_cast<std::size_t>(n), nested(4))), n);
        }) < linear);
}

TEST_CASE("splitting, comparing and joining packed sequences") {
  CHECK(growth_of([](std::int64_t n) {
          const auto x = copy_time_flattened(nested(n));
          const auto parts = split_into<P>(x, n);
          std::vector<Data<P, Letter>> sums;
          for (std::int64_t i = 0; i < n; ++i) sums.push_back(parts.data()[i] + slice<P>(x, 2 * i, 2 * i + 2));
          concat<P>(sums);
        }) < linear);
}

TEST_CASE("views share the lengths that they leave as they are") {
  CHECK(growth_of([](std::int64_t n) {
          const float element = 0;
          const auto x = wrap(&element, Shape<Row, Batch, Time>{rows(n), uneven(n)}, {0, 0, 0});
          unstack<Row>(x);
          split_into<Row>(x, n);
        }) < linear);
}

TEST_CASE("partitioning") {
  CHECK(growth_of([](std::int64_t n) {
          dynamic_partition<Batch>(nested(n), iota<Batch>(Shape<Batch>{Size<Batch>{n}}), n);
        }) < linear);
}

TEST_CASE("masking and reversing allocate little but their results") {
  set_cache_limit(0);
  const auto x = random_normal(rows(1 << 20), 1);
  const auto mask = x > 0;
  const auto bytes_per_result_byte = [](auto run) {
    const std::size_t before = allocated_bytes;
    const auto count = static_cast<double>(size<Row>(run()));
    return static_cast<double>(allocated_bytes - before) / (count * sizeof(float));
  };
  // A block is up to a quarter larger than what was asked for.
  CHECK(bytes_per_result_byte([&] { return boolean_mask<Row>(x, mask); }) < 1.3);
  CHECK(bytes_per_result_byte([&] { return reverse<Row>(x); }) < 1.3);
}

TEST_CASE("a long search with a cache") {
  for (const int beams : {1, 3}) {
    CHECK(growth_of(
              [&](std::int64_t n) {
                const Shape<Batch, Beam, Depth> shape{Size<Batch>{2}, Size<Beam>{beams}};
                nn::KvCache<float, Host, Batch, Beam, Time, Depth> cache({shape, Size<Time>{n}});
                auto x = random_normal(shape, 1);
                for (std::int64_t step = 0; step < n; ++step) {
                  cache.append(x, x);
                  const auto choices = beam_search(x, beams);
                  cache.reorder(choices.src_beams);
                  x = select_src_beams(x, choices.src_beams);
                }
              },
              500) < linear);
  }
}

TEST_CASE("a path of a million positions is dropped") {
  const Shape<Batch, Beam, Time, Feature<1>> shape{Size<Batch>{1}, Size<Beam>{2}, Size<Time>{1'000'000}};
  nn::KvCache<float, Host, Batch, Beam, Time, Feature<1>> cache(shape);
  const auto keys = cast<float>(cast<int>(iota<Beam>(shape)));
  cache.append(keys, keys);
  cache.reorder(ones<Index<Beam>>(Shape<Beam>{Size<Beam>{1}}));
  cache.truncate(2);
  CHECK(to_vector(cache.keys()) == Floats{1, 1});
}
