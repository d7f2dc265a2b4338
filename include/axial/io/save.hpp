// Writing tensors to files. Each save replaces its file in one step, or throws `FormatError` and leaves it as it was.
#pragma once

#include <axial/io/tensor_file.hpp>
#include <functional>

namespace axial {
namespace detail {

/// What a file records of an axis beside its size.
struct StoredAxis {
  std::string name;
  bool is_packed = false;
  /// Their positions, in the order of the lengths.
  std::vector<std::int64_t> parents;
  Table table;
};

/// Keeps dense elements on the host alive.
struct HostElements {
  Storage owner;
  const void* data;
};

/// A tensor on its way into a file. Its elements are fetched when their turn comes.
struct Outgoing {
  std::string name;
  kernels::Type type = kernels::Type::none;
  std::vector<std::int64_t> sizes;
  std::vector<StoredAxis> axes;
  std::function<HostElements()> elements;
  /// If the elements are the bytes of quantised floats, their format.
  std::optional<kernels::WeightFormat> blocks = std::nullopt;
};

/// All but the elements.
Outgoing describe_outgoing(std::string name, kernels::Type type, const Dims& dims, std::vector<std::string> axis_names);

/// Whether elements with these strides are what a file holds: row-major, and without padding.
bool is_ready_to_write(const Dims& dims, const std::int64_t* strides);

/// `fetch()` gives a tensor or view of `T` with that `shape`.
template <class T, class S, class Fetch>
Outgoing outgoing(std::string name, const S& shape, Fetch fetch) {
  Outgoing tensor =
      describe_outgoing(std::move(name), kernel_type<T>, detail::dims(shape), detail::stored_names(shape));
  tensor.elements = [fetch]() -> HostElements {
    const auto& x = fetch();
    if (std::is_same_v<space_t<decltype(x)>, Host> && x.data() &&
        is_ready_to_write(detail::dims(x.shape()), detail::strides_of(x).data()))
      return {Access::storage(x), x.data()};
    const auto dense = detail::zero_padded("save", x);
    return {Access::storage(dense), dense.data()};
  };
  return tensor;
}

void write_npy(const std::string& path, const Outgoing& tensor);

}  // namespace detail

/// A tensor or view of any type and space, under its name in a file. Like a view, it copies no elements.
class NamedTensor {
 public:
  template <class X, detail::if_operand<X> = 0>
  AXIAL_RAISES NamedTensor([[maybe_unused]] const std::string& name, [[maybe_unused]] const X& x) {
    using Rule = detail::FirstError<detail::Dense<X>, detail::NoShards<X, errors::ShardedFile>>;
    if constexpr (is_error_v<Rule>)
      (void)sizeof(Rule);
    else
      tensor_ = detail::outgoing<element_t<X>>(name, x.shape(), [view = detail::ConstView<X>(x)] { return view; });
  }

  explicit NamedTensor(detail::Outgoing tensor) : tensor_(std::move(tensor)) {}

  // A move copies, so that what was moved from can still be saved.
  NamedTensor(const NamedTensor&) = default;
  NamedTensor& operator=(const NamedTensor&) = default;
  ~NamedTensor() = default;

  const std::string& name() const { return tensor_.name; }

 private:
  friend const detail::Outgoing& outgoing_of(const NamedTensor& named) { return named.tensor_; }

  detail::Outgoing tensor_;
};

/// As in `save_safetensors(path, {{"weight", w}, {"ids", ids}})`. It records the names of the axes and the lengths,
/// and writes zeros for padding.
void save_safetensors(const std::string& path, const std::vector<NamedTensor>& tensors, const Metadata& metadata = {});

enum class Compression : std::uint8_t { none, deflate };

/// An archive for `numpy.load`, with each tensor as for `save_npy`.
void save_npz(const std::string& path, const std::vector<NamedTensor>& tensors,
              Compression compression = Compression::none);

/// An array for `numpy.load`. It has zeros for padding, and no names or lengths. `BFloat16` becomes `float32`.
template <class X, detail::if_shaped<X> = 0>
auto save_npy([[maybe_unused]] const std::string& path, [[maybe_unused]] const X& x) {
  using Rule = detail::FirstError<detail::Dense<X>, detail::NoShards<X, errors::ShardedFile>>;
  if constexpr (is_error_v<Rule>)
    (void)sizeof(Rule);
  else
    detail::write_npy(path, outgoing_of(NamedTensor("", x)));
}

}  // namespace axial
