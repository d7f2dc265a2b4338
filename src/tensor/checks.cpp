// The run-time checks of tensors and operations that need no types.
#include <algorithm>
#include <axial/axial.hpp>

namespace axial::detail {
namespace {

std::int64_t count_of(const Dims& dims) {
  std::int64_t count = 1;
  for (int axis = 0; axis < dims.rank(); ++axis) count *= dims.size(axis);
  return count;
}

}  // namespace

void fail_on_moved_from(const char* operation) {
  fail<Error>(operation, {"an operand has no elements: it was moved from, or is a view of nothing"});
}

void fail_on_division(const char* operation) { fail<Error>(operation, {"integer division by zero"}); }

void fail_on_integer(const char* operation, bool negative, std::uint64_t bits, kernels::Type type) {
  const std::string value = negative ? std::to_string(static_cast<std::int64_t>(bits)) : std::to_string(bits);
  fail<Error>(operation, {"the value ", value.c_str(), " does not fit the element type ", kernels::name_of(type)});
}

void check_wrapped(const void* data, std::size_t alignment, const Dims& dims) {
  if (!data && count_of(dims) > 0)
    fail<Error>("wrap", {"the pointer is null, but the shape is ", describe(dims).c_str()});
  if (reinterpret_cast<std::uintptr_t>(data) % alignment != 0) {
    fail<Error>("wrap",
                {"the pointer is not aligned to its element's ", static_cast<std::int64_t>(alignment), " bytes"});
  }
}

void check_value_count(const Dims& dims, std::size_t count) {
  if (static_cast<std::int64_t>(count) == count_of(dims)) return;
  fail<ShapeError>("from_values", {"the shape ", describe(dims).c_str(), " needs ", count_of(dims),
                                   " values, padding included, but got ", static_cast<std::int64_t>(count)});
}

void check_no_repeats(const char* operation, const Dims& dims, const std::int64_t* strides) {
  for (int axis = 0; axis < dims.rank(); ++axis) {
    if (strides[axis] != 0 || dims.size(axis) <= 1 || count_of(dims) == 0) continue;
    fail<ShapeError>(operation, {"the target repeats its elements: ", dims.name(axis), " has size ", dims.size(axis),
                                 " and stride 0"});
  }
}

void check_not_empty(const char* operation, const Dims& dims, int axis) {
  dims.for_each_sequence(axis, [&](const Point& point) {
    if (dims.length(axis, point) > 0) return;
    fail<IndexError>(operation, {"sequence ", dims.sequence_at(axis, point), " along ", dims.name(axis),
                                 " has length 0, and needs at least 1"});
  });
}

void check_size_one(const Dims& dims, int axis) {
  if (dims.size(axis) != 1) fail<ShapeError>("squeeze", {dims.name(axis), " has size ", dims.size(axis), ", not 1"});
}

void check_part_sizes(const Dims& dims, int axis, const std::vector<std::int64_t>& sizes) {
  std::int64_t total = 0;
  for (const std::int64_t size : sizes) {
    if (size < 0) fail<ShapeError>("split_into", {"the size of a part of ", dims.name(axis), " is negative: ", size});
    total = checked_affine("split_into", dims.name(axis), total, 1, size);
  }
  if (total != dims.size(axis))
    fail<ShapeError>("split_into", {dims.name(axis), " has size ", dims.size(axis), ", but its parts make ", total});
}

std::vector<std::int64_t> equal_part_sizes(const Dims& dims, int axis, std::int64_t count) {
  if (count < 1 || dims.size(axis) % count != 0) {
    fail<ShapeError>("split_into", {dims.name(axis), " of size ", dims.size(axis), " has no ", count, " equal parts"});
  }
  return std::vector<std::int64_t>(static_cast<std::size_t>(count), dims.size(axis) / count);
}

void check_list_sizes(std::size_t ids, std::size_t values) {
  if (ids == values) return;
  fail<ShapeError>("dynamic_stitch", {"there are ", static_cast<std::int64_t>(ids), " tensors of ids, but ",
                                      static_cast<std::int64_t>(values), " of values"});
}

void check_covers(const char* operation, const Dims& target, const Dims& part) {
  for (int axis = 0; axis < target.rank(); ++axis) {
    if (target.size(axis) == part.size(axis)) continue;
    fail<ShapeError>(operation,
                     {"the sizes of ", target.name(axis), " differ: ", part.size(axis), " and ", target.size(axis)});
  }
  for (int axis = 0; axis < target.rank(); ++axis) {
    part.for_each_sequence(axis, [&](const Point& point) {
      const std::int64_t length = part.length(axis, point);
      if (length == target.length(axis, point) ||
          (length < target.length(axis, point) && target.info(axis).parent_count == 0))
        return;
      fail<ShapeError>(operation, {"the lengths of ", target.name(axis), " differ: ", length, " and ",
                                   target.length(axis, point), " for sequence ", part.sequence_at(axis, point)});
    });
  }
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
  // One sequence needs no lengths.
  if (count <= 1) return {queries, 1, nullptr, nullptr, joint.size(queries), joint.size(keys)};
  const std::int64_t* ours = joint.table(queries)->values.data();
  const std::int64_t* theirs = joint.table(packed_keys)->values.data();
  return {
      queries, count, ours, theirs, *std::max_element(ours, ours + count), *std::max_element(theirs, theirs + count)};
}

void check_epsilon(const char* operation, double epsilon) {
  if (!(epsilon >= 0))
    fail<Error>(operation, {"epsilon must not be negative, but is ", std::to_string(epsilon).c_str()});
}

void count_prefixes(const Dims& dims, const bool* mask, std::int64_t* lengths) {
  const int axis = dims.rank() - 1;
  const std::int64_t size = dims.size(axis);
  for (std::int64_t row = 0; row * size < count_of(dims); ++row) {
    const bool* begin = mask + row * size;
    const bool* gap = std::find(begin, begin + size, false);
    const bool* stray = std::find(gap, begin + size, true);
    if (stray != begin + size) {
      fail<ShapeError>("lengths_from_mask", {"the mask along ", dims.name(axis), " is no prefix: sequence ", row,
                                             " is false at ", gap - begin, " and true at ", stray - begin});
    }
    lengths[row] = gap - begin;
  }
}

}  // namespace axial::detail
