// Operations whose PTX check_ptx.py reads. Each has a static size of its own, by which its kernels are found.
//
// A comment lists all the kernels that have the size as a constant, each with the number of its loads and stores of
// 16 bytes in global memory, and the instructions for tensor cores that it has.
#include <axial/cuda.cuh>

using namespace axial;

template <int Size>
struct Other : Static<Size> {};
struct Row : Dynamic {};
struct Column : Dynamic {};

template <class... Axes>
using Floats = Tensor<float, Cuda, Axes...>;

// kernels 512: map/2/2
void names_do_not_count(const Floats<Batch, Time, Feature<512>>& x,
                        const Tensor<std::int32_t, Cuda, Batch, Prime<Time>, Other<512>>& y) {
  copy_move_axis<Batch, 1>(x);
  copy_move_axis<Batch, 1>(y);
}

// kernels 520: map/2/2
void adjacent_axes_are_one(const Floats<Row, Column, Feature<520>>& x,
                           const Floats<Row, Column, Other<130>, Other<4>>& y) {
  copy_move_axis<Row, 1>(x);
  copy_move_axis<Row, 1>(y);
}

// kernels 528: map/2/2 map/2/2
void each_order_has_its_own(const Floats<Batch, Row, Column, Feature<528>>& x) {
  copy_move_axis<Batch, 2>(x);
  copy_move_axis<Row, 2>(x);
}

// kernels 536: transpose/4/1
void inner_axis_moves(const Floats<Row, Other<100>, Feature<536>>& x) { copy_move_axis<Feature<536>, 1>(x); }

// kernels 544: map/4/2 map/2/2
void fused(const Floats<Batch, Time, Feature<544>>& x, const Floats<Feature<544>>& gain,
           const Tensor<Half, Cuda, Row, Feature<544>>& y, const Tensor<Half, Cuda, Row>& shift) {
  eval(relu(lazy(x) * gain + 1));
  y + shift;
}

// kernels 552: normalize/3/3 normalize/9/3
void lines(const Floats<Batch, Time, Feature<552>>& x, const Floats<Feature<552>>& gain) {
  softmax<Feature<552>>(x);
  layer_norm<Feature<552>>(x, gain, gain);
}

// kernels 560: reduce/4/0 reduce/4/0
void sums(const Floats<Batch, Time, Feature<560>>& x) {
  sum<Feature<560>>(x);
  mean<Time>(x);
}

// kernels 576: gather/2/2
void rows(const Floats<Row, Feature<576>>& x, const Tensor<Index<Row>, Cuda, Batch, Time>& ids) { gather(x, ids); }

// kernels 24: attention/0/0
void attend(const Floats<Batch, Time, Feature<24>>& q, const Floats<Batch, Prime<Time>, Feature<24>>& k) {
  attention<Prime<Time>, Feature<24>>(q, k, k, causal<Time>);
}

// kernels 88: attention/0/0 attention_mma/0/0/mma.sync attention_wgmma/0/0/wgmma.mma_async
void attend_in_16_bits(const Tensor<BFloat16, Cuda, Batch, Time, Feature<88>>& q,
                       const Tensor<BFloat16, Cuda, Batch, Prime<Time>, Feature<88>>& k) {
  attention<Prime<Time>, Feature<88>>(q, k, k, causal<Time>);
}

// kernels 584: register_transpose/8/16 transpose/4/1
void inner_axis_moves_in_16_bits(const Tensor<Half, Cuda, Row, Other<104>, Feature<584>>& x) {
  copy_move_axis<Feature<584>, 1>(x);
}

// kernels 592: windows/3/1
void pool(const Tensor<Half, Cuda, Batch, Row, Feature<592>>& x) { max_pool<Windowed<Row, 3, 2>>(x); }
