// All that <axial/core.hpp> promises needs no other header.

// Nor does it mind these macros of C programs.
#define isnan(x) ((x) != (x))
#define isfinite(x) ((x) - (x) == 0)
#define sign(x) (((x) > 0) - ((x) < 0))

#include <axial/core.hpp>

using namespace axial;

struct Hidden : Static<6>, FeatureRole {};
struct Heads : Static<2> {};
struct Depth : Static<3> {};

auto pooled(const Shape<Batch, Time, Hidden>& shape) {
  const auto x = copy_as_time_major(random_normal(shape, 1));
  const auto heads = split<Hidden, Heads, Depth>(layer_norm<Hidden>(eval(gelu(lazy(x)) + 1)));
  return mean<Time>(dot<Depth>(softmax<Time>(slice<Time>(heads, 0, 1)), ones(Shape<Depth>{})));
}

static_assert(std::is_same_v<decltype(pooled(std::declval<Shape<Batch, Time, Hidden>>())), Data<Batch, Heads>>);
