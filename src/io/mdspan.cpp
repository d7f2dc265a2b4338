// What an mdspan demands of sizes and strides.
#include <algorithm>
#include <axial/io/mdspan.hpp>
#include <numeric>

namespace axial::detail {
namespace {

constexpr const char* to_mdspan_name = "to_mdspan";

/// The offset of the last element. Throws unless each axis steps forward, and over all that the finer ones reach.
std::int64_t last_offset(const Dims& dims, const std::int64_t* sizes, const std::int64_t* strides) {
  std::vector<int> order(static_cast<std::size_t>(dims.rank()));
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return strides[a] < strides[b]; });
  std::int64_t last = 0;
  for (const int axis : order) {
    if (sizes[axis] == 1) continue;
    if (strides[axis] <= last) {
      fail<Error>(to_mdspan_name, {"an mdspan cannot repeat elements or run backwards, and the stride of ",
                                   dims.name(axis), " is ", strides[axis], ", not above ", last, ". Copy the view"});
    }
    last += strides[axis] * (sizes[axis] - 1);
  }
  return last;
}

}  // namespace

void fit_to_mdspan(const MdspanForm& form, const void* data, const Dims& dims, bool is_padded, std::int64_t* sizes,
                   std::int64_t* strides) {
  const int rank = dims.rank();
  for (int axis = 0; axis < rank; ++axis) {
    sizes[axis] = is_padded || !dims.info(axis).ragged ? dims.size(axis) : dims.length(axis, Point{});
    const auto needed = static_cast<std::int64_t>(form.extents[axis]);
    if (form.extents[axis] != dynamic_extent && needed != sizes[axis])
      fail<ShapeError>(to_mdspan_name, {"the sizes of ", dims.name(axis), " differ: ", needed, " and ", sizes[axis]});
  }
  const bool is_empty = std::count(sizes, sizes + rank, 0) > 0;
  std::int64_t largest = is_empty ? 0 : last_offset(dims, sizes, strides) + 1;
  for (int axis = 0; axis < rank; ++axis) {
    if (strides[axis] < 1) strides[axis] = 1;
    largest = std::max({largest, sizes[axis], strides[axis]});
  }
  if (largest > form.largest_index)
    fail<ShapeError>(to_mdspan_name, {"its index type ends at ", form.largest_index, ", but must hold ", largest});
  if (reinterpret_cast<std::uintptr_t>(data) % form.alignment != 0)
    fail<Error>(to_mdspan_name,
                {"the elements are not aligned to ", static_cast<std::int64_t>(form.alignment), " bytes"});
}

void check_layout(const Dims& dims, const std::int64_t* sizes, const std::int64_t* strides, const std::int64_t* fixed) {
  if (std::count(sizes, sizes + dims.rank(), 0) > 0) return;
  for (int axis = 0; axis < dims.rank(); ++axis) {
    if (sizes[axis] == 1 || strides[axis] == fixed[axis]) continue;
    fail<Error>(to_mdspan_name, {"the layout needs the stride ", fixed[axis], " along ", dims.name(axis),
                                 ", but it is ", strides[axis], ". Ask for layout_stride, or copy the elements"});
  }
}

}  // namespace axial::detail
