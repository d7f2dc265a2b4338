// A wrong axis in each of the operations and layers of sequence models.
// shows: Wrong
#include <axial/nn.hpp>

#include "axes.hpp"
#include "wrong_axes.hpp"

void example(const Data<Batch, Time, Hidden>& x, const Data<Hidden, Heads>& w, const Labels<Hidden, Batch, Time>& ids,
             const nn::Gru<Hidden, Depth>& gru, const nn::Stacked<nn::Bidirectional<nn::Gru<Hidden, Depth>>>& stacked,
             nn::KvCache<float, Host, Batch, Beam, Time, Hidden>& cache, const Data<>& one) {
  (void)(conv<Hidden, Sliding<Wrong<200>, Heads>>(x, w));                             // mistake
  (void)(conv_transpose<WrongFeature<201>, Sliding<Time, Heads>>(x, w));              // mistake
  (void)(max_pool<Windowed<Wrong<202>, 2>>(x));                                       // mistake
  (void)(avg_pool<Windowed<Wrong<203>, 2>>(x));                                       // mistake
  (void)(windowed_nd<Sliding<Wrong<204>, Heads>>(x));                                 // mistake
  (void)(slice_nd<Wrong<205>>(x, Tensor<int, Host, Batch>(), 2));                     // mistake
  (void)(slice_pad_zeros<Wrong<206>>(x, 0, 2));                                       // mistake
  (void)(unflatten_nd<Wrong<207>, Heads>(x));                                         // mistake
  (void)(batch_norm<Wrong<208>>(x, one, one));                                        // mistake
  (void)(batch_norm<Wrong<209>>(x, one, one, one, one));                              // mistake
  (void)(dropout<Wrong<210>>(x, 0.5, 1));                                             // mistake
  (void)(rope<Wrong<211>, Hidden>(x));                                                // mistake
  (void)(l1_loss(x, Data<Batch, Wrong<212>, Hidden>()));                              // mistake
  (void)(huber_loss(x, Data<Batch, Wrong<213>, Hidden>()));                           // mistake
  (void)(binary_log_loss(x, Data<Batch, Wrong<214>, Hidden>()));                      // mistake
  (void)(hinge_loss(x, Labels<WrongFeature<215>, Batch, Time>()));                    // mistake
  (void)(cross_entropy(x, Labels<WrongFeature<216>, Batch, Time>()));                 // mistake
  (void)(smoothing_cross_entropy(x, Labels<WrongFeature<217>, Batch, Time>(), 0.1));  // mistake
  (void)(soft_cross_entropy<Wrong<218>>(x, x));                                       // mistake
  (void)(batched_uniq<Wrong<219>>(ids));                                              // mistake
  (void)(remove_labels<Wrong<220>>(ids, {1}));                                        // mistake
  (void)(map_labels(ids, Data<WrongFeature<221>>()));                                 // mistake
  (void)(ctc_greedy_decode<WrongFeature<222>>(x));                                    // mistake
  (void)(get_linear_alignment_out_to_in_indices<Wrong<223>, Hidden>(x));              // mistake
  (void)(get_rnnt_linear_aligned_output<WrongFeature<224>, Time>(x, ids, 0));         // mistake
  (void)(interpolate_bilinear<Wrong<225>, Hidden>(x, one, one));                      // mistake
  (void)(dense_image_warp<Wrong<226>, Hidden>(x, one, one));                          // mistake
  (void)(gaussian_blur_2d<Wrong<227>, Hidden>(x));                                    // mistake
  (void)(beam_search<WrongFeature<228>>(x, 2));                                       // mistake
  (void)(filter_ended_scores(x, Tensor<bool, Host>(), Index<WrongFeature<229>>{0}));  // mistake
  (void)(gru.along<Wrong<230>>(x));                                                   // mistake
  (void)(stacked(Data<Batch, Time, WrongFeature<231>>()));                            // mistake
  (void)(cache.append(x, Data<Batch, Wrong<232>, Hidden>()));                         // mistake
  (void)(cache.attend<WrongFeature<233>>(x));                                         // mistake
}
