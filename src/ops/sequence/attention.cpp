#include <algorithm>
#include <axial/ops/sequence/attention.hpp>

namespace axial::detail {

kernels::PackedSequences packed_sequences(const Dims& joint, int queries, int keys) {
  const int packed_keys = joint.is_packed(keys) ? keys : queries;
  const auto count_along = [&](int axis) {
    return joint.table(axis) ? static_cast<std::int64_t>(joint.table(axis)->values.size()) : 1;
  };
  const auto fail_on = [&](const char* what, std::int64_t ours, std::int64_t theirs) {
    fail<ShapeError>("attention", {"within_sequences needs equal ", what, " of ", joint.name(queries), " and ",
                                   joint.name(keys), ", but they are ", ours, " and ", theirs});
  };
  if (joint.size(keys) != joint.size(packed_keys)) fail_on("sizes", joint.size(queries), joint.size(keys));
  const std::int64_t count = count_along(queries);
  if (count != count_along(packed_keys)) fail_on("numbers of sequences", count, count_along(packed_keys));
  // One sequence needs no lengths.
  if (count <= 1) return {queries, 1, nullptr, nullptr, joint.size(queries), joint.size(keys)};
  const std::int64_t* ours = joint.table(queries)->values.data();
  const std::int64_t* theirs = joint.table(packed_keys)->values.data();
  return {
      queries, count, ours, theirs, *std::max_element(ours, ours + count), *std::max_element(theirs, theirs + count)};
}

}  // namespace axial::detail
