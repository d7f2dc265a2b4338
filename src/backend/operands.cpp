#include <axial/backend/operands.hpp>
#include <axial/backend/reject.hpp>

namespace axial::detail {

kernels::Domain to_domain(const Dims& dims) {
  kernels::Domain domain;
  domain.rank = dims.rank();
  for (int axis = 0; axis < dims.rank(); ++axis) {
    domain.axes[axis] = {dims.size(axis), dims.lengths(axis), dims.info(axis).parents, dims.info(axis).parent_count};
  }
  return domain;
}

void fail_on_division(const char* operation) { fail<Error>(operation, {"integer division by zero"}); }

void fail_on_id(const char* operation, Signature axis, std::int64_t id, std::int64_t length) {
  fail<IndexError>(operation, {"the id ", id, " is outside ", axis, " of length ", length});
}

void fail_on_row(const char* operation, Signature axis, const kernels::BadRow& bad) {
  if (bad.flaw == kernels::RowFlaw::has_nan)
    fail<Error>(operation, {"the logits of row ", bad.row, " along ", axis, " hold NaN"});
  fail<Error>(operation, {"row ", bad.row, " has nothing to draw: no logit along ", axis, " is above -infinity"});
}

}  // namespace axial::detail
