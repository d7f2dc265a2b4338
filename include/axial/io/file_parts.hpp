// Reading a part of a tensor in a file.
#pragma once

#include <axial/io/tensor_file.hpp>

namespace axial::detail {

/// The positions from `begin` up to `end` of an axis with that `size`.
struct FileRange {
  std::int64_t size;
  std::int64_t begin;
  std::int64_t end;
};

/// A range for each axis of a tensor. An axis that is merged from several has one for each, the outermost first.
using FileBox = std::vector<std::vector<FileRange>>;

/// None of these refuses a shard.
struct FileParts {
  /// As `TensorFile::shape`. A shard gets the size that the file has.
  template <class X>
  static shape_t<X> shape(const TensorFile& file, std::string_view name, bool ignores_names) {
    return file.shape_for<X>(name, ignores_names);
  }

  /// The tensor `name`, whose type `shape` has checked, and whose sizes are those of `sizes`.
  template <class X>
  static X read(const TensorFile& file, std::string_view name, shape_t<X> sizes) {
    return file.read<X>(name, std::move(sizes));
  }

  /// A file whose tensor `name` is that `box` of this one's, without lengths or names of axes. It reads nothing
  /// yet. Throws `ShapeError` if that would cut a block. If all is selected, it is the `file` itself.
  static TensorFile cut(const TensorFile& file, std::string_view name, const FileBox& box);
};

}  // namespace axial::detail
