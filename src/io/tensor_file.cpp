// Loads the arrays that a checked table of contents lists.
#include <algorithm>
#include <axial/io/tensor_file.hpp>

#include "elements.hpp"
#include "mapped_file.hpp"

namespace axial {

using detail::io::about;
using detail::io::Array;
using detail::io::array_named;
using detail::io::Kind;
using detail::kernels::Type;

namespace {

std::string name_of(const detail::Dims& dims, int axis) { return detail::type_in(dims.name(axis)()); }

/// A name that the file does not know is an axis that was renamed. One that it has elsewhere is a wrong order.
void check_order(const std::string& where, const Array& array, const std::vector<std::string>& names) {
  std::string stored;
  bool is_misplaced = false;
  for (std::size_t axis = 0; axis < array.axes.size() && !names.empty(); ++axis) {
    const std::string& name = array.axes[axis].name;
    stored += (axis > 0 ? ", " : "") + name.substr(0, 200);
    is_misplaced = is_misplaced || (name != names[axis] && std::count(names.begin(), names.end(), name) > 0);
  }
  if (!is_misplaced) return;
  std::string asked;
  for (const std::string& name : names) asked += (asked.empty() ? "" : ", ") + name;
  throw ShapeError(where + ": its axes are [" + stored + "], not [" + asked +
                   "]. Load it in its own order, and transpose it");
}

void bind_lengths(const std::string& where, const detail::StoredAxis& stored, const detail::DimsWriter& to, int axis) {
  detail::AxisBits parents = 0;
  for (const std::int64_t parent : stored.parents) parents |= detail::bit(static_cast<int>(parent));
  const detail::AxisInfo& info = to.info(axis);
  if (info.table_slot < 0 || to.is_packed(axis) != stored.is_packed || parents != info.parent_bits) {
    throw ShapeError(
        where + ": " + name_of(to, axis) + " cannot hold the lengths of its axis " + detail::io::quoted(stored.name) +
        (stored.is_packed ? ", which is packed"
                          : ", which is ragged over the positions " + detail::io::describe(stored.parents)));
  }
  detail::Table table = stored.table;
  if (!std::equal(stored.parents.begin(), stored.parents.end(), info.parents)) {
    table = to.make_table(axis, to.tabulate(axis, [&](const detail::Point& point) {
      std::int64_t sequence = 0;
      for (const std::int64_t parent : stored.parents)
        sequence = sequence * to.size(static_cast<int>(parent)) + point.data()[parent];
      return stored.table->values.data()[sequence];
    }));
  }
  if (to.table(axis) && (!table || table->values != to.table(axis)->values)) {
    throw ShapeError(where + ": the lengths of " + name_of(to, axis) + " are " +
                     detail::io::describe(stored.table->values) + ", not " +
                     detail::io::describe(to.table(axis)->values));
  }
  to.set_table(axis, table);
}

}  // namespace

const std::string& TensorFile::path() const& { return contents_->path; }

std::vector<std::string> TensorFile::names() const { return detail::io::keys_of(contents_->arrays); }

bool TensorFile::contains(std::string_view name) const { return contents_->arrays.count(name) > 0; }

std::vector<std::int64_t> TensorFile::sizes(std::string_view name) const { return array_named(*contents_, name).shape; }

std::int64_t TensorFile::block_size(std::string_view name) const {
  const auto& blocks = array_named(*contents_, name).dtype.blocks;
  return blocks ? info_of(*blocks).block_values : 1;
}

void TensorFile::bind(std::string_view name, const detail::DimsWriter& shape, const std::vector<std::string>& names,
                      bool is_given) const {
  const Array& array = array_named(*contents_, name);
  if (array.dtype.kind == Kind::none) check_type(name, Type::none);
  const std::string where = about(path(), name);
  const std::string start = where + ": its shape is " + detail::io::describe(array.shape) + ", but ";
  if (array.shape.size() != static_cast<std::size_t>(shape.rank())) {
    std::string axes;
    for (int axis = 0; axis < shape.rank(); ++axis) axes += (axis > 0 ? ", " : "") + name_of(shape, axis);
    throw ShapeError(start + "the rank asked for is " + std::to_string(shape.rank()) + ": [" + axes + "]");
  }
  check_order(where, array, names);
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const std::int64_t size = array.shape.data()[axis];
    if ((is_given || shape.info(axis).size_slot < 0) && size != shape.size(axis))
      throw ShapeError(start + name_of(shape, axis) + " has size " + std::to_string(shape.size(axis)) + ", not " +
                       std::to_string(size));
    shape.set_size(axis, size);
  }
  for (int axis = 0; axis < static_cast<int>(array.axes.size()); ++axis) {
    const detail::StoredAxis& stored = array.axes.data()[axis];
    // A packed axis has no padding, so any other may stand for it.
    if (stored.table && (!stored.is_packed || shape.is_packed(axis))) bind_lengths(where, stored, shape, axis);
  }
}

void TensorFile::check_type(std::string_view name, Type type) const {
  const Array& array = array_named(*contents_, name);
  const Kind kind = array.dtype.kind;
  const std::string start = about(path(), name) + ": its type " + array.dtype_name;
  if (kind == Kind::none) throw FormatError(start + " is not supported" + std::string(array.advice));
  if ((kind == Kind::real) != is_float(type) || (type == Type::boolean && kind != Kind::boolean)) {
    throw FormatError(start + " does not convert to " + name_of(type) + "; load it as " +
                      (kind == Kind::real ? "floats" : "integers") + ", and cast<T>() it");
  }
}

void TensorFile::check_size_claim(std::string_view name) const {
  const Array& array = array_named(*contents_, name);
  if (!array.is_doubtful) return;
  const auto size = static_cast<std::size_t>(detail::io::byte_count(about(path(), name), array));
  array.open()(0, size, [](std::string_view /*piece*/) {});
}

void TensorFile::read_elements(std::string_view name, void* out, Type type) const {
  detail::io::read_whole(about(path(), name), array_named(*contents_, name), type, out);
}

}  // namespace axial
