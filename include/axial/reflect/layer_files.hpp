// Reading one layer from a file.
#pragma once

#include <axial/io/file_parts.hpp>
#include <axial/io/file_rows.hpp>
#include <axial/reflect/layers.hpp>

namespace axial::detail {

template <class Layer>
struct LayerReader<Layer, std::enable_if_t<LinearParts<Layer>::exist>> {
  static constexpr bool exists = true;
  static constexpr bool takes_format = LinearParts<Layer>::is_quantized;

  /// The tensor `name` as the weight of the layer at `path`.
  static LayerSource<Layer> source(const TensorFile& file, const std::string& name, const std::string& path,
                                   bool ignores_names) {
    using Weight = typename LinearParts<Layer>::Weight;
    LayerSource<Layer> found{path,
                             FileRows::where(file, name),
                             FileParts::shape<Weight>(file, name, ignores_names),
                             FileRows::format(file, name),
                             [file, name](WeightFormat format) { return FileRows::open(file, name, format); },
                             nullptr};
    if constexpr (!detail::takes_rows<Layer>(WeightFormat::f32))
      found.weight = [file, name, shape = found.shape] { return FileParts::read<Weight>(file, name, shape); };
    return found;
  }

  /// The format in which the layer keeps the tensor `name`, or any part of it.
  static WeightFormat kept(const TensorFile& file, const std::string& name, std::optional<WeightFormat> asked) {
    return detail::kept_format(source(file, name, "", true), asked);
  }

  static Layer read(const TensorFile& file, std::string_view name, bool ignores_names,
                    std::optional<WeightFormat> format) {
    detail::check_asked_format("load", format);
    const LayerSource<Layer> found = source(file, std::string(name), "", ignores_names);
    return detail::make_layer(found, detail::kept_format(found, format));
  }
};

}  // namespace axial::detail
