// The helpers of the generated assertions can fail.
#include "rows.hpp"

static_assert(!is_refused<Shape<Batch>, 'b'> && is_refused<Shape<Batch>, 't'>);
static_assert(!are(get_axes_from_description<Shape<Batch, Time>>("tb"), {0, 1}) &&
              !both_are<Shape<>, Shape<>, Shape<H3>>);
