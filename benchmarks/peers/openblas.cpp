#include <cblas.h>

#include "peers.hpp"

namespace bench {
namespace {

std::vector<Side> product(const Product& job, int threads) {
  openblas_set_num_threads(threads);
  const auto m = static_cast<int>(job.m);
  const auto k = static_cast<int>(job.k);
  const auto n = static_cast<int>(job.n);
  std::vector<Side> sides;
  for (const float* b : {job.b, job.transposed}) {
    if (!b) continue;
    const bool turned = b != job.b;
    sides.push_back(side("OpenBLAS", [=] {
      cblas_sgemm(CblasRowMajor, CblasNoTrans, turned ? CblasTrans : CblasNoTrans, m, n, k, 1, job.a, k, b,
                  turned ? k : n, 0, job.c, n);
    }));
    if (m > 1) continue;
    sides.push_back(side("OpenBLAS", [=] {
      cblas_sgemv(CblasRowMajor, turned ? CblasNoTrans : CblasTrans, turned ? n : k, turned ? k : n, 1, b,
                  turned ? k : n, job.a, 1, 0, job.c, 1);
    }));
  }
  return sides;
}

const bool enlisted = enlist(product);

}  // namespace
}  // namespace bench
