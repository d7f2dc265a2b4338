// What the recorder counts for each kernel family; docs/pictures.md states these conventions.
#pragma once

#include <axial/backend/recorder.hpp>

namespace axial::detail::trace {

Work work_of(Signature formula, const Dims& joint);
Work work_of(const kernels::Copy& call, const Dims& joint);
Work work_of(const kernels::Reduce& call, const Dims& joint);
Work work_of(const kernels::Normalize& call, const Dims& joint);
Work work_of(const kernels::Product& call, const Dims& joint);
Work work_of(const kernels::Attention& call, const Dims& joint);
Work work_of(const kernels::Lookup& call, const Dims& joint);
Work work_of(const kernels::Scan& call, const Dims& joint);
Work work_of(const kernels::TopK& call, const Dims& joint);
Work work_of(const kernels::Linear& call, const Dims& joint, std::int64_t outputs);

template <class Formula>
Work work_of(kernels::KnownTypes<Formula> /*formula*/, const Dims& joint) {
  return trace::work_of(&signature_of<Formula>, joint);
}

}  // namespace axial::detail::trace
