// The rules on shards, where no row of operations.inc reaches them.
#include <axial/distributed/shard.hpp>

#include "axes.hpp"

namespace {

struct Ranks : Dynamic {};
struct Hosts : Dynamic {};

template <class A, class Over = Ranks>
using Part = dist::Shard<A, Over>;

template <class Rule, template <class...> class Error>
constexpr bool gives = false;
template <class... Arguments, template <class...> class Error>
constexpr bool gives<Error<Arguments...>, Error> = true;

using Rows = Shape<Part<Batch>, Time, Hidden>;
using Columns = Shape<Batch, Time, Part<Hidden>>;
using Tokens = Packed<Part<Batch>, Time>;

// The whole axis, a selector and a derived axis all name the shard.
static_assert(gives<rules::Reduce<Rows, Batch>, errors::ShardedAxis>);
static_assert(gives<rules::Reduce<Rows, AllAxes>, errors::ShardedAxis>);
static_assert(gives<rules::Reduce<Shape<Tokens>, Packed<Batch, Time>>, errors::ShardedAxis>);
static_assert(gives<rules::Reduce<Shape<Prime<Part<Heads>>>, Prime<Heads>>, errors::ShardedAxis>);
static_assert(std::is_same_v<rules::Reduce<Shape<dist::Local<Batch>, Time>, AllAxes>, Shape<>>);
// A square weight has an axis both whole and split.
static_assert(std::is_same_v<rules::Dot<Shape<Hidden>, Shape<Hidden, Part<Hidden>>, Hidden>, Shape<Part<Hidden>>>);
static_assert(gives<rules::Dot<Shape<Part<Heads>, Depth>, Shape<Heads, Depth>, Depth>, errors::ShardAndWhole>);

// A shard stays one, as the outermost part.
static_assert(
    std::is_same_v<rules::Split<Columns, Part<Hidden>, Part<Heads>, Depth>, Shape<Batch, Time, Part<Heads>, Depth>>);
static_assert(
    std::is_same_v<rules::MergeAs<Shape<Part<Heads>, Depth>, Part<Hidden>, Part<Heads>, Depth>, Shape<Part<Hidden>>>);
static_assert(std::is_same_v<rules::Rename<Columns, Part<Hidden>, Part<Vocab>>, Shape<Batch, Time, Part<Vocab>>>);
static_assert(gives<rules::Rename<Columns, Part<Hidden>, Part<Vocab, Hosts>>, errors::ShardRenamed>);
static_assert(gives<rules::Rename<Columns, Part<Hidden>, dist::Local<Hidden>>, errors::ShardRenamed>);
static_assert(gives<rules::Rename<Shape<Hidden>, Hidden, Part<Hidden>>, errors::ShardRenamed>);
static_assert(gives<rules::Split<Columns, Part<Hidden>, Heads, Part<Depth>>, errors::InnerShard>);
static_assert(gives<rules::Merge<Shape<Heads, Part<Depth>>, Heads, Part<Depth>>, errors::InnerShard>);
static_assert(gives<rules::FlattenTime<Shape<Batch, Part<Time>>>, errors::InnerShard>);
static_assert(gives<rules::SliceAs<Shape<Width>, Width, Part<Height>>, errors::ShardRenamed>);
static_assert(gives<rules::Resize<Shape<Width>, Width, Part<Height>>, errors::ShardRenamed>);
static_assert(gives<rules::Unflatten<Shape<Width>, Width, Part<Height>, Depth>, errors::ShardRenamed>);
static_assert(gives<rules::Stack<Part<Height>, Shape<Width>, Shape<Width>>, errors::ShardedAxis>);

// Each axis of the mesh splits one axis of a shape.
static_assert(gives<rules::Linear<Rows, Hidden, Part<Vocab>>, errors::ShardedTwice>);
static_assert(!is_error_v<rules::Linear<Rows, Hidden, Part<Vocab, Hosts>>>);
static_assert(gives<rules::WellFormed<Tokens, Prime<Tokens>>, errors::ShardedTwice>);
static_assert(
    gives<rules::Elementwise<Shape<Broadcast<Part<Batch>>, Part<Heads>>, Shape<Part<Batch>>>, errors::ShardedTwice>);

// Shards that the call does not name.
static_assert(gives<rules::Scatter<Shape<Vocab>, Vocab, Shape<Part<Batch>>, Shape<>>, errors::ShardedAxis>);
static_assert(gives<rules::SumTo<Rows, Shape<Hidden>>, errors::ShardedAxis>);
static_assert(gives<rules::Exclude<Rows, Part<Batch>>, errors::ShardedAxis>);
static_assert(std::is_same_v<rules::Exclude<Rows, Part<Batch>, Time>, Shape<Hidden>>);
static_assert(gives<rules::Construct<Shape<Time>, Rows>, errors::ShardedAxis>);
static_assert(gives<rules::ResizeAtRunTime<Rows, Time, Width>, errors::ShardedAxis>);
static_assert(
    gives<rules::Join<Shape<Batch>, Shape<Batch, Part<Time>>, Shape<Batch, Part<Time>>>, errors::ShardedAxis>);
static_assert(gives<rules::Recurrent<Shape<Batch, Time, Hidden>, Time, Hidden, Part<Depth>>, errors::ShardedAxis>);
static_assert(gives<rules::BeamSearch<Shape<Batch, Part<Beam>, Vocab>, Vocab>, errors::ShardedAxis>);
static_assert(gives<rules::ExtendWithBeam<Shape<Batch, Part<Beam>>>, errors::ShardedAxis>);
// Only within sequences does a rank need no other's keys.
static_assert(gives<rules::Attention<Shape<Tokens, Depth>, Shape<Prime<Tokens>, Depth>, Shape<Prime<Tokens>, Depth>,
                                     Prime<Tokens>, Depth>,
                    errors::ShardedAxis>);

}  // namespace
