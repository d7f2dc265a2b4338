// Sharing elements with NumPy, PyTorch and others, without a copy.
#pragma once

#include <dlpack/dlpack.h>

#include <axial/tensor/view.hpp>

// Programs may count on getting these from here.
#include <axial/backend/cuda/space.hpp>
#include <axial/backend/trace/space.hpp>
#include <axial/tensor/named.hpp>
#include <cmath>
#include <iterator>

namespace axial {
namespace detail {

// These have names only in later versions of the header.
inline constexpr std::uint8_t dlpack_bool = 6;
inline constexpr std::uint64_t dlpack_read_only = 1;

template <class T>
constexpr DLDataType dlpack_type() {
  return {kernels::info_of(kernel_type<T>).dlpack, 8 * sizeof(T), 1};
}

inline std::string dlpack_name(DLDataType type) {
  constexpr const char* kinds[] = {"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
  return (type.code <= dlpack_bool ? kinds[type.code] : "type " + std::to_string(type.code) + " of ") +
         std::to_string(type.bits) + (type.lanes == 1 ? "" : "x" + std::to_string(type.lanes));
}

template <class Managed>
using FlagsOf = decltype(Managed::flags);

/// Owns what a managed tensor points to.
template <class Managed, std::size_t Rank>
struct Exported {
  Managed managed{};
  Storage storage;
  // The spare entry keeps the pointers from being null.
  std::int64_t sizes[Rank + 1] = {};
  std::int64_t strides[Rank + 1] = {};
};

/// Checks `tensor` against what is asked for, and sets the sizes of `shape`.
inline void bind_dlpack(const DLTensor& tensor, DLDataType type, int wanted_device, Signature space,
                        const DimsWriter& shape) {
  const char* const operation = shape.operation();
  const auto device = static_cast<std::int64_t>(tensor.device.device_type);
  if (device != wanted_device && device != kDLCUDAHost && device != kDLCUDAManaged) {
    fail<FormatError>(operation, {"the elements are ",
                                  device == kDLCPU    ? "on the CPU"
                                  : device == kDLCUDA ? "on a GPU"
                                                      : "on another device",
                                  " (type ", device, "), but the space asked for is ", space});
  }
  if (tensor.dtype.code != type.code || tensor.dtype.bits != type.bits || tensor.dtype.lanes != 1)
    fail<FormatError>(operation,
                      {"the elements are ", dlpack_name(tensor.dtype).c_str(), ", not ", dlpack_name(type).c_str()});
  if (tensor.ndim != shape.rank())
    fail<ShapeError>(operation, {"the rank is ", std::int64_t{tensor.ndim}, ", not ", std::int64_t{shape.rank()}});
  if (tensor.ndim > 0 && !tensor.shape) fail<FormatError>(operation, {"the tensor has no sizes"});
  for (int axis = 0; axis < shape.rank(); ++axis) shape.set_size(axis, tensor.shape[axis]);
  shape.check_element_count();
}

}  // namespace detail

/// A managed tensor that shares the elements of `x`, padding included, and keeps them alive until its deleter is
/// called. With DLPack 1, `Managed` may be `DLManagedTensorVersioned`, which marks const elements as read-only.
template <class Managed = DLManagedTensor, class X, detail::if_shaped<X> = 0>
AXIAL_RAISES Managed* to_dlpack([[maybe_unused]] X&& x) {
  using Rule = detail::FirstError<
      detail::Dense<detail::TensorOf<element_t<X>, Host, shape_t<X>>>,
      typename detail::SpaceTraits<space_t<X>>::Exposes,
      detail::Require<detail::is_tensor_v<detail::Plain<X>> || detail::is_view_v<detail::Plain<X>>,
                      detail::mp_if_c<is_error_v<detail::Plain<X>>, Invalid, errors::NotATensor<detail::Plain<X>>>>>;
  if constexpr (is_error_v<Rule>) {
    (void)sizeof(Rule);
    return nullptr;
  } else {
    using Owner = detail::Exported<Managed, detail::mp_size<detail::AxesOf<X>>::value>;
    if (!x.data() && detail::element_count(x.shape()) > 0) detail::fail_on_moved_from("to_dlpack");
    using Traits = detail::SpaceTraits<space_t<X>>;
    if (!Traits::has_elements)
      detail::fail<Error>("to_dlpack",
                          {"a tensor in ", &detail::signature_of<space_t<X>>, " has no elements to share"});
    const DLDevice device{static_cast<DLDeviceType>(Traits::dlpack_device), Traits::device_of("to_dlpack", x.data())};
    auto owner = std::make_unique<Owner>();
    owner->storage = detail::Access::storage(x);
    const auto strides = detail::strides_of(x);
    for (int axis = 0; axis < rank_v<X>; ++axis) {
      owner->sizes[axis] = detail::dims(x.shape()).size(axis);
      owner->strides[axis] = strides.data()[axis];
    }
    Managed& managed = owner->managed;
    managed.dl_tensor = {const_cast<element_t<X>*>(x.data()),
                         device,
                         rank_v<X>,
                         detail::dlpack_type<element_t<X>>(),
                         owner->sizes,
                         owner->strides,
                         0};
    if constexpr (detail::mp_valid<detail::FlagsOf, Managed>::value) {
      managed.version = {1, 0};
      managed.flags = detail::is_writable_v<X> ? 0 : detail::dlpack_read_only;
    }
    managed.deleter = [](Managed* self) { delete static_cast<Owner*>(self->manager_ctx); };
    managed.manager_ctx = owner.release();
    return &managed;
  }
}

/// A view of a managed tensor's elements, with the element type, space and axes of `X`, a `View` or `Tensor` type. The
/// last view of them calls its deleter. Another rank or static size throws `ShapeError`, and another type or device
/// `FormatError`; the caller then still owns it.
template <class X, class Managed>
auto from_dlpack([[maybe_unused]] Managed* managed) {
  using Rule = detail::mp_if_c<detail::is_tensor_v<X> || detail::is_view_v<X>, shape_t<X>, errors::NotATensor<X>>;
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(Rule), __func__);
  } else {
    using T = detail::mp_front<X>;
    const char* const operation = "from_dlpack";
    if (!managed) detail::fail<FormatError>(operation, {"the tensor is null"});
    if constexpr (detail::mp_valid<detail::FlagsOf, Managed>::value) {
      if (managed->version.major != 1)
        detail::fail<FormatError>(operation, {"its version is ", std::int64_t{managed->version.major}, ", not 1"});
      if (!std::is_const_v<T> && (managed->flags & detail::dlpack_read_only) != 0)
        detail::fail<FormatError>(operation, {"the elements are read-only. Ask for a View<const T, ...>"});
    }
    const DLTensor& tensor = managed->dl_tensor;
    Rule shape{detail::Unset{}};
    detail::bind_dlpack(tensor, detail::dlpack_type<element_t<X>>(), detail::SpaceTraits<space_t<X>>::dlpack_device,
                        &detail::signature_of<space_t<X>>, detail::writer(operation, shape));
    auto strides = detail::strides_of(shape);
    for (int axis = 0; tensor.strides && axis < rank_v<X>; ++axis) strides.data()[axis] = tensor.strides[axis];
    struct Owner {
      Managed* taken = nullptr;
      ~Owner() {
        if (taken && taken->deleter) taken->deleter(taken);
      }
    };
    const auto owner = std::make_shared<Owner>();
    void* const first = tensor.data ? static_cast<char*>(tensor.data) + tensor.byte_offset : nullptr;
    const auto view = axial::wrap<space_t<X>>(static_cast<T*>(first), shape, strides, owner);
    owner->taken = managed;
    return view;
  }
}

}  // namespace axial
