// Single operations. Axial allocates its result each time; but for the small sum, the peers do not.
#include <axial/nn.hpp>
#include <cmath>
#include <cstring>

#include "peers/peers.hpp"
#include "python.hpp"

namespace bench {
namespace {

using namespace axial;
using Floats = std::vector<float>;

struct A : Dynamic {};
struct B : Dynamic {};
struct C : Dynamic {};
struct D : Dynamic {};

std::string by(std::initializer_list<std::int64_t> sizes, const char* between = "x") {
  std::string text;
  for (const std::int64_t size : sizes) text += (text.empty() ? "" : between) + std::to_string(size);
  return text;
}

/// Tensors that the sides share, and that live as long as any of them.
template <class X>
std::shared_ptr<X> shared(X x) {
  return std::make_shared<X>(std::move(x));
}

/// Axial's side, and those of the peers, which write into `out`.
template <class Job, class Out, class Work>
std::vector<Side> checked_sides(const Job& job, int threads, const std::shared_ptr<Out>& out, const Floats& expected,
                                double tolerance, Work work) {
  check("Axial", to_vector(work()), expected, tolerance);
  std::vector<Side> sides{side("Axial", [work, out] { use(work()); })};
  for (const auto ways : peers<Job>()) {
    for (const Side& way : (assign(*out, NAN), ways(job, threads))) {
      way.time(1);
      check(way.name, to_vector(*out), expected, tolerance);
      assign(*out, NAN);
      sides.push_back(way);
    }
  }
  return sides;
}

Side copying(float* out, const float* in, std::size_t count, int threads) {
  return side("memcpy", [=] {
    const std::size_t part = count / static_cast<std::size_t>(threads);
#pragma omp parallel for num_threads(threads) if (threads > 1)
    for (int i = 0; i < threads; ++i) std::memcpy(out + i * part, in + i * part, part * sizeof(float));
  });
}

Case swap_case(const std::string& what, std::int64_t a, std::int64_t b, std::int64_t c, std::int64_t d) {
  const auto prepare = [=](int threads) {
    const auto x = shared(random_uniform(Shape<A, B, C, D>{Size<A>{a}, Size<B>{b}, Size<C>{c}, Size<D>{d}}, 1));
    const auto out = shared(zeros(Shape<A, C, B, D>{x->shape()}));
    Floats expected;
    for (std::int64_t i = 0; i < a * b * c; ++i) {
      const float* const row = x->data() + (i / (b * c) * b * c + i % b * c + i / b % c) * d;
      expected.insert(expected.end(), row, row + d);
    }
    auto sides = checked_sides(Swap{a, b, c, d, x->data(), out->data()}, threads, out, expected, 0,
                               [x] { return copy_move_axis<C, 1>(*x); });
    sides.push_back(copying(out->data(), x->data(), expected.size(), threads));
    add_python_sides(sides, threads, "swap\t" + by({a, b, c, d}, "\t"));
    return sides;
  };
  return {"copy " + by({a, b, c, d}) + ", " + what, prepare, {{"memcpy", 1 / (d > 1 ? 1.3 : 1.8)}, {"best", 0.95}}};
}

/// One row's result, by way of doubles.
void append_row(Floats& results, const Rows& job, const float* x) {
  const auto count = static_cast<double>(job.columns);
  double mean = 0;
  double variance = 0;
  double total = 0;
  for (std::int64_t i = 0; i < job.columns; ++i) mean += x[i] / count;
  for (std::int64_t i = 0; i < job.columns; ++i) variance += (x[i] - mean) * (x[i] - mean) / count;
  for (std::int64_t i = 0; job.kind == Rows::softmax && i < job.columns; ++i) total += std::exp(double{x[i]});
  for (std::int64_t i = 0; i < job.columns; ++i) {
    results.push_back(static_cast<float>(job.kind == Rows::softmax ? std::exp(double{x[i]}) / total
                                         : job.kind == Rows::chain
                                             ? std::max(x[i] * job.gain[i] + job.bias[i], 0.0F)
                                             : (x[i] - mean) / std::sqrt(variance + 1e-5) * job.gain[i] + job.bias[i]));
  }
}

Case rows_case(Rows::Kind kind, std::int64_t rows, std::int64_t columns) {
  const std::string name = kind == Rows::chain ? "fused chain" : kind == Rows::softmax ? "softmax" : "layer norm";
  const auto prepare = [=](int threads) {
    const auto x = shared(random_normal(Shape<A, B>{Size<A>{rows}, Size<B>{columns}}, 1));
    const auto gain = shared(random_normal(Shape<B>{x->shape()}, 2));
    const auto bias = shared(random_normal(gain->shape(), 3));
    const auto out = shared(zeros(x->shape()));
    const Rows job{kind, rows, columns, x->data(), gain->data(), bias->data(), out->data()};
    Floats expected;
    for (std::int64_t row = 0; row < rows; ++row) append_row(expected, job, job.in + row * columns);
    auto sides = checked_sides(job, threads, out, expected, kind == Rows::softmax ? 1e-6 : 1e-4, [=] {
      return kind == Rows::chain     ? eval(relu(lazy(*x) * *gain + *bias))
             : kind == Rows::softmax ? softmax<B>(*x)
                                     : layer_norm<B>(*x, *gain, *bias);
    });
    sides.push_back(copying(job.out, job.in, expected.size(), threads));
    add_python_sides(sides, threads, name + '\t' + by({rows, columns}, "\t"));
    return sides;
  };
  return {name + ' ' + by({rows, columns}),
          prepare,
          {{"memcpy", 1 / (kind == Rows::chain     ? 1.2
                           : kind == Rows::softmax ? 1.8
                                                   : 1.4)}}};
}

/// A user's function against the same arithmetic in a chain. The tensor fits the cache, so that memory hides nothing.
template <class Mapped, class Fused>
Case function_case(const std::string& name, Mapped mapped, Fused fused) {
  const auto prepare = [=](int /*threads*/) {
    const auto x = random_normal(Shape<A, B>{Size<A>{16}, Size<B>{1024}}, 1);
    const auto gain = random_normal(Shape<B>{x.shape()}, 2);
    check("Axial", to_vector(map_elements(mapped, x, gain)), to_vector(eval(fused(lazy(x), gain))), 1e-5);
    return std::vector{side("Axial", [=] { use(map_elements(mapped, x, gain)); }),
                       side("lazy", [=] { use(eval(fused(lazy(x), gain))); })};
  };
  return {"map_elements 16x1024, " + name, prepare, {{"lazy", 1 / 1.2}}, -1};
}

void add_functions(Cases& cases, float bias) {
  cases.push_back(function_case(
      "arithmetic", [bias](float x, float gain) { return x * gain + bias; },
      [bias](const auto& x, const auto& gain) { return x * gain + bias; }));
  cases.push_back(function_case(
      "a branch", [](float x, float gain) { return x > 0 ? x : x * gain; },
      [](const auto& x, const auto& gain) { return where(x > 0, x, x * gain); }));
}

/// With `is_weight`, the right matrix is known beforehand.
Case product_case(std::int64_t m, std::int64_t k, std::int64_t n, bool is_weight) {
  const auto prepare = [=](int threads) {
    const auto a = shared(random_normal(Shape<A, B>{Size<A>{m}, Size<B>{k}}, 1));
    const auto b = shared(random_normal(Shape<B, C>{Size<B>{k}, Size<C>{n}}, 2));
    const auto transposed = shared(copy_move_axis<C, 0>(*b));
    const auto out = shared(zeros(Shape<A, C>{a->shape(), b->shape()}));
    const nn::Linear<B, C> layer(*b);
    const auto work = [a, b, transposed, layer, is_weight] { return is_weight ? layer(*a) : dot<B>(*a, *b); };
    // Plain sums check the last row, and the peers all the others.
    const Floats found = to_vector(work());
    Floats last(static_cast<std::size_t>(n));
    for (std::int64_t i = 0; i < k * n; ++i) last.data()[i % n] += a->data()[(m - 1) * k + i / n] * b->data()[i];
    check("Axial", {found.end() - n, found.end()}, last, 2e-3);
    return checked_sides(Product{m, k, n, a->data(), b->data(), is_weight ? transposed->data() : nullptr, out->data()},
                         threads, out, found, 2e-3, work);
  };
  return {(is_weight ? "Linear " : "dot ") + by({m, k}) + " by " + by({k, n}),
          prepare,
          {{"best", m <= 16                   ? 1.2
                    : m == 2048 && !is_weight ? 0.97
                                              : 0.95}},
          m <= 16 ? 0 : 1.8};
}

/// `make(T{})` gives the work for elements of `T`. Axial's side is that of the 16-bit type `Narrow`.
template <class Narrow, class Make>
Case narrow_case(const std::string& name, double speed, double tolerance, Make make) {
  const auto prepare = [=](int /*threads*/) {
    const auto narrow = make(Narrow{});
    const auto wide = make(float{});
    check("Axial", to_vector(cast<float>(narrow())), to_vector(wide()), tolerance);
    return std::vector{side("Axial", [=] { use(narrow()); }), side("float", [=] { use(wide()); })};
  };
  return {name + (std::is_same_v<Narrow, Half> ? ", Half" : ", BFloat16"), prepare, {{"float", speed}}};
}

template <class Narrow>
void add_narrow_cases(Cases& cases) {
  const auto operands = [](auto zero) {
    using T = decltype(zero);
    return std::pair{cast<T>(random_normal(Shape<A, B>{Size<A>{1}, Size<B>{768}}, 1) / 32),
                     cast<T>(random_normal(Shape<B, C>{Size<B>{768}, Size<C>{3072}}, 2))};
  };
  cases.push_back(narrow_case<Narrow>("Linear 1x768 by 768x3072", 1 / 0.6, 0.05, [=](auto zero) {
    const auto both = operands(zero);
    return [x = both.first, layer = nn::Linear<B, C, decltype(zero)>(both.second)] { return layer(x); };
  }));
  cases.push_back(narrow_case<Narrow>("dot 1x768 by 768x3072", 1 / 0.6, 0.05, [=](auto zero) {
    return [both = shared(operands(zero))] { return dot<B>(both->first, both->second); };
  }));
  cases.push_back(narrow_case<Narrow>("attending to 4x512 cached keys, 8 heads of 64", 1, 0.01, [](auto zero) {
    using T = decltype(zero);
    const Shape<Batch, Time, A, B> limits{Size<Batch>{4}, Size<Time>{512}, Size<A>{8}, Size<B>{64}};
    const auto cache = shared(nn::KvCache<T, Host, Batch, Time, A, B>(limits));
    cache->append(cast<T>(random_normal(limits, 1)), cast<T>(random_normal(limits, 2)));
    return [cache, query = cast<T>(random_normal(Shape<Batch, A, B>{limits}, 3))] {
      return cache->template attend<B>(query);
    };
  }));
}

Case ragged_case() {
  const auto prepare = [](int /*threads*/) {
    std::vector<int> counts(32);
    for (int i = 0; i < 32; ++i) counts.data()[i] = 1 + 2 * (i * 13 % 32);
    const auto full = random_normal(Shape<Batch, Time, B>{Size<Batch>{32}, Size<Time>{128}, Size<B>{384}}, 1);
    const auto w = random_normal(Shape<B, C>{full.shape(), Size<C>{768}}, 2);
    const auto ours = [x = with_lengths<Time>(full, counts), w] { return dot<B>(x, w); };
    check("Axial", to_vector(ours()), to_vector(with_lengths<Time>(dot<B>(full, w), counts)), 1e-3);
    return std::vector{side("Axial", [=] { use(ours()); }), side("the full batch", [=] { use(dot<B>(full, w)); })};
  };
  return {"dot 32x128x384 by 384x768, a quarter full", prepare, {{"the full batch", 1 / 0.35}}};
}

Case sum_case(std::int64_t rows, std::int64_t columns) {
  const auto prepare = [=](int threads) {
    const auto a = shared(random_normal(Shape<A, B>{Size<A>{rows}, Size<B>{columns}}, 1));
    const auto b = shared(random_normal(a->shape(), 2));
    const auto out = shared(zeros(a->shape()));
    Floats expected = to_vector(*a);
    for (std::size_t i = 0; i < expected.size(); ++i) expected[i] += b->data()[i];
    return checked_sides(Sum{rows, columns, a->data(), b->data(), out->data()}, threads, out, expected, 0,
                         [a, b] { return *a + *b; });
  };
  return {"add " + by({rows, columns}), prepare, {{"xtensor", 1}}, -1};
}

}  // namespace

void add_kernels(Cases& cases) {
  cases.insert(cases.end(),
               {swap_case("to time-major", 1, 32, 256, 512), swap_case("heads before time", 32, 256, 8, 64),
                swap_case("heads before time", 7, 301, 12, 33), swap_case("feature before time", 32, 256, 512, 1),
                swap_case("feature before time", 31, 255, 509, 1), swap_case("transpose", 1, 1024, 1024, 1),
                swap_case("transpose", 1, 3001, 2003, 1), swap_case("channels first", 32, 50176, 3, 1),
                swap_case("channels last", 32, 64, 3136, 1)});
  for (const Rows::Kind kind : {Rows::chain, Rows::layer_norm, Rows::softmax})
    cases.insert(cases.end(), {rows_case(kind, 8192, 512), rows_case(kind, 3001, 1003)});
  add_functions(cases, 0.5F);
  cases.insert(cases.end(),
               {product_case(1024, 1024, 1024, false), product_case(2048, 2048, 2048, false),
                product_case(1001, 777, 515, false), product_case(2048, 384, 1536, true), ragged_case(),
                product_case(16, 384, 1536, true), product_case(11, 1000, 999, true), product_case(5, 384, 1536, true),
                product_case(1, 768, 3072, true), sum_case(4, 8), sum_case(3, 7)});
  add_narrow_cases<Half>(cases);
  add_narrow_cases<BFloat16>(cases);
}

}  // namespace bench
