// Single operations against memcpy and OpenBLAS. Axial allocates its result each time; the peers do not.
#include <cblas.h>

#include <axial/nn.hpp>
#include <cmath>
#include <cstring>

#include "compare.hpp"

namespace bench {
namespace {

using namespace axial;

struct A : Dynamic {};
struct B : Dynamic {};
struct C : Dynamic {};
struct D : Dynamic {};

template <class Run>
void add(const std::string& name, Run run, int turns = 101) {
  benchmark::RegisterBenchmark(name.c_str(), run)->Iterations(turns);
}

std::string by(std::initializer_list<int> sizes) {
  std::string text;
  for (const int size : sizes) text += (text.empty() ? "" : "x") + std::to_string(size);
  return text;
}

/// Times `work` against copying the bytes of `x`.
template <class X, class Work>
void against_memcpy(benchmark::State& state, const X& x, Work work) {
  X target = x;
  const std::size_t bytes = to_vector(x).size() * sizeof(float);
  compare(
      state, "memcpy", [&] { benchmark::DoNotOptimize(work().data()); },
      [&] { std::memcpy(target.data(), x.data(), bytes); });
}

template <class Moved, int Position>
void add_copy(const std::string& what, int a, int b, int c, int d) {
  add("copy " + by({a, b, c, d}) + ", " + what, [=](benchmark::State& state) {
    const auto x = random_uniform(Shape<A, B, C, D>{Size<A>{a}, Size<B>{b}, Size<C>{c}, Size<D>{d}}, 1);
    const auto y = copy_move_axis<Moved, Position>(x);
    for (const auto i : indices<A>(x)) {
      for (const auto j : indices<B>(x)) {
        for (const auto k : indices<C>(x)) {
          for (const auto l : indices<D>(x)) {
            if (x(i, j, k, l) != y(i, j, k, l)) return give_up(state, "wrong result");
          }
        }
      }
    }
    against_memcpy(state, x, [&] { return copy_move_axis<Moved, Position>(x); });
  });
}

/// `row(values)` is the same work, in place, on one row of doubles.
template <class Work, class Row>
void add_rowwise(const std::string& what, int rows, int columns, Work work, Row row) {
  add(what + " " + by({rows, columns}), [=](benchmark::State& state) {
    const auto x = random_normal(Shape<A, B>{Size<A>{rows}, Size<B>{columns}}, 1);
    const auto gain = full(Shape<B>{x.shape()}, 2);
    const auto bias = full(Shape<B>{x.shape()}, 0.5);
    std::vector<double> expected = to_vector(cast<double>(select(x, Index<A>{rows - 1})));
    row(expected);
    const std::vector<float> found = to_vector(select(work(x, gain, bias), Index<A>{rows - 1}));
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (!(std::abs(found[i] - expected[i]) < 1e-5)) return give_up(state, "wrong result");
    }
    against_memcpy(state, x, [&] { return work(x, gain, bias); });
  });
}

void add_rowwise_cases() {
  add_rowwise(
      "fused relu(x * gain + bias)", 8192, 512,
      [](const auto& x, const auto& gain, const auto& bias) { return eval(relu(lazy(x) * gain + bias)); },
      [](std::vector<double>& row) {
        for (double& value : row) value = std::max(2 * value + 0.5, 0.0);
      });
  add_rowwise(
      "layer norm", 8192, 512,
      [](const auto& x, const auto& gain, const auto& bias) { return layer_norm<B>(x, gain, bias, 0); },
      [](std::vector<double>& row) {
        double mean = 0;
        double square = 0;
        for (const double value : row) mean += value / static_cast<double>(row.size());
        for (const double value : row) square += (value - mean) * (value - mean) / static_cast<double>(row.size());
        for (double& value : row) value = 2 * (value - mean) / std::sqrt(square) + 0.5;
      });
  add_rowwise(
      "softmax", 8192, 512, [](const auto& x, const auto&, const auto&) { return softmax<B>(x); },
      [](std::vector<double>& row) {
        double total = 0;
        for (const double value : row) total += std::exp(value);
        for (double& value : row) value = std::exp(value) / total;
      });
}

/// With `packed`, the right matrix is a layer's weight, and OpenBLAS gets it in whichever order is faster.
void add_product(int m, int k, int n, bool packed) {
  add(
      std::string(packed ? "Linear " : "dot ") + by({m, k}) + " by " + by({k, n}),
      [=](benchmark::State& state) {
        const auto a = random_normal(Shape<A, B>{Size<A>{m}, Size<B>{k}}, 1);
        const auto b = random_normal(Shape<B, C>{Size<B>{k}, Size<C>{n}}, 2);
        const auto transposed = copy_move_axis<C, 0>(b);
        const nn::Linear<B, C> layer(b);
        auto c = zeros(Shape<A, C>{a.shape(), b.shape()});
        const auto ours = [&] { return packed ? layer(a) : dot<B>(a, b); };
        const auto blas = [&](bool swapped) {
          cblas_sgemm(CblasRowMajor, CblasNoTrans, swapped ? CblasTrans : CblasNoTrans, m, n, k, 1, a.data(), k,
                      swapped ? transposed.data() : b.data(), swapped ? k : n, 0, c.data(), n);
        };
        const auto best_of = [&](bool swapped) {
          double best = INFINITY;
          for (int i = 0; i < 5; ++i) best = std::min(best, seconds_of([&] { blas(swapped); }));
          return best;
        };
        const bool swapped = packed && best_of(true) < best_of(false);
        blas(swapped);
        if (!(item(max<A, C>(abs(ours() - c))) < 1e-3)) return give_up(state, "wrong result");
        compare(
            state, "OpenBLAS", [&] { benchmark::DoNotOptimize(ours().data()); }, [&] { blas(swapped); });
      },
      std::int64_t{m} * k * n > 100'000'000 ? 15 : 101);
}

}  // namespace

void register_kernels() {
  openblas_set_num_threads(1);
  add_copy<B, 0>("to time-major", 32, 256, 1, 512);
  add_copy<C, 1>("heads before time", 32, 256, 8, 64);
  add_copy<D, 1>("feature before time", 32, 256, 1, 512);
  add_copy<D, 1>("feature before time", 31, 255, 1, 509);
  add_copy<D, 0>("last axis to the front", 32, 256, 1, 512);
  add_copy<D, 0>("square transpose", 1, 1, 2048, 2048);
  add_copy<D, 0>("square transpose", 1, 1, 1024, 1024);
  add_copy<D, 0>("square transpose", 1, 1, 1000, 1000);
  add_copy<D, 0>("transpose", 1, 1, 3001, 2003);
  add_copy<D, 1>("channels first", 32, 224, 224, 3);
  add_copy<B, -1>("channels last", 32, 3, 224, 224);
  add_copy<B, -1>("channels last", 32, 64, 56, 56);
  add_rowwise_cases();
  add_product(256, 256, 256, false);
  add_product(1024, 1024, 1024, false);
  add_product(2048, 2048, 2048, false);
  add_product(1001, 777, 515, false);
  add_product(2048, 384, 1536, true);
  add_product(2048, 1536, 384, true);
  add_product(16, 384, 1536, true);
  add_product(5, 384, 1536, true);
}

}  // namespace bench
