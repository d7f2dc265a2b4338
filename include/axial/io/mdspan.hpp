// Sharing elements with an `mdspan`, without a copy. Its dimensions are the axes, in order.
#pragma once

#include <axial/backend/cuda/space.hpp>
#include <axial/rules/define_error.hpp>
#include <axial/tensor/view.hpp>
#include <limits>

#if __has_include(<version>)
#include <version>
#endif
#ifdef __cpp_lib_mdspan
#include <mdspan>
#endif

#if __has_include(<cuda/std/mdspan>)
#include <cuda/std/array>
#include <cuda/std/mdspan>
#define AXIAL_HAS_CCCL_MDSPAN
#endif
// Later versions of CCCL have accessors that tell where the elements are.
#if __has_include(<cuda/__mdspan/host_device_accessor.h>)
#include <cuda/mdspan>
#define AXIAL_HAS_CCCL_ACCESSORS
#endif

/// Whether this file sees an `mdspan`.
#if defined(__cpp_lib_mdspan) || defined(AXIAL_HAS_CCCL_MDSPAN)
#define AXIAL_HAS_MDSPAN 1
#else
#define AXIAL_HAS_MDSPAN 0
#endif

namespace axial {

struct IncludingPaddingTag {};

/// Lets `to_mdspan` show a ragged axis at its padded size.
inline constexpr IncludingPaddingTag including_padding{};

// clang-format off
namespace errors {

AXIAL_DEFINE_ERROR(NoMdspan,
  "this file sees no mdspan. Compile it as C++23 with <mdspan>, or put CCCL on the include path.");
AXIAL_DEFINE_ERROR(NotAnMdspan,
  "this is no mdspan with strides and a plain accessor. Copy its elements into one.");
AXIAL_DEFINE_ERROR(MdspanDiffers,
  "the mdspan has another rank or static size. Name one axis for each dimension, in order.");
AXIAL_DEFINE_ERROR(MdspanOfRagged,
  "an mdspan has no lengths. select() one sequence, or pass including_padding and mind lengths<Axis>(x).");
AXIAL_DEFINE_ERROR(MdspanOfTemporary,
  "an mdspan keeps no elements alive. Keep the tensor in a variable.");

}  // namespace errors
// clang-format on

namespace detail {

/// What is needed of the library whose template of extents made `Extents`.
template <class Extents>
struct MdspanLibrary {
  static constexpr bool exists = false;
  template <class T>
  using Accessor = void;
};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a name and a namespace
#define AXIAL_MDSPAN_LIBRARY(Name, prefix)                                        \
  struct Name {                                                                   \
    static constexpr bool exists = true;                                          \
    template <std::size_t... Sizes>                                               \
    using Extents = prefix::extents<std::int64_t, Sizes...>;                      \
    template <bool IsDense>                                                       \
    using Layout = mp_if_c<IsDense, prefix::layout_right, prefix::layout_stride>; \
    template <class T>                                                            \
    using Accessor = prefix::default_accessor<T>;                                 \
    template <class... Parts>                                                     \
    using Mdspan = mp_defer<prefix::mdspan, Parts...>;                            \
    template <class T, std::size_t Count>                                         \
    using Array = prefix::array<T, Count>;                                        \
  };                                                                              \
  template <class Integer, std::size_t... Sizes>                                  \
  struct MdspanLibrary<prefix::extents<Integer, Sizes...>> : Name {}
// NOLINTEND(bugprone-macro-parentheses)

#ifdef __cpp_lib_mdspan
AXIAL_MDSPAN_LIBRARY(StandardMdspan, ::std);
#endif
#ifdef AXIAL_HAS_CCCL_MDSPAN
AXIAL_MDSPAN_LIBRARY(CcclMdspan, ::cuda::std);
#endif
#undef AXIAL_MDSPAN_LIBRARY

/// The library that `to_mdspan` picks for a space. Kernels can use only CCCL's.
#if defined(__cpp_lib_mdspan) && defined(AXIAL_HAS_CCCL_MDSPAN)
template <class Space>
using UsualMdspan = mp_if<std::is_same<Space, Cuda>, CcclMdspan, StandardMdspan>;
#elif defined(__cpp_lib_mdspan)
template <class Space>
using UsualMdspan = StandardMdspan;
#elif defined(AXIAL_HAS_CCCL_MDSPAN)
template <class Space>
using UsualMdspan = CcclMdspan;
#else
template <class Space>
using UsualMdspan = void;
#endif

/// The one space that `Accessor` reads, or else `Otherwise`. And the accessor that tells of `Space`, if there is one.
#ifdef AXIAL_HAS_CCCL_ACCESSORS
template <class Accessor, class Otherwise>
using SpaceOfAccessor = mp_if_c<::cuda::is_device_accessor_v<Accessor>, Cuda,
                                mp_if_c<::cuda::is_host_accessor_v<Accessor>, Host, Otherwise>>;
template <class Accessor, class Space>
using AccessorIn = mp_if<std::is_same<Space, Cuda>, ::cuda::device_accessor<Accessor>, Accessor>;
#else
template <class Accessor, class Otherwise>
using SpaceOfAccessor = Otherwise;
template <class Accessor, class Space>
using AccessorIn = Accessor;
#endif
#undef AXIAL_HAS_CCCL_MDSPAN
#undef AXIAL_HAS_CCCL_ACCESSORS

inline constexpr std::size_t dynamic_extent = std::numeric_limits<std::size_t>::max();

template <class A>
inline constexpr std::size_t extent_v = is_static_v<A> ? static_cast<std::size_t>(static_size_v<A>) : dynamic_extent;

/// What may be asked of any type that is taken for an mdspan.
template <class M, class = void>
struct MdspanTraits {
  using Element = float;
  using Accessor = void;
  using Check = errors::NotAnMdspan<M>;
  template <class... Axes>
  static constexpr bool fits(mp_list<Axes...> /*axes*/) {
    return true;
  }
};
template <class M>
struct MdspanTraits<
    M, std::void_t<typename M::accessor_type, std::enable_if_t<MdspanLibrary<typename M::extents_type>::exists>>>
    : MdspanLibrary<typename M::extents_type> {
  using Element = typename M::element_type;
  using Accessor = typename M::accessor_type;
  using PlainAccessor = typename MdspanLibrary<typename M::extents_type>::template Accessor<Element>;
  using Check = Require<M::is_always_strided() && std::is_same_v<typename M::reference, Element&> &&
                            std::is_convertible_v<Accessor, PlainAccessor>,
                        errors::NotAnMdspan<typename M::layout_type, Accessor>>;

  /// Whether its rank and static sizes allow for `Axes...`.
  template <class... Axes>
  static constexpr bool fits(mp_list<Axes...> /*axes*/) {
    constexpr std::size_t sizes[] = {extent_v<Axes>..., 0};
    bool agree = M::rank() == sizeof...(Axes);
    for (std::size_t i = 0; agree && sizes + i != sizes + sizeof...(Axes); ++i)
      agree = sizes[i] == M::static_extent(i) || sizes[i] == dynamic_extent || M::static_extent(i) == dynamic_extent;
    return agree;
  }
};

/// Checks that `M` is an mdspan that can have the shape `S`.
template <class M, class S>
using FitsMdspan =
    FirstError<typename MdspanTraits<M>::Check, Require<MdspanTraits<M>::fits(AxesOf<S>{}), errors::MdspanDiffers<S>>>;

/// Whether an `M` can show elements in `Space`.
template <class M, class Space>
inline constexpr bool reaches_v = std::is_same_v<SpaceOfAccessor<typename MdspanTraits<M>::Accessor, Space>, Space>;

template <class Library, class T, class Space, bool IsDense, class Axes>
struct UsualMdspanOf;
template <class Library, class T, class Space, bool IsDense, class... Axes>
struct UsualMdspanOf<Library, T, Space, IsDense, mp_list<Axes...>>
    : Library::template Mdspan<T, typename Library::template Extents<extent_v<Axes>...>,
                               typename Library::template Layout<IsDense>,
                               AccessorIn<typename Library::template Accessor<T>, Space>> {};

/// `to_mdspan<Wanted>` of an `X&&`, where `Options...` is the tag or nothing.
template <class Library, class Wanted, class X, class... Options>
struct ToMdspan {
  using S = shape_t<X>;
  using Operand =
      FirstError<Plain<X>, Require<is_tensor_v<Plain<X>> || is_view_v<Plain<X>>, errors::NotATensor<Plain<X>>>, S>;
  static constexpr bool is_padded = sizeof...(Options) > 0;
  // A ragged axis without a parent has one length, which may be below its size.
  static constexpr bool is_dense = is_tensor_v<Plain<X>> && (is_padded || mp_none_of<AxesOf<S>, IsRagged>::value);
  using Usual = UsualMdspanOf<Library, mp_front<ViewLike<X, S>>, space_t<X>, is_dense, AxesOf<S>>;
  using M =
      typename mp_if_c<!std::is_void_v<Wanted>, mp_identity<Wanted>,
                       mp_if_c<is_error_v<Operand> || std::is_void_v<Library>, mp_identity<Invalid>, Usual>>::type;
  using T = typename MdspanTraits<M>::Element;
  using Rule = FirstError<Operand, typename SpaceTraits<space_t<X>>::Exposes,
                          Require<!std::is_void_v<Library>, errors::NoMdspan<S>>, FitsMdspan<M, S>,
                          Require<std::is_same_v<const T, const element_t<X>> && reaches_v<M, space_t<X>>,
                                  errors::ElementsDiffer<Plain<X>, T>>,
                          Require<std::is_const_v<T> || is_writable_v<X>, errors::ReadOnly<S>>,
                          Require<is_padded || !has_lengths_v<S>, errors::MdspanOfRagged<S>>,
                          Require<!is_tensor_v<std::remove_const_t<X>>, errors::MdspanOfTemporary<S>>>;
};

/// What the type of an mdspan demands.
struct MdspanForm {
  const std::size_t* extents;
  std::int64_t largest_index;
  std::size_t alignment;
};

/// Writes the `sizes` of an mdspan of a shape, and gives a positive value to those `strides` that no step takes. Throws
/// unless the result is an mdspan of that `form`.
void fit_to_mdspan(const MdspanForm& form, const void* data, const Dims& dims, bool is_padded, std::int64_t* sizes,
                   std::int64_t* strides);

/// Throws unless the `fixed` strides of a layout reach the same elements as `strides`.
void check_layout(const Dims& dims, const std::int64_t* sizes, const std::int64_t* strides, const std::int64_t* fixed);

template <class Accessor, class = void>
inline constexpr std::size_t alignment_v = 1;
template <class Accessor>
inline constexpr std::size_t alignment_v<Accessor, std::void_t<decltype(Accessor::byte_alignment)>> =
    Accessor::byte_alignment;

template <class M, class X, std::size_t... Places>
M as_mdspan(X&& x, bool is_padded, std::index_sequence<Places...> /*places*/) {
  using Integer = typename M::index_type;
  using Mapping = typename M::mapping_type;
  using Steps = typename MdspanTraits<M>::template Array<Integer, sizeof...(Places)>;
  const char* const operation = "to_mdspan";
  if (is_traced_v<Plain<X>>)
    fail<Error>(operation, {"a tensor in ", &signature_of<space_t<X>>, " has no elements to share"});
  if (!x.data() && detail::element_count(x.shape()) > 0) fail_on_moved_from(operation);
  if (detail::is_doomed<X>(x) || (!std::is_reference_v<X> && Access::storage(x).is_sole_owner()))
    fail<Error>(operation, {"the elements are those of a temporary. Keep it in a variable"});

  const Dims dims = detail::dims(x.shape());
  const std::size_t static_sizes[] = {M::static_extent(Places)..., 0};
  constexpr std::int64_t largest = sizeof(Integer) < sizeof(std::int64_t)
                                       ? static_cast<std::int64_t>(std::numeric_limits<Integer>::max())
                                       : std::numeric_limits<std::int64_t>::max();
  Strides<sizeof...(Places)> sizes{};
  Strides<sizeof...(Places)> strides = detail::strides_of(x);
  fit_to_mdspan({static_sizes, largest, alignment_v<typename M::accessor_type>}, x.data(), dims, is_padded,
                sizes.data(), strides.data());
  const typename M::extents_type extents{static_cast<Integer>(sizes[Places])...};
  if constexpr (std::is_constructible_v<Mapping, typename M::extents_type, Steps>) {
    return M(x.data(), Mapping(extents, Steps{static_cast<Integer>(strides[Places])...}));
  } else {
    const Mapping mapping(extents);
    const std::int64_t fixed[] = {static_cast<std::int64_t>(mapping.stride(Places))..., 0};
    check_layout(dims, sizes.data(), strides.data(), fixed);
    return M(x.data(), mapping);
  }
}

/// `from_mdspan<Named...>` of an `M`. The first of `Named...` may be a space.
template <class M, class Named, class... Parts>
struct FromMdspan {
  using T = typename MdspanTraits<M>::Element;
  using First = FrontOr<Named>;
  static constexpr bool names_space = SpaceTraits<First>::is_space;
  using Space = mp_if_c<names_space, First, SpaceOfAccessor<typename MdspanTraits<M>::Accessor, Host>>;
  using S = MakeShape<mp_drop_c<Named, names_space ? 1 : 0>>;
  using Rule =
      FirstError<mp_if<std::is_base_of<Invalid, M>, Invalid, Ok>, S, FitsMdspan<M, S>,
                 Holdable<std::remove_const_t<T>, Space>,
                 Require<reaches_v<M, Space>,
                         errors::MixedSpaces<SpaceOfAccessor<typename MdspanTraits<M>::Accessor, Space>, Space>>,
                 rules::Construct<S, S, Parts...>, S>;
};

template <class Space, class... Axes, class M, std::size_t... Places, class... Parts>
auto as_view(mp_list<Axes...> /*axes*/, const M& m, std::index_sequence<Places...> /*places*/, const Parts&... parts) {
  Shape<Axes...> shape{Unset{}};
  const DimsWriter to = detail::writer("from_mdspan", shape);
  (to.set_size(static_cast<int>(Places), static_cast<std::int64_t>(m.extent(Places))), ...);
  to.check_element_count();
  if constexpr (sizeof...(Parts) > 0) shape = Shape<Axes...>{Size<Axes>{detail::extent<Axes>(shape)}..., parts...};
  typename M::element_type* first = m.data_handle();
  if (!m.empty()) first += m.mapping()(static_cast<typename M::index_type>(0 * Places)...);
  return axial::wrap<Space>(first, shape, Strides<sizeof...(Places)>{static_cast<std::int64_t>(m.stride(Places))...});
}

}  // namespace detail

/// An mdspan of the elements of `x`, which must outlive it. Static sizes stay static, and const elements const. It is
/// an `M` if that is given, and then throws unless the sizes and strides of `x` are those of an `M`. Lengths that vary
/// do not compile without `including_padding`.
// The library is an argument so that files which see different ones instantiate different functions.
template <class M = void, class X, class... Tag, class Library = detail::UsualMdspan<space_t<X>>,
          std::enable_if_t<detail::is_operand_v<detail::Plain<X>> && (std::is_same_v<Tag, IncludingPaddingTag> && ...),
                           int> = 0>
auto to_mdspan(X&& x, Tag... /*including_padding*/) {
  using Plan = detail::ToMdspan<Library, M, X, Tag...>;
  using Rule = typename Plan::Rule;
  if constexpr (!is_error_v<Rule>) {
    return detail::as_mdspan<typename Plan::M>(std::forward<X>(x), Plan::is_padded,
                                               std::make_index_sequence<Plan::M::rank()>{});
  } else {
    (void)sizeof(detail::Raised<Rule, detail::mp_if_c<is_error_v<detail::Plain<X>>, Invalid, void>>);
    // The code that follows gets the type that it expects.
    return []() -> typename Plan::M { detail::fail<Error>("to_mdspan", {"an earlier operation failed"}); }();
  }
}

/// A view of the elements of `m`, which must outlive it, as in `from_mdspan<Batch, Hidden>(m)`. A space may go before
/// the axes; without one, it is `Host` unless the accessor says otherwise. Ragged axes are full, unless `lengths...`
/// are given as for a `Shape`. A run-time extent that is not the size of its static axis throws `ShapeError`.
template <class... Named, class M, class... Parts>
auto from_mdspan([[maybe_unused]] const M& m, [[maybe_unused]] const Parts&... lengths) {
  using Plan = detail::FromMdspan<M, detail::mp_list<Named...>, Parts...>;
  using Rule = typename Plan::Rule;
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(Rule), __func__);
  else
    return detail::as_view<typename Plan::Space>(detail::AxesOf<Rule>{}, m, std::make_index_sequence<M::rank()>{},
                                                 lengths...);
}

}  // namespace axial
