// What is refused on a shard, and is in no row of operations.inc. An error comes once, so each has an axis of its own.
// shows: Ranks
#include <axial/custom.hpp>
#include <axial/distributed.hpp>

#include "axes.hpp"

template <int>
struct Ranks : Dynamic {};
#ifndef FIXED
template <class A, int N>
using Part = dist::Shard<A, Ranks<N>>;
#else
template <class A, int N>
using Part = A;
#endif

template <int N>
struct Model {
  BOOST_HANA_DEFINE_STRUCT(Model, (std::vector<nn::Linear<Hidden, Part<Vocab, N>>>, layers));
};

void files(const SafeTensors& file) {
  load_parameters<Model<3>>(file);   // mistake: ShardedFile
  save_parameters("x", Model<4>{});  // mistake: ShardedFile
}

void models(Model<5>& model) {
  randomize_parameters(model, 1, 0.1);  // mistake: ShardedRandom
  optim::global_norm(model);            // mistake: ShardedNorm
}

void layers(const nn::Linear<Hidden, Part<Vocab, 0>>& words, const Labels<Vocab, Batch>& ids,
            const nn::BatchNorm<Hidden>& norm, const Data<Part<Batch, 0>, Hidden>& x) {
  words.rows(ids);              // mistake: ShardedLayer
  norm(x, nn::Mode::training);  // mistake: ShardedAxis
}

void losses(const Data<Part<Batch, 1>, Time, Vocab>& x, const Labels<Vocab, Part<Batch, 1>, Target>& labels) {
  ctc_loss(x, labels);  // mistake: ShardedMean
}

void caches(nn::KvCache<float, Host, Part<Batch, 2>, Time, Depth>& rows,
            const nn::KvCache<float, Host, Batch, Time, Depth>& whole, const Data<Batch, Part<Time, 3>, Depth>& q) {
  rows.drop_rows({0});     // mistake: ShardedAxis
  whole.attend<Depth>(q);  // mistake: ShardedAxis
}

void positions(const Data<Part<Batch, 4>, Time>& x, const Data<Part<Height, 5>, Depth>& q, const Data<Width, Depth>& k,
               const Data<Width, Part<Vocab, 9>>& entries) {
  size<Batch>(x);                                    // mistake: ShardedAxis
  attention<Width, Depth>(q, k, k, causal<Height>);  // mistake: ShardedAxis
  unique<Width>(entries);                            // mistake: ShardedAxis
  get_positional_encoding<Part<Heads, 6>>(k);        // mistake: ShardedAxis
}

void own_functions(const Data<Part<Vocab, 7>>& x, const Data<Part<Height, 8>>& y) {
  custom::allocate<Shape<>>("sum", x);  // mistake: ShardedAxis
  require_axes<Height>(y);              // mistake: ShardAndWhole
  sum<Height>(y);
}
