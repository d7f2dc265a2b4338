// The layers are not in `<axial/axial.hpp>`. The [reference](reference.md#headers) lists the headers.
#include <axial/axial.hpp>

#include "axes.hpp"

#ifndef FIXED
#else
#include <axial/nn.hpp>
#endif
using Layer = nn::Linear<Hidden, Vocab>;
