// An `AnyOrder` refuses a wrong argument with a sentence, and C++ counts that refusal as a conversion. Overloads take
// an `AnyOrderOverload`, which refuses nothing.
#include <axial/custom.hpp>

#include "axes.hpp"

#ifndef FIXED
float score(AnyOrder<const float, Host, Batch, Hidden> x);
float score(AnyOrder<const float, Host, Batch, Time, Hidden> x);
#else
float score(AnyOrderOverload<const float, Host, Batch, Hidden> x);
float score(AnyOrderOverload<const float, Host, Batch, Time, Hidden> x);
#endif

float example(const Data<Hidden, Batch>& x) { return score(x); }
