// What types cannot refuse, and compilers warn of. check_warnings.py wants a warning on each marked line, and no other.
#include <axial/core.hpp>

#include "axes.hpp"

float total(StridedSpan<float, Batch, Time> span);

inline void lost_writes(Data<Batch, Hidden>& x, const Labels<Hidden, Batch>& ids) {
#ifndef FIXED
  gather(x, ids) += 1;          // all warn
  copy_as_batch_major(x) -= x;  // all warn
  exp(x) *= 2;                  // all warn
  (x + 1) /= 2;                 // all warn
#endif
  const auto kept = exp(x) += x;
  select<Batch>(x, 0) += 1;
  x += gather(kept, ids);
}

inline float dangling(Data<Batch, Time>& x) {
  float sum = total(slice<Time>(x, 0, 1).span());
#ifndef FIXED
  const auto lengths = slice<Time>(x, 0, 1).span();  // clang warns
  const auto elements = exp(x).span();               // clang warns
  const auto& shape = slice<Time>(x, 0, 1).shape();  // clang warns
  sum += total(lengths) + *elements.data() + static_cast<float>(size<Time>(shape));
#endif
  const auto sequence = select<Batch>(x, 0).span();
  const float* shared = slice<Time>(x, 0, 1).data();
  return sum + *sequence.data() + *shared;
}
