#define XTENSOR_USE_XSIMD
#include <xtensor/xadapt.hpp>
#include <xtensor/xmanipulation.hpp>
#include <xtensor/xnoalias.hpp>
#include <xtensor/xtensor.hpp>

#include "peers.hpp"

namespace bench {
namespace {

template <class... Sizes>
auto adapted(float* data, Sizes... sizes) {
  return xt::adapt(data, static_cast<std::size_t>((sizes * ...)), xt::no_ownership(),
                   std::array{static_cast<std::size_t>(sizes)...});
}

// It has no threads without TBB.
std::vector<Side> swap(const Swap& job, int threads) {
  if (threads > 1) return {};
  return {side("xtensor", [=] {
    auto out = adapted(job.out, job.outer, job.second, job.first, job.inner);
    xt::noalias(out) = xt::transpose(adapted(job.in, job.outer, job.first, job.second, job.inner), {0, 2, 1, 3});
  })};
}

std::vector<Side> sum(const Sum& job, int /*threads*/) {
  using Matrix = xt::xtensor<float, 2>;
  const Matrix a = adapted(job.a, job.rows, job.columns);
  const Matrix b = adapted(job.b, job.rows, job.columns);
  const Matrix total = a + b;
  std::copy(total.begin(), total.end(), job.out);
  return {side("xtensor", [=] { use(Matrix(a + b)); })};
}

const bool enlisted = enlist(swap, sum);

}  // namespace
}  // namespace bench
