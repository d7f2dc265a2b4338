// Reading named tensors from files.
#pragma once

#include <axial/backend/weight_formats.hpp>
#include <axial/shape/stored_name.hpp>
#include <axial/tensor/transfer.hpp>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace axial {
namespace detail {

namespace io {
struct Contents;
}

struct ByPosition {};
struct FileParts;
struct FileRows;

/// Lets `load` make a layer. reflect/layer_files.hpp specialises it, as no file here may know layers.
template <class X, class = void>
struct LayerReader {
  static constexpr bool exists = false;
};

template <class... Axes>
std::vector<std::string> stored_names(const Shape<Axes...>& /*shape*/) {
  return {StoredName<WholeOf<Axes>>::get()...};
}

/// Checks that the tensor or layer `X` has no shard among its template arguments.
template <class X>
struct WholeInFile {
  using type = Ok;
};
template <template <class...> class Kind, class... Arguments>
struct WholeInFile<Kind<Arguments...>> {
  using type = NoneOf<mp_copy_if<mp_list<Arguments...>, IsSharded>, errors::ShardedFile>;
};

template <class X>
using Loadable = FirstError<typename WholeInFile<X>::type, mp_if_c<is_tensor_v<X>, Usable<X>, errors::NotATensor<X>>>;

}  // namespace detail

/// An option of `load`: the names of the axes in the file do not count.
inline constexpr detail::ByPosition by_position{};

/// The floats of a byte or less, by their names in JAX and ml_dtypes. NumPy's files do not say which one they hold.
enum class NarrowFloat : std::uint8_t {
  float4_e2m1fn,
  float6_e2m3fn,
  float6_e3m2fn,
  float8_e3m4,
  float8_e4m3,
  float8_e4m3b11fnuz,
  float8_e4m3fn,
  float8_e4m3fnuz,
  float8_e5m2,
  float8_e5m2fnuz,
  float8_e5m3fnu,
  float8_e8m0fnu,
};

/// What `SafeTensors`, `Npz` and `Gguf` share. Copies share the open file, threads may share one, and loaded tensors
/// do not depend on it.
class TensorFile {
 public:
  // A move copies, so that what was moved from stays open.
  TensorFile(const TensorFile&) = default;
  TensorFile& operator=(const TensorFile&) = default;
  ~TensorFile() = default;

  const std::string& path() const&;
  std::string path() const&& { return path(); }

  /// The names of the tensors, sorted.
  std::vector<std::string> names() const;

  bool contains(std::string_view name) const;

  /// The sizes of a tensor, in the file's order.
  std::vector<std::int64_t> sizes(std::string_view name) const;

  /// How many values of a quantised tensor share a block, along its last axis. It is 1 for any other tensor.
  std::int64_t block_size(std::string_view name) const;

  /// Loads the tensor `name` as an `X`, whose axes are in the file's order. Run-time sizes and lengths come from the
  /// file. Floats convert to any float type, and integers to any integer or `Index` type that holds them. Throws
  /// `ShapeError` for another rank or static size, or for an axis that the file has in another place, and `FormatError`
  /// for a missing name or another type.
  ///
  /// With <axial/gguf.hpp> or <axial/reflect.hpp>, `X` may be a linear layer. It gets that weight, and no bias.
  template <class X, class... Option, std::enable_if_t<(std::is_same_v<Option, detail::ByPosition> && ...), int> = 0>
  AXIAL_RAISES X load([[maybe_unused]] std::string_view name, Option... /*option*/) const {
    using Rule = detail::Loadable<X>;
    (void)sizeof(typename detail::WholeInFile<X>::type);
    if constexpr (detail::LayerReader<X>::exists)
      return detail::LayerReader<X>::read(*this, name, sizeof...(Option) > 0, std::nullopt);
    else if constexpr (is_error_v<Rule>)
      return detail::reject<Rule>(sizeof(Rule), __func__);
    else
      return read<X>(name, shape_for<X>(name, sizeof...(Option) > 0));
  }

  /// An `nn::QuantizedLinear` whose float weight is converted to `format` as it is read, as by `load_parameters`.
  template <class X, std::enable_if_t<detail::LayerReader<X>::takes_format, int> = 0>
  AXIAL_RAISES X load(std::string_view name, detail::kernels::WeightFormat format) const {
    (void)sizeof(typename detail::WholeInFile<X>::type);
    return detail::LayerReader<X>::read(*this, name, false, format);
  }

  /// The same, but the sizes must be those of `expected`, and so must the lengths if both have any.
  template <class X, std::enable_if_t<!detail::LayerReader<X>::exists, int> = 0>
  AXIAL_RAISES X load(std::string_view name, shape_t<X> expected) const {
    (void)sizeof(typename detail::WholeInFile<X>::type);
    bind(name, detail::writer("load", expected), detail::stored_names(expected), true);
    check_type(name, detail::kernel_type<element_t<X>>);
    return read<X>(name, std::move(expected));
  }

  /// The shape that `load<X>(name)` gives. It throws the same, and reads no element.
  template <class X>
  AXIAL_RAISES shape_t<X> shape(std::string_view name) const {
    (void)sizeof(typename detail::WholeInFile<X>::type);
    return shape_for<X>(name, false);
  }

 protected:
  explicit TensorFile(std::shared_ptr<const detail::io::Contents> contents) : contents_(std::move(contents)) {}

  const detail::io::Contents& contents() const { return *contents_; }

 private:
  friend struct detail::FileParts;
  friend struct detail::FileRows;

  template <class X>
  shape_t<X> shape_for(std::string_view name, bool ignores_names) const {
    shape_t<X> found{detail::Unset{}};
    bind(name, detail::writer("load", found), ignores_names ? std::vector<std::string>() : detail::stored_names(found),
         false);
    check_type(name, detail::kernel_type<element_t<X>>);
    return found;
  }

  template <class X>
  X read(std::string_view name, shape_t<X> found) const {
    check_size_claim(name);
    auto out = detail::uninitialized<element_t<X>, Host>("load", std::move(found));
    read_elements(name, out.data(), detail::kernel_type<element_t<X>>);
    return detail::send<space_t<X>>(std::move(out));
  }

  /// Checks the rank and the `names`, and gives `shape` the file's sizes and lengths, or if it `is_given`, compares
  /// them.
  void bind(std::string_view name, const detail::DimsWriter& shape, const std::vector<std::string>& names,
            bool is_given) const;
  void check_type(std::string_view name, detail::kernels::Type type) const;
  void check_size_claim(std::string_view name) const;
  void read_elements(std::string_view name, void* out, detail::kernels::Type type) const;

  std::shared_ptr<const detail::io::Contents> contents_;
};

/// Text that a safetensors file holds beside its tensors.
using Metadata = std::map<std::string, std::string>;

/// A memory-mapped safetensors file, or the shards of one checkpoint.
class SafeTensors : public TensorFile {
 public:
  /// Reads and checks the headers. `path` is a file, an index of shards that ends in `.json`, or a folder with
  /// `model.safetensors` or `model.safetensors.index.json`. Throws `FormatError` if one is missing or broken.
  explicit SafeTensors(const std::string& path);

  /// Without the keys that Axial added.
  const Metadata& metadata() const&;
  /// A temporary file gives a copy, as a loop over it outlasts the file.
  Metadata metadata() const&& { return metadata(); }
};

/// An archive of `numpy.savez` or `numpy.savez_compressed`.
class Npz : public TensorFile {
 public:
  /// Reads and checks the headers. Throws `FormatError` if the file is missing or broken.
  explicit Npz(const std::string& path);

  /// The same, where the arrays of one-byte elements without a type hold that `format`.
  Npz(const std::string& path, NarrowFloat format);
};

namespace detail {

/// Its one tensor has the empty name.
class NpyFile : public TensorFile {
 public:
  explicit NpyFile(const std::string& path);
  NpyFile(const std::string& path, NarrowFloat format);
};

/// An `Npz` or a `Gguf` if the file starts as one does, and else a `SafeTensors`.
TensorFile open_tensor_file(const std::string& path);

}  // namespace detail

/// The array of `numpy.save`, as for `TensorFile::load`.
template <class X>
X load_npy([[maybe_unused]] const std::string& path) {
  using Rule = detail::Loadable<X>;
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(Rule), __func__);
  else
    return detail::NpyFile(path).load<X>("");
}

template <class X>
X load_npy(const std::string& path, const shape_t<X>& expected) {
  return detail::NpyFile(path).load<X>("", expected);
}

/// The same two, where one-byte elements without a type have that `format`.
template <class X, class Format, std::enable_if_t<std::is_same_v<Format, NarrowFloat>, int> = 0>
X load_npy([[maybe_unused]] const std::string& path, [[maybe_unused]] Format format) {
  using Rule = detail::Loadable<X>;
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(Rule), __func__);
  else
    return detail::NpyFile(path, format).load<X>("");
}

template <class X>
X load_npy(const std::string& path, const shape_t<X>& expected, NarrowFloat format) {
  return detail::NpyFile(path, format).load<X>("", expected);
}

}  // namespace axial
