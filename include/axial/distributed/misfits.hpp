// The answers to calls that fit no dist:: form, as in ops/misfit.hpp.
#pragma once

#include <axial/distributed/softmax.hpp>
#include <axial/ops/more_misfits.hpp>
#include <axial/reflect/members.hpp>

namespace axial::detail::ranks {

/// The first argument of such a call: a mesh or a world, and with `TakesTensor` also a tensor or a model in their
/// place.
template <bool TakesTensor>
struct Misfit {
  template <class X, std::enable_if_t<mp_similar<X, dist::Mesh<void>>::value || std::is_same_v<X, dist::World> ||
                                          (TakesTensor && (is_operand_v<X> || is_model<X>())),
                                      int> = 0>
  AXIAL_RAISES Misfit(const X& /*x*/) {
    (void)sizeof(FirstError<X, errors::BadDistCall<X>>);
  }
};

}  // namespace axial::detail::ranks

// clang-format off
#define AXIAL_DIST_MISFIT(name, takes_tensor) \
  template <class...> \
  Invalid name(detail::ranks::Misfit<takes_tensor>, AXIAL_MISFIT_ARGUMENTS);
/// Without a mesh it is the ordinary operation, whose error for a shard shows the call to write.
#define AXIAL_DIST_FORM(name) \
  using axial::name; \
  AXIAL_DIST_MISFIT(name, false)
#define AXIAL_DIST_ONLY(name) AXIAL_DIST_MISFIT(name, true)

namespace axial::dist {

AXIAL_DIST_FORM(sum)
AXIAL_DIST_FORM(mean)
AXIAL_DIST_FORM(max)
AXIAL_DIST_FORM(min)
AXIAL_DIST_FORM(logsumexp)
AXIAL_DIST_FORM(argmax)
AXIAL_DIST_FORM(argmin)
AXIAL_DIST_FORM(softmax)
AXIAL_DIST_FORM(log_softmax)
AXIAL_DIST_FORM(dot)
AXIAL_DIST_FORM(gather)
AXIAL_DIST_FORM(iota)
AXIAL_DIST_FORM(dropout)
AXIAL_DIST_FORM(cross_entropy)

AXIAL_DIST_ONLY(shard)
AXIAL_DIST_ONLY(as_shard)
AXIAL_DIST_ONLY(all_gather)
AXIAL_DIST_ONLY(all_reduce)
AXIAL_DIST_ONLY(reduce_scatter)
AXIAL_DIST_ONLY(broadcast)
AXIAL_DIST_ONLY(linear)
AXIAL_DIST_ONLY(rows)
AXIAL_DIST_ONLY(load)
AXIAL_DIST_ONLY(load_parameters)
AXIAL_DIST_ONLY(save_parameters)
AXIAL_DIST_ONLY(randomize_parameters)
AXIAL_DIST_ONLY(global_norm)
AXIAL_DIST_ONLY(clip_by_global_norm)

// The ordinary `size` would give that of this rank's part.
AXIAL_DIST_MISFIT(size, false)

}  // namespace axial::dist
// clang-format on

#undef AXIAL_DIST_MISFIT
#undef AXIAL_DIST_FORM
#undef AXIAL_DIST_ONLY
