// A derived axis keeps its parts in their places.
#include "rule_checks.hpp"

using HD = Merged<Heads, Depth>;
template <int N>
struct Other : Static<N> {};

template <class Whole, class... Parts>
constexpr bool splits =
    gives<Split<Shape<Whole>, Whole, Parts...>, Parts...>&& gives<MergeAs<Shape<Parts...>, Whole, Parts...>, Whole>;
template <class Whole, class... Parts>
constexpr bool scrambles = fails<Split<Shape<Whole>, Whole, Parts...>, PartsDiffer>&&
    fails<MergeAs<Shape<Parts...>, Whole, Parts...>, PartsDiffer>;

static_assert(splits<HD, Heads, Depth> && scrambles<HD, Depth, Heads>);
static_assert(splits<HD, Heads, Other<32>> && scrambles<HD, Other<32>, Heads> && scrambles<HD, Depth, Other<8>>);
static_assert(splits<HD, Heads, Other<2>, Other<16>> && scrambles<HD, Other<2>, Heads, Other<16>>);
static_assert(splits<HD, Other<32>, Other<8>> && splits<HD, Hidden>);
static_assert(splits<HD, Width, Depth> && scrambles<HD, Width, Heads>);
static_assert(splits<Merged<Heads, Other<1>, Depth>, Other<1>, Heads, Depth>);

// Nested, primed and renamed
static_assert(splits<Merged<Vocab, HD>, Merged<Vocab, Heads>, Depth> && scrambles<Merged<Vocab, HD>, HD, Vocab>);
static_assert(scrambles<Merged<Vocab, HD>, Vocab, Merged<Depth, Heads>> && scrambles<HD, Merged<Depth, Heads>>);
static_assert(splits<Prime<HD>, Prime<Heads>, Depth> && scrambles<Prime<HD>, Prime<Depth>, Prime<Heads>>);
static_assert(splits<HD, Prime<HD>> && scrambles<Merged<Heads, Prime<Heads>>, Prime<Heads>, Heads>);

// A run-time axis may take in its neighbour, or give a part away.
static_assert(splits<Merged<Height, Width>, Height, Width> && scrambles<Merged<Height, Width>, Width, Height>);
static_assert(splits<Merged<Batch, Beam>, Batch> && splits<Merged<Batch, Beam, Depth>, Batch, Depth>);
static_assert(splits<Merged<Height, Width>, Height, Heads, Width> && scrambles<Merged<Height, Depth>, Width, Height>);
static_assert(fails<Split<Shape<Packed<Batch, Width>>, Packed<Batch, Width>, Width, Batch>, PartsDiffer>);
static_assert(fails<Unflatten<Shape<HD>, HD, Depth, Heads>, PartsDiffer>);

// Sums
static_assert(scrambles<Concat<Heads, Depth>, Concat<Depth, Heads>> &&
              splits<Concat<Heads, Depth>, Concat<Heads, Other<32>>>);
static_assert(scrambles<Concat<Heads, Depth>, Concat<Other<4>, Heads, Other<28>>> &&
              splits<Concat<Height, Width>, Height>);
static_assert(splits<Concat<Depth, Depth>, Other<2>, Depth> && scrambles<Concat<Depth, Depth>, Depth, Other<2>>);
