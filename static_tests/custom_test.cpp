#include <axial/custom.hpp>

#include "axes.hpp"

namespace {

using Frames = Data<Batch, Time, Hidden>;
using Turned = View<const float, Host, Hidden, Time, Batch>;
using Reads = AnyOrder<const float, Host, Time, Batch, Hidden>;
using Writes = AnyOrder<float, Host, Time, Batch, Hidden>;

template <class X, class... Parameters>
constexpr bool all_take = (std::is_convertible_v<X, Parameters> && ...);
template <class X, class... Parameters>
constexpr bool none_takes = (!std::is_convertible_v<X, Parameters> && ...);

static_assert(all_take<Frames&, Reads, Writes> && all_take<Writes, Reads, Writes>);
static_assert(all_take<View<float, Host, Hidden, Time, Batch>, Reads, Writes> && all_take<Invalid, Reads, Writes>);
static_assert(all_take<Frames, Reads> && all_take<const Frames&, Reads> && all_take<Turned, Reads>);
static_assert(none_takes<int, Reads> && none_takes<Shape<Batch, Time, Hidden>, Reads>);
static_assert(none_takes<Frames, AnyOrderOverload<float, Host, Time, Batch, Hidden>>);
static_assert(none_takes<Data<Batch, Time>&, AnyOrderOverload<const float, Host, Time, Batch, Hidden>>);
static_assert(none_takes<Frames, Writes> && none_takes<const Frames&, Writes> && none_takes<Reads&, Writes>);
static_assert(none_takes<Data<Batch, Time>&, Reads> && none_takes<Data<Batch, Time, Hidden, Heads>&, Reads>);
static_assert(none_takes<Tensor<double, Host, Batch, Time, Hidden>&, Reads>);
static_assert(none_takes<Tensor<float, Cuda, Batch, Time, Hidden>&, Reads>);
static_assert(std::is_same_v<shape_t<Reads>, Shape<Time, Batch, Hidden>> && std::is_same_v<element_t<Reads>, float>);

static_assert(std::is_same_v<Replaced<const Frames&, Hidden, Vocab>, Data<Batch, Time, Vocab>>);
static_assert(std::is_same_v<Replaced<Turned, Hidden, Vocab>, Data<Vocab, Time, Batch>>);
static_assert(std::is_same_v<Replaced<Frames, Batch, Batch>, Frames>);
static_assert(std::is_same_v<Replaced<Shape<Batch, Time>, Time, Target>, Shape<Batch, Target>>);
static_assert(std::is_same_v<Reduced<Reads, Time, Hidden>, Data<Batch>>);
static_assert(std::is_same_v<Reduced<Tensor<Half, Cuda, Batch, Hidden>, FeatureRole>, Tensor<Half, Cuda, Batch>>);
static_assert(std::is_same_v<Reduced<decltype(lazy(std::declval<Frames>())), AllAxes>, Data<>>);
static_assert(std::is_same_v<Reduced<Invalid, Time>, Invalid>);
static_assert(std::is_same_v<Replaced<Invalid, Time, Beam>, Invalid>);

// Naming a result that cannot be never stops the build.
static_assert(is_error_v<Reduced<Frames, Beam>> && is_error_v<Reduced<int, Time>> && is_error_v<Reduced<Frames>>);
static_assert(is_error_v<Replaced<Frames, Beam, Vocab>> && is_error_v<Replaced<Frames, Hidden, Time>>);
static_assert(is_error_v<Replaced<Frames, Batch, Beam>> && is_error_v<Replaced<Frames, Hidden, float>>);

AXIAL_DEFINE_ERROR(TooWide, "the axis is too wide. Take a narrower one.");

template <class... Details>
struct NoError {};

template <class X, class A>
using Narrow = custom::FirstError<custom::Present<custom::ShapeOf<X>, A>,
                                  custom::Require<(static_size_v<A> < 100), TooWide<A>>, custom::ShapeOf<X>>;

static_assert(is_error_v<TooWide<>> && is_error_v<TooWide<Hidden, int>> && !is_error_v<NoError<TooWide<>>>);
static_assert(std::is_same_v<Narrow<Frames, Hidden>, TooWide<Hidden>>);
static_assert(std::is_same_v<Narrow<Frames, Time>, shape_t<Frames>>);
static_assert(std::is_same_v<Narrow<Frames, Beam>, errors::AxisNotFound<Beam, shape_t<Frames>>>);
static_assert(std::is_same_v<Narrow<Invalid, Hidden>, Invalid>);
static_assert(std::is_same_v<rules::Reduce<TooWide<Hidden>, Time>, TooWide<Hidden>>);

template <class Holds, class Fails>
constexpr bool tells_apart = !is_error_v<Holds> && is_error_v<Fails>;

using S = Shape<Batch, Time>;
using Ints = Tensor<int, Host, Batch>;
static_assert(tells_apart<custom::ShapeOf<Turned>, custom::ShapeOf<S>>);
static_assert(tells_apart<custom::ShapeOf<Reads>, custom::ShapeOf<Tensor<float, Cuda, Batch>>>);
static_assert(tells_apart<custom::Present<S, Time>, custom::Present<S, Time, Time>>);
static_assert(tells_apart<custom::Exactly<S, Time, Batch>, custom::Exactly<S, Time>>);
static_assert(tells_apart<custom::NotParent<S, Time>, custom::NotParent<S, Batch>>);
static_assert(tells_apart<custom::NotPacked<S, Time>, custom::NotPacked<rules::FlattenTime<S>, Packed<Batch, Time>>>);
static_assert(tells_apart<custom::SameSpace<Frames, Ints>, custom::SameSpace<Frames, Tensor<float, Trace>>>);
static_assert(tells_apart<custom::Alike<Frames, Turned>, custom::Alike<Frames, Ints>>);
static_assert(tells_apart<custom::HoldsFloats<Tensor<Half, Host>>, custom::HoldsFloats<Ints>>);
static_assert(tells_apart<custom::HoldsNumbers<Ints>, custom::HoldsNumbers<Labels<Vocab, Batch>>>);
static_assert(std::is_same_v<custom::Computed<BFloat16>, float> && std::is_same_v<custom::Computed<int>, int>);
static_assert(custom::has_elements_v<Cuda> && !custom::has_elements_v<Sketch>);

}  // namespace
