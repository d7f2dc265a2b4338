// Axes that no tensor has, and in the corrected twins, axes that it has. It is included once for each twin.
#ifndef FIXED
template <int>
struct Wrong : Ragged<Batch> {};
template <int>
struct WrongFeature : Static<256> {};
#else
template <int>
using Wrong = Time;
template <int>
using WrongFeature = Hidden;
#endif
