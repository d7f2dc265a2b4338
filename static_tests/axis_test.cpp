// The kinds, sizes and roles of axes.
#include "axes.hpp"

template <class A, class B>
constexpr bool same = std::is_same_v<A, B>;

static_assert(is_static_v<Heads> && static_size_v<Heads> == 8 && !is_ragged_v<Heads>);
static_assert(!is_static_v<Height> && !is_ragged_v<Height> && is_ragged_v<Hyp>);
static_assert(is_axis_v<Time> && !is_axis_v<int> && !is_axis_v<void> && !is_axis_v<BatchRole>);
static_assert(has_role_v<Batch, BatchRole> && has_role_v<Time, TimeRole> && has_role_v<Beam, BeamRole>);
static_assert(has_role_v<Feature<3>, FeatureRole> && !has_role_v<Target, TimeRole>);

template <int N>
constexpr int deduced(Feature<N>) {
  return N;
}
static_assert(deduced(Feature<512>{}) == 512);

// Derived axes are static when their parts are.
static_assert(static_size_v<Prime<Heads>> == 8 && static_size_v<Broadcast<Time>> == 1);
static_assert(static_size_v<Merged<Heads, Depth>> == 256 && static_size_v<Concat<Heads, Depth, Heads>> == 48);
static_assert(static_size_v<Sliced<Depth, 4, 10>> == 6 && static_size_v<Sliced<Depth, 4, 4>> == 0);
static_assert(static_size_v<Affine<Heads, 2, -1>> == 15 && static_size_v<Affine<Heads, 1, -9>> == 0);
static_assert(static_size_v<Windowed<Heads, 3>> == 6 && static_size_v<Windowed<Heads, 3, 2>> == 3);
static_assert(static_size_v<Windowed<Heads, 3, 3, SamePadding>> == 3 && static_size_v<Windowed<Heads, 9, 2>> == 0);
static_assert(static_size_v<Windowed<Heads, 3, 1, Padding<2, 0>, 2>> == 6);
static_assert(is_axis_v<Merged<Height, Heads>> && !is_static_v<Merged<Height, Heads>>);
static_assert(is_axis_v<Packed<Batch, Time>> && !is_static_v<Packed<Batch, Time>> && !is_ragged_v<Packed<Batch, Time>>);
static_assert(!same<Merged<Heads, Depth>, Merged<Depth, Heads>>);

// They keep the parents of their ragged parts.
static_assert(same<rules::LengthsOf<Shape<Beam, Batch, Prime<Hyp>>, Prime<Hyp>>, Shape<Batch, Beam>>);
static_assert(same<rules::LengthsOf<Shape<Batch, Merged<Time, Heads>>, Merged<Time, Heads>>, Shape<Batch>>);
static_assert(same<rules::LengthsOf<Shape<Batch, Beam, Concat<Time, Hyp>>, Concat<Time, Hyp>>, Shape<Batch, Beam>>);
static_assert(is_ragged_v<Affine<Time, 1, 1>> && is_ragged_v<Windowed<Time, 3>> && !is_ragged_v<Broadcast<Time>>);

// They keep a role on which their parts agree.
static_assert(has_role_v<Prime<Time>, TimeRole> && has_role_v<Broadcast<Batch>, BatchRole>);
static_assert(has_role_v<Concat<Hidden, Feature<2>>, FeatureRole> && !has_role_v<Merged<Hidden, Heads>, FeatureRole>);
static_assert(has_role_v<Sliced<Hidden, 0, 1>, FeatureRole> && has_role_v<Packed<Batch, Time>, BatchRole>);

// Static axes take no space.
static_assert(std::is_empty_v<Shape<Heads, Depth>> && sizeof(Shape<Batch, Heads, Depth>) == sizeof(std::int64_t));
static_assert(sizeof(Index<Time>) == 8 && std::is_trivially_copyable_v<Index<Time>>);
static_assert(!std::is_convertible_v<int, Index<Time>> && !std::is_constructible_v<Index<Time>, Index<Batch>>);
static_assert(!std::is_convertible_v<int, Size<Time>> && !std::is_constructible_v<Size<Time>, double>);
static_assert(!std::is_convertible_v<Shape<Batch, Time>, Shape<Time, Batch>>);

static_assert(rank_v<Shape<>> == 0 && rank_v<const Shape<Batch, Time>&> == 2);
static_assert(has_axis_v<Shape<Batch, Time>, Time> && !has_axis_v<Shape<Broadcast<Time>>, Time>);
static_assert(axis_position_v<Shape<Batch, Time, Hidden>, Hidden> == 2);
