// Each dist:: form gives one error for an axis that is not there, and none for the result of an earlier error.
// shows: Wrong
#include <axial/distributed.hpp>

#include "axes.hpp"

struct Ranks : Dynamic {};
using Part = dist::Shard<Vocab, Ranks>;
using All = const dist::Mesh<Ranks>&;
using X = const Data<Batch, Part>&;

#ifndef FIXED
template <int>
struct Wrong : Static<1000> {};
#else
template <int>
using Wrong = Vocab;
#endif

// clang-format off
void form0(All mesh, const Data<Batch, Vocab>& x) { (void)shard<Wrong<0>>(mesh, x); }  // mistake
void form1(All mesh, const Data<Batch, Vocab>& x) { (void)reduce_scatter<Wrong<1>>(mesh, x); }  // mistake
void form2(All mesh, const Data<Batch, Vocab>& x) { as_shard<Wrong<2>>(mesh, x); }  // mistake
void form3(All mesh, X x) { (void)all_gather<Wrong<3>>(mesh, x); }  // mistake
void form4(X x) { dist::local<Wrong<4>>(x); }  // mistake
void form5(All mesh, X x) { dist::sum<Wrong<5>>(mesh, x); }  // mistake
void form6(All mesh, X x) { dist::mean<Wrong<6>>(mesh, x); }  // mistake
void form7(All mesh, X x) { dist::max<Wrong<7>>(mesh, x); }  // mistake
void form8(All mesh, X x) { dist::min<Wrong<8>>(mesh, x); }  // mistake
void form9(All mesh, X x) { dist::logsumexp<Wrong<9>>(mesh, x); }  // mistake
void form10(All mesh, X x) { dist::argmax<Wrong<10>>(mesh, x); }  // mistake
void form11(All mesh, X x) { dist::argmin<Wrong<11>>(mesh, x); }  // mistake
void form12(All mesh, X x) { dist::softmax<Wrong<12>>(mesh, x); }  // mistake
void form13(All mesh, X x) { dist::log_softmax<Wrong<13>>(mesh, x); }  // mistake
void form14(All mesh, X x) { dist::dot<Wrong<14>>(mesh, x, x); }  // mistake
void form15(All mesh, X x) { dist::size<Wrong<15>>(mesh, x); }  // mistake
void form16(All mesh, X x) { dist::iota<Wrong<16>>(mesh, x); }  // mistake
void form17(All mesh, X x) { dist::dropout<Wrong<17>>(mesh, x, 0.5, 1); }  // mistake
void form18(All mesh, X x, const Labels<Wrong<18>, Batch>& ids) { dist::gather(mesh, x, ids); }  // mistake
void form19(All mesh, X x, const Labels<Wrong<19>, Batch>& ids) { dist::cross_entropy(mesh, x, ids); }  // mistake
void form20(All mesh, X x, const nn::Linear<dist::Shard<Wrong<20>, Ranks>, Hidden>& layer) { dist::linear(mesh, layer, x); }  // mistake
void form21(All mesh, const nn::Linear<Hidden, Part>& layer, const Labels<Wrong<21>, Batch>& ids) { dist::rows(mesh, layer, ids); }  // mistake
// clang-format on

#ifndef FIXED
void passed_on(All mesh, const Invalid& x, const nn::Linear<Hidden, Part>& layer) {
  (void)broadcast(mesh, all_reduce(mesh, all_gather<Vocab>(mesh, shard<Vocab>(mesh, x))));
  dist::local<Vocab>(as_shard<Vocab>(mesh, reduce_scatter<Vocab>(mesh, x)));
  dist::sum<Vocab>(mesh, dist::mean<Vocab>(mesh, dist::max<Vocab>(mesh, dist::min<Vocab>(mesh, x))));
  dist::logsumexp<Vocab>(mesh, dist::softmax<Vocab>(mesh, dist::log_softmax<Vocab>(mesh, x)));
  dist::dot<Vocab>(mesh, dist::argmax<Vocab>(mesh, x), dist::argmin<Vocab>(mesh, x));
  dist::size<Vocab>(mesh, dist::iota<Vocab>(mesh, dist::dropout(mesh, x, 0.5, 1)));
  dist::cross_entropy(mesh, dist::gather(mesh, x, x), x);
  dist::linear(mesh, layer, dist::rows(mesh, layer, x));
}
#endif
