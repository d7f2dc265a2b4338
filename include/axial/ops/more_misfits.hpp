// The overloads of misfit.hpp for the operations that <axial/core.hpp> lacks.
#pragma once

#include <axial/ops/misfit.hpp>

namespace axial {

#define AXIAL_USAGE(kind, name, usage) AXIAL_MISFIT_##kind(name)
#define AXIAL_MISFIT_core(name)
#define AXIAL_MISFIT_maker(name)
#define AXIAL_MISFIT_more(name) AXIAL_MISFIT(name, false)
#define AXIAL_MISFIT_serving(name)
#include <axial/rules/usage.inc>
#undef AXIAL_USAGE
#undef AXIAL_MISFIT_core
#undef AXIAL_MISFIT_maker
#undef AXIAL_MISFIT_more
#undef AXIAL_MISFIT_serving

}  // namespace axial
