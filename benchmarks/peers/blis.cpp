#include <blis.h>

#include "peers.hpp"

namespace bench {
namespace {

std::vector<Side> product(const Product& job, int threads) {
  bli_thread_set_num_threads(threads);
  std::vector<Side> sides;
  for (float* b : {job.b, job.transposed}) {
    if (!b) continue;
    sides.push_back(side("BLIS", [=] {
      float one = 1;
      float zero = 0;
      bli_sgemm(BLIS_NO_TRANSPOSE, BLIS_NO_TRANSPOSE, job.m, job.n, job.k, &one, job.a, job.k, 1, b,
                b == job.b ? job.n : 1, b == job.b ? 1 : job.k, &zero, job.c, job.n, 1);
    }));
  }
  return sides;
}

const bool enlisted = enlist(product);

}  // namespace
}  // namespace bench
