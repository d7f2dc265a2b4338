#include <algorithm>
#include <axial/ops/sequence/attention.hpp>

namespace axial::detail {

void fail_on_window(std::int64_t count) {
  fail<Error>("sliding_window", {"a query must see at least 1 key, its own, but the window is ", count});
}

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
  if (joint.has_origin(keys) && joint.origin(keys))
    check_same_packing("attention", joint, keys, joint.stored_table(queries), joint.origin(keys));
  kernels::PackedSequences sequences;
  sequences.axis = queries;
  sequences.count = std::max<std::int64_t>(count, 1);
  sequences.longest_queries = joint.size(queries);
  sequences.longest_keys = joint.size(keys);
  // One sequence needs no lengths.
  if (count <= 1) return sequences;
  sequences.query_lengths = joint.table(queries)->values.data();
  sequences.key_lengths = joint.table(packed_keys)->values.data();
  sequences.longest_queries = *std::max_element(sequences.query_lengths, sequences.query_lengths + count);
  sequences.longest_keys = *std::max_element(sequences.key_lengths, sequences.key_lengths + count);
  return sequences;
}

}  // namespace axial::detail
