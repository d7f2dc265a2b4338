#define EIGEN_USE_THREADS
#include <memory>
#include <unsupported/Eigen/CXX11/Tensor>

#include "peers.hpp"

namespace bench {
namespace {

using Matrix = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Line = Eigen::Map<Eigen::ArrayXf>;

template <class Work>
void in_parallel(int threads, std::int64_t count, const Work& work) {
#pragma omp parallel for num_threads(threads) if (threads > 1)
  for (std::int64_t i = 0; i < count; ++i) work(i);
}

template <int Rank>
Side shuffled(const Swap& job, int threads, Eigen::DSizes<Eigen::Index, Rank> sizes,
              const Eigen::array<int, Rank>& order) {
  using Map = Eigen::TensorMap<Eigen::Tensor<float, Rank, Eigen::RowMajor>>;
  const Map in(job.in, sizes);
  std::swap(sizes[1], sizes[2]);
  if (threads == 1) return side("Eigen", [=] { Map(job.out, sizes) = in.shuffle(order); });
  const auto pool = std::make_shared<Eigen::ThreadPool>(threads);
  return side("Eigen",
              [=] { Map(job.out, sizes).device(Eigen::ThreadPoolDevice(pool.get(), threads)) = in.shuffle(order); });
}

std::vector<Side> swap(const Swap& job, int threads) {
  using Eigen::DSizes;
  if (job.inner > 1)
    return {
        shuffled<4>(job, threads, DSizes<Eigen::Index, 4>(job.outer, job.first, job.second, job.inner), {0, 2, 1, 3})};
  const std::int64_t plane = job.first * job.second;
  return {shuffled<3>(job, threads, DSizes<Eigen::Index, 3>(job.outer, job.first, job.second), {0, 2, 1}),
          side("Eigen", [=] {
            in_parallel(threads, job.outer, [&](std::int64_t i) {
              Eigen::Map<Matrix>(job.out + i * plane, job.second, job.first) =
                  Eigen::Map<Matrix>(job.in + i * plane, job.first, job.second).transpose();
            });
          })};
}

// A row at a time, which stays in the cache, is faster than the Tensor module's broadcasts.
std::vector<Side> rows(const Rows& job, int threads) {
  return {side("Eigen", [=] {
    in_parallel(threads, job.rows, [&](std::int64_t row) {
      const Line x(job.in + row * job.columns, job.columns);
      const Line gain(job.gain, job.columns);
      const Line bias(job.bias, job.columns);
      Line y(job.out + row * job.columns, job.columns);
      if (job.kind == Rows::chain) {
        y = (x * gain + bias).max(0.0F);
      } else if (job.kind == Rows::layer_norm) {
        const float mean = x.mean();
        y = (x - mean) * (1 / std::sqrt((x - mean).square().mean() + 1e-5F)) * gain + bias;
      } else {
        y = (x - x.maxCoeff()).exp();
        y *= 1 / y.sum();
      }
    });
  })};
}

std::vector<Side> sum(const Sum& job, int /*threads*/) {
  const Matrix a = Eigen::Map<Matrix>(job.a, job.rows, job.columns);
  const Matrix b = Eigen::Map<Matrix>(job.b, job.rows, job.columns);
  Eigen::Map<Matrix>(job.out, job.rows, job.columns) = a + b;
  return {side("Eigen", [=] { use(Matrix(a + b)); })};
}

const bool enlisted = enlist(swap, rows, sum);

}  // namespace
}  // namespace bench
