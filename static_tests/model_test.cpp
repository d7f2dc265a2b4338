// The rules of windows, losses, recurrences and search.
#include "rule_checks.hpp"

namespace {

struct Taps : Static<3> {};
using Strided = Sliding<Time, Taps, 2, SamePadding>;
using Halved = Windowed<Time, 3, 2, SamePadding>;
using Weight = Shape<Vocab, Hidden, Taps>;

static_assert(std::is_same_v<Strided::Out, Halved>);
static_assert(gives<Conv<BTH, Weight, Hidden, Strided>, Batch, Halved, Vocab>);
static_assert(gives<Conv<Shape<Batch, Hidden, Time>, Weight, Strided, FeatureRole>, Batch, Vocab, Halved>);
static_assert(gives<Conv<BTH, Weight, Strided>, Batch, Halved, Hidden, Vocab>);
static_assert(gives<Conv<BTH, Shape<Hidden, Prime<Hidden>, Taps>, Hidden, Strided>, Batch, Halved, Hidden>);
static_assert(gives<ConvTranspose<BTH, Weight, Hidden, Strided>, Batch, Affine<Time, 2, 0>, Vocab>);
static_assert(gives<ConvTranspose<BTH, Weight, Hidden, Sliding<Time, Taps, 2, Padding<0, -1>>>, Batch,
                    Affine<Time, 2, 2>, Vocab>);
static_assert(fails<Conv<BTH, Weight, Hidden>, NotAWindow> &&
              fails<Conv<BTH, Shape<Vocab, Hidden>, Hidden, Strided>, AxisNotFound>);
static_assert(fails<Conv<BTH, Weight, Sliding<Time, Taps, 1, Padding<0, -1>>>, BadWindow>);
static_assert(fails<Conv<BTH, Weight, Sliding<Time, Height>>, BadWindow> &&
              fails<Conv<BTH, Weight, Sliding<Time, Taps, 1, int>>, BadWindow>);

static_assert(gives<WindowedNd<BTH, Strided>, Batch, Halved, Taps, Hidden> &&
              gives<Pool<BTH, Halved>, Batch, Halved, Hidden>);
static_assert(fails<Pool<BTH, Windowed<Batch, 2>>, ParentOfRagged> &&
              fails<Pool<Shape<BPacked>, Windowed<BPacked, 2>>, PackedAxis>);
static_assert(fails<Pool<BTH, Halved, Windowed<Time, 2>>, AxisNamedTwice>);
static_assert(gives<SliceNd<BTH, Time, Taps, Shape<Batch, Beam>>, Batch, Beam, Taps, Hidden>);
static_assert(gives<Unflatten<BTH, Time, Target, Key>, Batch, Target, Key, Hidden>);

static_assert(gives<Loss<BT, Shape<Time, Batch>>, Batch, Time> &&
              fails<Loss<BT, Shape<Batch, Broadcast<Time>>>, AxesDiffer>);
static_assert(gives<Recurrent<Shape<Hidden, Time, Batch>, TimeRole, Hidden, Depth>, Time, Batch, Depth>);
static_assert(fails<Recurrent<Shape<Batch, Hidden>, TimeRole, Hidden, Depth>, NoAxisWithRole>);
static_assert(gives<BeamSearch<Shape<Vocab, Batch>>, Batch, Beam> && gives<BeamSearch<BTH, Hidden>, Batch, Beam, Time>);
static_assert(fails<BeamSearch<BTH>, NoAxisNamed> &&
              fails<BeamSearch<Shape<Batch, Beam, Hyp, Vocab>, Vocab>, ParentOfRagged>);

}  // namespace
