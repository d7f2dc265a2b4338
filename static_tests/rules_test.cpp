// Every rule: what it gives, and the error that it names.
#include "rule_checks.hpp"

static_assert(std::is_same_v<Reduce<BT, Heads>, AxisNotFound<Heads, BT>>);
static_assert(!is_error_v<int> && !is_error_v<std::vector<int>> && is_error_v<Invalid>);
// An error passes through later rules unchanged.
static_assert(std::is_same_v<Dot<BT, Split<Reduce<BT, Heads>, Time, Target>, Time>, AxisNotFound<Heads, BT>>);

static_assert(gives<WellFormed<>> && gives<WellFormed<Hidden, Prime<Hidden>>, Hidden, Prime<Hidden>>);
static_assert(fails<WellFormed<Hidden, Hidden>, DuplicateAxis> &&
              fails<WellFormed<Time, Broadcast<Time>>, DuplicateAxis>);
static_assert(fails<WellFormed<int>, NotAnAxis>);
template <int... N>
using Features = WellFormed<Feature<N>...>;
static_assert(rank_v<Features<1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12>> == 12);
static_assert(fails<Features<1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13>, TooManyAxes>);

static_assert(gives<Construct<BTH, Lengths<Time>, Size<Batch>>, Batch, Time, Hidden>);
static_assert(gives<Construct<BT, Shape<Time, Heads, Batch>>, Batch, Time>);
static_assert(fails<Construct<BT, Lengths<Time>>, MissingSize> && fails<Construct<BT, BT, Size<Beam>>, AxisNotFound>);
static_assert(fails<Construct<BT, BT, Lengths<Batch>>, NotRagged> && fails<Construct<BT, int, int>, NotAShapePart>);
static_assert(fails<Construct<BT, BT, Size<Time>, Size<Time>>, AxisNamedTwice>);

static_assert(gives<Element<BT, Index<Time>, Index<Batch>>> && fails<Element<BT, Index<Time>>, AxisLeftOut>);
static_assert(fails<Element<BT, int, int>, NotAnIndex> && fails<Element<Shape<>, Index<Time>>, AxisNotFound>);
static_assert(gives<Sequence<BTH, Time, Index<Batch>>, Time> && fails<Sequence<BTH, Time>, AxisLeftOut>);

static_assert(gives<LengthsOf<Shape<Hyp, Beam, Batch>, Hyp>, Batch, Beam> && gives<LengthsOf<Shape<Time>, Time>>);
static_assert(gives<LengthsOf<Shape<Broadcast<Batch>, Time>, Time>>);
static_assert(gives<LengthsOf<Shape<BPacked, Target>, Target>, BPacked>);
static_assert(gives<SequenceMask<Shape<Time, Hidden, Batch>, Time>, Time, Batch>);
static_assert(gives<WithLengths<BT, Time, Shape<Batch>>, Batch, Time> && fails<WithLengths<BT, Batch>, NotRagged>);
static_assert(fails<WithLengths<BTH, Time, Shape<Hidden>>, NotInTarget>);

static_assert(gives<MoveAxis<BTH, Time, 0>, Time, Batch, Hidden> &&
              gives<MoveAxis<BTH, Batch, -1>, Time, Hidden, Batch>);
static_assert(gives<MoveAxis<BTH, Hidden, -3>, Hidden, Batch, Time>);
static_assert(fails<MoveAxis<BTH, Time, 3>, PositionOutOfRange> && fails<MoveAxis<BTH, Time, -4>, PositionOutOfRange>);
static_assert(fails<MoveAxis<Shape<>, Time, 0>, AxisNotFound>);
static_assert(gives<MoveRole<Shape<Key, Batch, Time>, TimeRole, 0>, Time, Key, Batch>);
static_assert(gives<MoveRole<Shape<Batch, Key>, TimeRole, 0>, Key, Batch>);
static_assert(fails<MoveRole<Shape<Batch>, TimeRole, 0>, NoAxisWithRole>);
static_assert(fails<MoveRole<Shape<Hidden, Feature<2>>, FeatureRole, 0>, AmbiguousRole>);
static_assert(gives<Transpose<BTH, Hidden, Batch, Time>, Hidden, Batch, Time> && gives<Transpose<Shape<>>>);
static_assert(fails<Transpose<BTH, Batch, Time>, AxisLeftOut> && fails<Transpose<BT, Time, Time>, AxisNamedTwice>);
static_assert(gives<BatchFeatureMajor<Shape<Time, Hidden, Batch>>, Batch, Hidden, Time>);
static_assert(fails<BatchFeatureMajor<BT>, NoAxisWithRole>);
static_assert(gives<BtOrTbMajor<Shape<Hidden, Time, Heads, Batch>>, Time, Batch, Hidden, Heads>);
static_assert(gives<BatchSpatialMajor<Shape<Hidden, Heads, Target, Batch, Time>>, Batch, Target, Time, Heads, Hidden>);

static_assert(gives<Elementwise<Shape<Hidden>, BTH>, Batch, Time, Hidden> && gives<Elementwise<Shape<>, Shape<>>>);
static_assert(gives<Elementwise<Shape<Time, Batch>, BT>, Time, Batch>);
static_assert(gives<Elementwise<Shape<Broadcast<Time>, Batch>, Shape<Broadcast<Batch>, Time>>, Time, Batch>);
static_assert(gives<Elementwise<Shape<Broadcast<Time>, Batch>, Shape<Batch>>, Broadcast<Time>, Batch>);
static_assert(gives<Elementwise<Shape<Time>, Shape<Hidden>, BTH>, Batch, Time, Hidden>);
static_assert(fails<Elementwise<BT, Shape<Batch, Target>>, CannotBroadcast>);
static_assert(fails<Elementwise<Shape<Feature<1>>, Shape<Feature<8>>>, CannotBroadcast>);
static_assert(fails<Elementwise<Shape<Batch, Broadcast<Beam>, Hyp>, Shape<Beam, Hyp>>, ParentsDiffer>);
static_assert(gives<Assign<BT, Shape<Broadcast<Batch>, Time>>, Batch, Time> && fails<Assign<BT, BTH>, NotInTarget>);
static_assert(fails<Assign<Shape<Broadcast<Batch>>, Shape<Batch>>, NotInTarget>);

using Compatible = CompatibleTo<Shape<Hidden, Batch>, BTH>;
static_assert(gives<Compatible, Batch, Broadcast<Time>, Hidden> &&
              std::is_same_v<CompatibleTo<Compatible, BTH>, Compatible>);
static_assert(gives<CompatibleTo<Shape<Time>, Compatible>, Broadcast<Batch>, Time, Broadcast<Hidden>>);
static_assert(gives<UnbroadcastTo<Compatible, BTH>, Batch, Time, Hidden>);
static_assert(fails<CompatibleTo<BTH, BT>, NotInTarget> &&
              fails<UnbroadcastTo<Shape<Feature<6>>, Shape<Feature<8>>>, NotInTarget>);

static_assert(gives<Rename<BT, Time, Key>, Batch, Key> && gives<Rename<BT, Batch, Batch>, Batch, Time>);
static_assert(fails<Rename<BT, Batch, Height>, ParentOfRagged> && fails<Rename<BTH, Hidden, Heads>, StaticSizesDiffer>);
static_assert(fails<Rename<Shape<Height, Width>, Height, Width>, DuplicateAxis>);
static_assert(gives<Split<BTH, Hidden, Heads, Depth>, Batch, Time, Heads, Depth>);
static_assert(gives<Split<Shape<Hidden>, Hidden, Height, Heads>, Height, Heads>);
static_assert(fails<Split<Shape<Hidden>, Hidden, Height, Vocab>, StaticSizesDiffer>);
static_assert(fails<Split<BT, Batch, Height, Width>, ParentOfRagged> && fails<Split<BT, Time>, NoAxisNamed>);
static_assert(gives<Merge<Shape<Depth, Batch, Heads>, Heads, Depth>, Batch, Merged<Heads, Depth>>);
static_assert(gives<MergeAs<Shape<Heads, Batch, Depth>, Hidden, Heads, Depth>, Hidden, Batch>);
static_assert(gives<Merge<BTH, Time, Hidden>, Batch, Merged<Time, Hidden>>);
static_assert(fails<Merge<BTH, Hidden, Time>, RaggedPartNotFirst> && fails<Merge<BTH, Time, Batch>, ParentOfRagged>);
static_assert(fails<Merge<BTH, Batch, Hidden>, ParentOfRagged> && is_error_v<Merge<BT, Batch, Time>>);
static_assert(fails<MergeAs<Shape<Heads, Depth>, Vocab, Heads, Depth>, StaticSizesDiffer>);
static_assert(gives<FlattenTime<Shape<Heads, Target, Batch, Time>>, BPacked, Heads, Target>);
static_assert(fails<FlattenTime<Shape<Batch, Target>>, NoAxisWithRole> &&
              fails<FlattenTime<Shape<BPacked, Key>>, CannotPack>);
static_assert(gives<UnflattenTime<Shape<Hidden, BPacked, Target>>, Hidden, Batch, Time, Target>);
static_assert(fails<UnflattenTime<BT>, NotPacked>);

static_assert(gives<Select<BTH, Batch>, Time, Hidden> && fails<Select<BT, Hidden>, AxisNotFound>);
static_assert(gives<Select<Shape<Batch, Feature<1>>, Feature<1>>, Batch>);
static_assert(gives<Slice<BT, Batch>, Batch, Time> && fails<Slice<BTH, Hidden>, SliceOfStaticAxis>);
static_assert(gives<SliceAs<Shape<Vocab, Hidden>, Vocab, Time>, Time, Hidden>);
static_assert(fails<SliceAs<BT, Batch, Height>, ParentOfRagged> &&
              fails<SliceAs<BTH, Hidden, Vocab>, StaticSizesDiffer>);
static_assert(gives<StaticSlice<Shape<Depth>, Depth, 8, 32>, Sliced<Depth, 8, 32>>);
static_assert(fails<StaticSlice<Shape<Depth>, Depth, 8, 33>, BadStaticSlice> &&
              fails<StaticSlice<BT, Time, 0, 1>, BadStaticSlice>);
static_assert(fails<StaticSlice<Shape<Depth>, Depth, 9, 8>, BadStaticSlice>);

static_assert(gives<Gather<Shape<Vocab, Hidden>, Vocab, BT>, Batch, Time, Hidden>);
static_assert(gives<Gather<Shape<Batch, Time, Vocab>, Vocab, Shape<Time, Batch>>, Batch, Time>);
static_assert(gives<Gather<Shape<Batch, Beam, Hyp>, Beam, Shape<Batch, Beam>>, Batch, Beam, Hyp>);
static_assert(gives<Gather<BTH, Time, Shape<Batch, Target>>, Batch, Target, Hidden>);
static_assert(gives<Gather<Shape<Broadcast<Batch>, Vocab>, Vocab, BT>, Batch, Time>);
static_assert(fails<Gather<BTH, Batch, Shape<Height>>, ParentOfRagged> && fails<Gather<BTH, Vocab, BT>, AxisNotFound>);

static_assert(gives<Reduce<BTH, Hidden, Batch>, Time> && fails<Reduce<BT>, NoAxisNamed>);
static_assert(fails<Reduce<BT, Time, Time>, AxisNamedTwice>);
static_assert(gives<Normalize<BTH, Time, Shape<Hidden>, Shape<>>, Batch, Time, Hidden>);
static_assert(fails<Normalize<BT, Hidden>, AxisNotFound> && fails<Normalize<BT, Time, Shape<Hidden>>, NotInTarget>);
static_assert(gives<Dot<Shape<Time, Batch, Depth>, Shape<Batch, Depth, Key>, Depth>, Time, Batch, Key>);
static_assert(gives<Dot<Shape<Broadcast<Batch>, Depth>, Shape<Depth, Batch>, Depth>, Batch> &&
              gives<Dot<BT, BT, Batch, Time>>);
static_assert(fails<Dot<BTH, BT, Hidden>, AxisNotFound> &&
              fails<Dot<Shape<Batch, Hyp>, Shape<Beam, Hyp>, Hyp>, ParentsDiffer>);
static_assert(gives<Linear<Shape<Hidden, Batch>, Hidden, Vocab>, Batch, Vocab> &&
              gives<Linear<BTH, Hidden, Hidden>, Batch, Time, Hidden>);
static_assert(fails<Linear<Shape<Hidden, Vocab>, Hidden, Vocab>, DuplicateAxis> &&
              fails<Linear<BT, Batch, Vocab>, ParentOfRagged>);

using Q = Shape<Batch, Time, Depth, Heads>;
using K = Shape<Batch, Key, Depth>;
static_assert(gives<Attention<Q, K, K, Key, Depth>, Batch, Time, Depth, Heads>);
static_assert(gives<Attention<Q, K, Shape<Hidden, Key>, Key, Depth>, Batch, Time, Hidden, Heads>);
static_assert(gives<Attention<Q, K, Shape<Batch, Key>, Key, Depth>, Batch, Time, Heads>);
static_assert(gives<Attention<Shape<Depth>, K, K, Key, Depth>, Batch, Depth>);
static_assert(fails<Attention<Q, Q, Q, Time, Depth>, KeyAxisInQueries> &&
              fails<Attention<Q, K, BTH, Key, Depth>, AxisNotFound>);

using Mixed = Shape<Batch, Beam, Time, Heads, Hidden>;
static_assert(gives<Reduce<Mixed, Spatial>, Batch, Beam, Hidden> && gives<Reduce<Mixed, AllAxes>>);
static_assert(gives<Reduce<Mixed, AllStatic>, Batch, Beam, Time> && gives<Reduce<Mixed, AllDynamic>, Heads, Hidden>);
static_assert(gives<Reduce<Mixed, Except<BatchRole, Hidden>>, Batch, Hidden>);
static_assert(gives<Reduce<Mixed, Nth<Spatial, -1>, BeamRole>, Batch, Time, Hidden>);
static_assert(fails<Reduce<Mixed, Nth<Spatial, 2>>, AxisNotFound> && fails<Reduce<Mixed, Except<Depth>>, AxisNotFound>);
