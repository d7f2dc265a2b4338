// A wrong axis in each of the operations that join, resize, scatter and filter.
// shows: Wrong
#include <axial/axial.hpp>

#include "axes.hpp"
#include "wrong_axes.hpp"

void example(const Data<Batch, Time, Hidden>& x, const Data<Hidden>& g, const Tensor<bool, Host, Batch, Time>& m) {
  (void)(concat<Wrong<100>>(x, x));                                                      // mistake
  (void)(concat<Wrong<101>, Time>(x, x));                                                // mistake
  (void)(concat<Wrong<102>>(std::vector{x, x}));                                         // mistake
  (void)(stack<Height>(x, Data<Batch, Wrong<103>, Hidden>()));                           // mistake
  (void)(unstack<Wrong<104>>(x));                                                        // mistake
  (void)(split_into<Wrong<105>>(x, 2));                                                  // mistake
  (void)(split_into<Wrong<106>>(x, {1, 2}));                                             // mistake
  (void)(squeeze<Wrong<107>>(x));                                                        // mistake
  (void)(crop<Wrong<108>, 1, 0>(x));                                                     // mistake
  (void)(pad<Wrong<109>, 1, 0>(x));                                                      // mistake
  (void)(pad<Wrong<110>>(x, 1, 0, PadMode::edge));                                       // mistake
  (void)(tile<Wrong<111>, 2>(x));                                                        // mistake
  (void)(tile<Wrong<112>>(x, 2));                                                        // mistake
  (void)(slice<Wrong<113>>(x, 0, 4, 2));                                                 // mistake
  (void)(reverse<Wrong<114>>(x));                                                        // mistake
  (void)(cumsum<Wrong<115>>(x));                                                         // mistake
  (void)(top_k<Wrong<116>>(x, 2));                                                       // mistake
  (void)(bottom_k<Wrong<117>>(x, 2));                                                    // mistake
  (void)(diag<Wrong<118>>(x));                                                           // mistake
  (void)(diag_part<Wrong<119>, Prime<Time>>(Data<Time, Prime<Time>>()));                 // mistake
  (void)(band_mask<Wrong<120>, Hidden>(x, 0, 1));                                        // mistake
  (void)(lower_triangle_mask<Wrong<121>, Hidden>(x));                                    // mistake
  (void)(upper_triangle_mask<Wrong<122>, Hidden>(x));                                    // mistake
  (void)(band_part<Wrong<123>, Hidden>(x, 0, 1));                                        // mistake
  (void)(scatter(x, Labels<Wrong<124>, Height>(), g));                                   // mistake
  (void)(scatter_add(x, Labels<Wrong<125>, Height>(), g));                               // mistake
  (void)(invert_permutation<Wrong<126>>(Labels<Time, Time>()));                          // mistake
  (void)(dynamic_stitch(x, std::vector{Labels<Wrong<127>, Height>()}, std::vector{g}));  // mistake
  (void)(sum_to(x, Data<Wrong<128>>()));                                                 // mistake
  (void)(boolean_mask<Wrong<129>>(x, m));                                                // mistake
  (void)(dynamic_partition<Wrong<130>>(x, Tensor<int, Host, Time>(), 2));                // mistake
  (void)(unique<Wrong<131>>(x));                                                         // mistake
  (void)(list_diff<Wrong<132>, Time>(m, m));                                             // mistake
  (void)(edit_distance<Wrong<133>, Time>(m, m));                                         // mistake
  (void)(normalized_edit_distance<Wrong<134>, Time>(m, m));                              // mistake
  (void)(resize(x, Nearest{}, Size<Wrong<135>>{2}));                                     // mistake
  (void)(resize_as<Wrong<136>, Heads>(x, Bilinear{}));                                   // mistake
  (void)(resize_by<Wrong<137>, 2>(x, Nearest{}));                                        // mistake
  (void)(resize_by<Wrong<138>>(x, Nearest{}, 0.5));                                      // mistake
  (void)(quantize(x, Data<Wrong<139>>()));                                               // mistake
  (void)(dequantize(Tensor<int, Host, Time>(), Data<Wrong<140>>()));                     // mistake
  (void)(get_sequence_mask_broadcast<Wrong<141>>(x));                                    // mistake
  (void)(get_bc_shape<Wrong<142>>(x));                                                   // mistake
  (void)(copy_template_excluding_axis<Wrong<143>>(x));                                   // mistake
  (void)(copy_template_replace_dim<Wrong<144>, Vocab>(x));                               // mistake
}
