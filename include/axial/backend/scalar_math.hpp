// The C library's functions of one or two floats, as the compiler knows them. Including <cmath> for them would make
// <axial/core.hpp> a sixth slower to compile.
#pragma once

#include <axial/config.hpp>
#include <axial/element/strict_math.hpp>

// The C function `name`, such as `expf`. nvcc declares the C names for device code itself.
#ifdef __CUDA_ARCH__
#define AXIAL_C_FUNCTION(name) ::name
#else
#define AXIAL_C_FUNCTION(name) __builtin_##name
#endif

#define AXIAL_UNARY(name)                                                               \
  AXIAL_HOST_DEVICE inline float name(float a) { return AXIAL_C_FUNCTION(name##f)(a); } \
  AXIAL_HOST_DEVICE inline double name(double a) { return AXIAL_C_FUNCTION(name)(a); }

AXIAL_BEGIN_STRICT_MATH

namespace axial::detail::scalar_math {

AXIAL_UNARY(ceil)
AXIAL_UNARY(cos)
AXIAL_UNARY(erf)
AXIAL_UNARY(erfc)
AXIAL_UNARY(exp)
AXIAL_UNARY(expm1)
AXIAL_UNARY(fabs)
AXIAL_UNARY(floor)
AXIAL_UNARY(log)
AXIAL_UNARY(log1p)
AXIAL_UNARY(nearbyint)
AXIAL_UNARY(sin)
AXIAL_UNARY(sqrt)
AXIAL_UNARY(tanh)

AXIAL_HOST_DEVICE inline float pow(float a, float b) { return AXIAL_C_FUNCTION(powf)(a, b); }
AXIAL_HOST_DEVICE inline double pow(double a, double b) { return AXIAL_C_FUNCTION(pow)(a, b); }

/// Under a user's -ffast-math, the compiler may drop code that passes an infinite constant. It cannot see this one.
extern const float minus_infinity;

/// `lgamma` for the host, without the global variable in which that keeps the sign.
double reentrant_lgamma(double a);

}  // namespace axial::detail::scalar_math

AXIAL_END_STRICT_MATH

#undef AXIAL_UNARY
