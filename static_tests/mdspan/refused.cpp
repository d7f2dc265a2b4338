// The mistakes in converting to and from an mdspan. This needs CCCL.
// shows: axial::
#include <axial/core.hpp>
#include <axial/mdspan.hpp>

#include "axes.hpp"

using Matrix = cuda::std::mdspan<float, cuda::std::extents<int, cuda::std::dynamic_extent, 8>>;
void fill(Matrix m);

void example(Matrix m, Data<Batch, Heads>& x, const Data<Batch, Heads>& fixed, Data<Batch, Time>& ragged,
             Data<Batch, Hidden>& wide, Tensor<int, Host, Batch, Heads>& counts) {
#ifndef FIXED
  relu(from_mdspan<Batch, Depth>(m));      // mistake: MdspanDiffers
  from_mdspan<Batch>(m);                   // mistake: MdspanDiffers
  fill(to_mdspan<Matrix>(wide));           // mistake: MdspanDiffers
  from_mdspan<Heads, Heads>(m);            // mistake: DuplicateAxis
  from_mdspan<Batch, Heads>(x);            // mistake: NotAnMdspan
  to_mdspan(ragged).extent(0);             // mistake: MdspanOfRagged
  to_mdspan(x + x);                        // mistake: MdspanOfTemporary
  fill(to_mdspan<Matrix>(fixed));          // mistake: ReadOnly
  fill(to_mdspan<Matrix>(counts));         // mistake: ElementsDiffer
  const auto bad = softmax<Width>(fixed);  // mistake: AxisNotFound
  fill(to_mdspan<Matrix>(bad));
  from_mdspan<Batch, Heads>(to_mdspan(bad));
#else
  relu(from_mdspan<Batch, Heads>(m));
  fill(to_mdspan<Matrix>(x));
  to_mdspan(ragged, including_padding).extent(0);
  to_mdspan(fixed);
  to_mdspan(wide);
  to_mdspan(counts);
#endif
}
