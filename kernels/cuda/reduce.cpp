// Whether `argmax` and `argmin` had something to find.
#include <algorithm>
#include <axial/backend/cuda/groups.hpp>
#include <axial/backend/cuda/runtime.hpp>

#include "common/nest.hpp"

namespace axial::detail::kernels::cuda {

bool all_found(const Reduce& call) {
  const Extent& gone = call.domain.axes[__builtin_ctz(call.gone)];
  std::int64_t sequences = gone.lengths ? 1 : 0;
  for (int i = 0; i < gone.parent_count; ++i) sequences *= call.domain.axes[gone.parents[i]].size;
  if (gone.size > 0 && std::count(gone.lengths, gone.lengths + sequences, 0) == 0 &&
      !has_parent(call.domain, call.gone))
    return true;
  std::vector<std::int64_t> positions(static_cast<std::size_t>(count_of(call.result)));
  download(positions.data(), call.out.data, positions.size() * sizeof(std::int64_t));
  return kernels::all_found(call.result, positions.data());
}

}  // namespace axial::detail::kernels::cuda
