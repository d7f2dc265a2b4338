// The bad result goes through conversions, members and chains of operations, and adds nothing to the message.
// shows: Heads
#include <axial/nn.hpp>
#include <iostream>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x, Data<Batch, Time, Hidden>& y, const nn::Linear<Hidden, Vocab>& layer) {
#ifndef FIXED
  auto bad = softmax<Heads>(x);  // mistake
#else
  auto bad = softmax<Time>(x);
#endif
  const Data<Batch, Time, Hidden> converted = bad;
  const View<const float, Host, Batch, Time, Hidden> viewed = bad;
  const Shape<Batch, Time> shape{bad.shape()};
  y = bad;
  y += bad;
  bad *= 2;
  assign(y, bad);
  assign(bad, x);
  bad(Index<Batch>{0}, Index<Time>{0}, Index<Hidden>{0}) = bad.at(Index<Batch>{0}, Index<Time>{0}, Index<Hidden>{1});
  std::cout << bad << bad.shape() << size<Time>(bad) << lengths<Time>(bad)[0] << to_vector(bad)[0] << bad.data();
  std::cout << item(mean<AllAxes>(variance<Time>(bad) + logsumexp<Time>(bad))) << converted << viewed << shape;
  for (const auto t : indices<Time>(bad, Index<Batch>{0})) std::cout << t;

  eval(gelu(lazy(bad) * x + 1) / -bad);
  where(bad > 0 && !(x < bad), cast<double>(bad), 0);
  clip(pow(minimum(bad, x), 2), 0, bad);
  copy_compatible_to(copy_move_axis<Time, 0>(bad), x).copy_as_batch_major().copy_compatible_to(bad, unbroadcast);
  copy_compatible_to(x, bad);
  merge<Heads, Depth>(split<Hidden, Heads, Depth>(transpose<Time, Batch, Hidden>(bad)));
  last<Time>(slice<Time>(slice<Hidden, 0, 4>(bad), 0, 1));
  select(select(bad, Index<Time>{0}, 0), Index<Batch>{0});
  gather(bad, argmax<Hidden>(bad));
  gather(x, argmin<Hidden>(bad));
  layer(l2_normalize<Hidden>(rms_norm<Hidden>(layer_norm<Hidden>(x, bad, bad), bad)));
  dot<Hidden>(x, bad);
  const auto keys = rename<Time, Prime<Time>>(bad);
  attention<Prime<Time>, Hidden>(x, keys, keys, causal<Time>);
  const auto good_keys = rename<Time, Prime<Time>>(x);
  attention<Prime<Time>, Hidden>(x, good_keys, good_keys, bias(sum<Hidden>(bad)), mask(any<Hidden>(bad > 0)));
  with_lengths<Time>(fill_padding(bad, 0), lengths_from_mask<Time>(sequence_mask<Time>(bad)));
  with_lengths<Time>(x, lengths_tensor<Time>(bad));
  copy_time_unflattened(copy_time_flattened(to<Host>(bad)));
  zeros(bad.shape()) + ones_like(bad) + random_normal(bad.shape(), 1) + wrap(y.data(), bad.shape());
  iota<Time>(bad.shape());
  reverse<Time>(tile<Time>(pad<Time>(concat<Time>(bad, x), 1, 1), 2)) + stack<Height>(x, bad);
  squeeze(expand_dims<Heads>(cumsum<Time>(crop<Time, 0, 0>(bad)))) + unstack<Batch>(bad)[0] +
      split_into<Time>(bad, 1)[0];
  scatter_add(x, top_k<Hidden, Heads>(bad).indices, sum<Hidden>(scatter(bad, argmax<Hidden>(x), sum<Hidden>(x))));
  sum_to(one_hot(argmax<Hidden>(bad)), x) + sum_to(x, bad) + band_part<Time, Hidden>(bad, 0, 1) + diag<Hidden>(bad);
  boolean_mask<Time>(x, any<Hidden>(bad > 0)) + unique<Time>(bad).values;
  edit_distance<Time>(bad, x);
  dequantize(quantize(check_numerics(resize_by<Time, 1>(bad, Bilinear{})), 1), bad);
  zeros(get_common_data(get_bc_shape(bad), copy_template_excluding_time_dim(bad), copy_add_feature_dim(bad)));
  std::cout << get_description(copy_extend_with_beam(bad, Size<Beam>{2}));
  using Window = Sliding<Time, Heads>;
  conv<Hidden, Window>(bad, Data<Hidden, Heads>()) + sum<Hidden>(windowed_nd<Window>(bad));
  mse(rope<Time, Hidden>(dropout(bad, 0.5, 1)), x) + cross_entropy(x, argmax<Hidden>(bad));
  ctc_greedy_decode<Hidden>(max_pool<Windowed<Time, 2>>(slice_pad_zeros<Time>(bad, 0, 2)));
  select_src_beams(x, beam_search<Hidden>(bad, 2).src_beams);
  nn::Lstm<Hidden, Depth>()(x, nn::Lstm<Hidden, Depth>()(bad).state);
  const nn::Linear<Hidden, Batch> from_bad(sum<Time>(bad));
}
