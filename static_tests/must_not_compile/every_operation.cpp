// A wrong axis in each operation. Each line has an axis of its own, since an error is reported only once.
// shows: Wrong
#include <axial/nn.hpp>

#include "axes.hpp"
#include "wrong_axes.hpp"

void example(const Data<Batch, Time, Hidden>& x, Data<Batch, Time, Hidden>& y,
             const Data<Batch, Prime<Time>, Hidden>& k, const Data<Hidden>& g,
             const Tensor<bool, Host, Batch, Time>& m) {
  (void)(copy_move_axis<Wrong<3>, 0>(x));                                                  // mistake
  (void)(x.copy_move_axis<Wrong<4>, 0>());                                                 // mistake
  (void)(transpose<Batch, Wrong<5>, Hidden>(x));                                           // mistake
  (void)(rename<Wrong<6>, Target>(x));                                                     // mistake
  (void)(split<Wrong<7>, Target, Feature<1>>(x));                                          // mistake
  (void)(merge<Wrong<8>, Hidden>(x));                                                      // mistake
  (void)(merge_as<Target, Wrong<9>, Hidden>(x));                                           // mistake
  (void)(select(x, Index<Wrong<10>>{0}));                                                  // mistake
  (void)(select(x, Index<Wrong<11>>{0}, 0));                                               // mistake
  (void)(slice<Wrong<12>>(x, 0, 1));                                                       // mistake
  (void)(slice_as<Wrong<13>, Target>(x, 0, 1));                                            // mistake
  (void)(last<Wrong<14>>(x));                                                              // mistake
  (void)(iota<Wrong<15>>(x.shape()));                                                      // mistake
  (void)(sum<Wrong<16>>(x));                                                               // mistake
  (void)(mean<Wrong<17>>(x));                                                              // mistake
  (void)(prod<Wrong<18>>(x));                                                              // mistake
  (void)(max<Wrong<19>>(x));                                                               // mistake
  (void)(min<Wrong<20>>(x));                                                               // mistake
  (void)(variance<Wrong<21>>(x));                                                          // mistake
  (void)(logsumexp<Wrong<22>>(x));                                                         // mistake
  (void)(any<Wrong<23>>(m));                                                               // mistake
  (void)(all<Wrong<24>>(m));                                                               // mistake
  (void)(argmax<Wrong<25>>(x));                                                            // mistake
  (void)(argmin<Wrong<26>>(x));                                                            // mistake
  (void)(softmax<Wrong<27>>(x));                                                           // mistake
  (void)(log_softmax<Wrong<28>>(x));                                                       // mistake
  (void)(layer_norm<Wrong<29>>(x, g, g, 1e-5));                                            // mistake
  (void)(layer_norm<Wrong<30>>(x));                                                        // mistake
  (void)(rms_norm<Wrong<31>>(x, g));                                                       // mistake
  (void)(rms_norm<Wrong<32>>(x));                                                          // mistake
  (void)(l2_normalize<Wrong<33>>(x));                                                      // mistake
  (void)(dot<Wrong<34>>(x, x));                                                            // mistake
  (void)(gather(x, Labels<Wrong<35>>()));                                                  // mistake
  (void)(attention<Prime<Wrong<36>>, Hidden>(x, k, k));                                    // mistake
  (void)(attention<Prime<Time>, Hidden>(x, k, k, causal<Wrong<37>>));                      // mistake
  (void)(attention<Prime<Time>, Hidden>(x, k, k, bias(Data<Wrong<38>>())));                // mistake
  (void)(attention<Prime<Time>, Hidden>(x, k, k, mask(Tensor<bool, Host, Wrong<39>>())));  // mistake
  (void)(lengths_tensor<Wrong<40>>(x));                                                    // mistake
  (void)(with_lengths<Wrong<41>>(x, {1, 2}));                                              // mistake
  (void)(sequence_mask<Wrong<42>>(x));                                                     // mistake
  (void)(lengths_from_mask<Wrong<43>>(m));                                                 // mistake
  (void)(fill_padding<Wrong<44>>(x, 0));                                                   // mistake
  (void)(copy_compatible_to(Data<Wrong<45>>(), x));                                        // mistake
  (void)(copy_compatible_to(Data<Wrong<46>>(), x, unbroadcast));                           // mistake
  (void)(layer_norm<Hidden>(x, Data<Wrong<47>>(), g));                                     // mistake
  (void)(x + Data<Wrong<48>>());                                                           // mistake
  (void)(x < Data<Wrong<49>>());                                                           // mistake
  (void)(maximum(x, Data<Wrong<50>>()));                                                   // mistake
  (void)(clip(x, 0, Data<Wrong<51>>()));                                                   // mistake
  (void)(m && Tensor<bool, Host, Wrong<52>>());                                            // mistake
  (void)(assign(y, Data<Wrong<53>>()));                                                    // mistake
  (void)(y *= Data<Wrong<54>>());                                                          // mistake
  (void)slice<WrongFeature<0>, 0, 1>(x);                                                   // mistake
  (void)nn::Linear<WrongFeature<1>, Vocab>()(x);                                           // mistake
  (void)axis_position_v<Data<Batch, Hidden>, WrongFeature<3>>;                             // mistake
}
