// The laws of the shape algebra, and the rules of adding, resizing and joining axes.
#include "rule_checks.hpp"

namespace {

template <class... Axes>
using S = Shape<Axes...>;
template <class A, class B>
constexpr bool same = std::is_same_v<A, B>;

using Image = S<Batch, Height, Width, Hidden>;

// Split undoes merge, and the order of the parts counts.
static_assert(same<Split<Merge<Image, Height, Width>, Merged<Height, Width>, Height, Width>, Image>);
static_assert(same<Split<Merge<BTH, Time, Hidden>, Merged<Time, Hidden>, Time, Hidden>, BTH>);
static_assert(same<MergeAs<Split<BTH, Hidden, Heads, Depth>, Hidden, Heads, Depth>, BTH>);
static_assert(!same<Merged<Height, Width>, Merged<Width, Height>>);
static_assert(fails<Elementwise<Merge<Image, Height, Width>, Merge<Image, Width, Height>>, CannotBroadcast>);

// Moving an axis back restores the type.
template <class A, int... Positions>
constexpr bool moves_back = (same<MoveAxis<MoveAxis<Image, A, Positions>, A, axis_position_v<Image, A>>, Image> && ...);
static_assert(moves_back<Batch, 0, 1, 2, 3, -1> && moves_back<Width, 0, 1, 2, 3, -4> && moves_back<Hidden, 0, 2, -2>);

// Making compatible is idempotent, and every source is compatible to the common shape.
template <class Source, class Target>
constexpr bool is_compatible = !is_error_v<CompatibleTo<Source, Target>> &&
                               same<CompatibleTo<CompatibleTo<Source, Target>, Target>, CompatibleTo<Source, Target>>;
template <class... Sources>
constexpr bool have_common = (is_compatible<Sources, CommonData<Sources...>> && ...);
template <class Source, class... Others>
constexpr bool meets_each = (have_common<Source, Others> && ...) && have_common<Source, Others...>;
template <class... Sources>
constexpr bool all_meet = (meets_each<Sources, Sources...> && ...);
static_assert(all_meet<S<>, BTH, S<Hidden, Target>, Image, S<Beam, Broadcast<Time>>, S<Hyp, Batch, Beam>>);
static_assert(gives<CommonData<S<Batch, Broadcast<Time>>, S<Time>>, Batch, Time>);
static_assert(gives<CommonData<BTH, S<Beam>>, Batch, Beam, Time, Hidden>);
static_assert(fails<CommonData<S<Batch, Hyp>, S<Beam, Hyp>>, ParentsDiffer>);

// Nested affine axes fold where that keeps every size.
static_assert(same<AffineOf<Time, 1, 0>, Time>);
static_assert(same<AffineOf<Affine<Time, 1, 2>, 1, -2>, Time>);
static_assert(same<AffineOf<Affine<Time, 2, 1>, 3, 4>, Affine<Time, 6, 7>>);
static_assert(same<AffineOf<Affine<Time, 1, -1>, 2, -3>, Affine<Time, 2, -5>>);
static_assert(same<AffineOf<Affine<Time, 1, -2>, 1, 2>, Affine<Affine<Time, 1, -2>, 1, 2>>);
static_assert(same<AffineOf<Affine<Heads, 1, -2>, 1, 2>, Heads>);
static_assert(static_size_v<AffineOf<Affine<Heads, 1, -10>, 1, 10>> == 10);

template <class A>
constexpr int size_at(int size, A* /*axis*/) {
  return size;
}
template <class A, int Mul, int Add>
constexpr int size_at(int size, Affine<A, Mul, Add>* /*axis*/) {
  const int raw = Mul * size_at(size, static_cast<A*>(nullptr)) + Add;
  return raw < 0 ? 0 : raw;
}
template <int InnerMul, int InnerAdd, int Mul, int Add>
constexpr bool keeps_sizes() {
  using Inner = Affine<Height, InnerMul, InnerAdd>;
  bool kept = true;
  for (int size = 0; size < 9; ++size) {
    kept = kept && size_at(size, static_cast<AffineOf<Inner, Mul, Add>*>(nullptr)) ==
                       size_at(size, static_cast<Affine<Inner, Mul, Add>*>(nullptr));
  }
  return kept;
}
template <int... Numbers>
constexpr bool all_keep_sizes(std::integer_sequence<int, Numbers...> /*numbers*/) {
  return (keeps_sizes<Numbers % 3 - 1, 2 * (Numbers / 3 % 3 - 1), Numbers / 9 % 3 - 1, 3 * (Numbers / 27 - 1)>() &&
          ...);
}
static_assert(all_keep_sizes(std::make_integer_sequence<int, 81>{}));
static_assert(same<Crop<Pad<BTH, Time, 1, 2>, Affine<Time, 1, 3>, 2, 1>, BTH>);

// The faults of RETURNN's class that we do not share.
static_assert(fails<CompatibleTo<S<Batch, Target>, BTH>, NotInTarget> &&
              fails<CompatibleTo<S<Feature<6>>, S<Batch, Feature<8>>>, NotInTarget>);
static_assert(fails<MoveAxis<BT, Time, -3>, PositionOutOfRange> && fails<AddAxis<BT, Hidden, 3>, PositionOutOfRange>);

static_assert(gives<AddAxis<BT, Hidden>, Batch, Time, Broadcast<Hidden>> && fails<AddAxis<BT, Time>, DuplicateAxis>);
static_assert(fails<AddBatchAxis<S<BPacked>>, DuplicateAxis>);
static_assert(gives<ExtendWithBeam<S<Time, Batch, Hidden>>, Time, Batch, Beam, Hidden> &&
              fails<ExtendWithBeam<S<Time>>, NoAxisWithRole>);
static_assert(gives<Squeeze<S<Batch, Feature<1>, Broadcast<Time>>>, Batch> && fails<Squeeze<BTH, Hidden>, NotSizeOne>);
static_assert(gives<Exclude<Image, Nth<Spatial, -1>>, Batch, Height, Hidden> &&
              fails<Exclude<BT, Nth<Spatial, 1>>, AxisNotFound>);
static_assert(gives<Replace<BTH, Hidden, Vocab>, Batch, Time, Vocab> &&
              fails<Replace<BT, Batch, Height>, ParentOfRagged>);
static_assert(gives<BroadcastShape<BTH, Batch>, Batch, Broadcast<Time>, Broadcast<Hidden>>);
static_assert(gives<Diagonal<S<Heads, Height>>, Heads, Height, Prime<Heads>, Prime<Height>> &&
              fails<Diagonal<BT>, ParentOfRagged>);

static_assert(gives<Join<S<Time>, BT, S<Time, Batch>>, Batch, Time> &&
              gives<Join<S<Heads>, S<Heads>, S<Heads>>, Concat<Heads, Heads>>);
static_assert(gives<Join<S<Time, Target>, BT, S<Batch, Target>>, Batch, Concat<Time, Target>> &&
              is_ragged_v<Concat<Heads, Time>>);
static_assert(fails<Join<S<Time>, BT, BTH>, NotInTarget> && fails<Join<S<Time>, BTH, BT>, AxisNotFound>);
static_assert(fails<Join<S<Time, Time>, BT, BT, BT>, WrongCount> &&
              fails<Join<S<Batch, Height>, BT, S<Height, Time>>, ParentOfRagged>);
static_assert(gives<Stack<Batch, S<Time>, S<Time>>, Batch, Time> && fails<Stack<Heads, BT, BT>, WrongCount> &&
              fails<Stack<Batch, BT>, DuplicateAxis>);

static_assert(gives<Tile<BTH, Hidden, 2>, Batch, Time, Affine<Hidden, 2, 0>> &&
              fails<Tile<BT, Batch, 2>, ParentOfRagged>);
static_assert(gives<ResizeAtRunTime<BT, Batch>, Batch, Time> && fails<ResizeAtRunTime<BTH, Hidden>, StaticAxisResized>);
static_assert(fails<Pad<BT, Time, -1, 1>, BadAmount> && fails<Resize<S<BPacked>, BPacked, BPacked>, PackedAxis>);
static_assert(gives<StridedSlice<S<Heads>, Heads, 1, 8, 3>, Windowed<Sliced<Heads, 1, 8>, 1, 3>> &&
              static_size_v<Windowed<Sliced<Heads, 1, 8>, 1, 3>> == 3);
static_assert(gives<TopK<BTH, Hidden, Heads>, Batch, Time, Heads> &&
              fails<TopK<BTH, Hidden, Vocab>, StaticSizesDiffer>);
static_assert(gives<Scatter<S<Vocab, Hidden>, Vocab, BT, BTH>, Vocab, Hidden> &&
              fails<Scatter<S<Vocab>, Vocab, BT, BTH>, NotInTarget>);
static_assert(gives<SumTo<Tile<BTH, Hidden, 3>, S<Hidden, Broadcast<Time>>>, Hidden, Broadcast<Time>> &&
              fails<SumTo<BT, BTH>, AxisNotFound>);
static_assert(!is_error_v<SumTo<S<Affine<Time, 6, 3>>, S<Affine<Time, 2, 1>>>> &&
              is_error_v<SumTo<S<Affine<Time, 2, 1>>, S<Time>>>);

static_assert(get_axis_from_description<Image>("stag:WID") == 2 && get_axis_from_description<Image>(-1) == 3);

}  // namespace
