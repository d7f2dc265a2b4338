// Three properties of every operation: a sequence gives the same result alone and in a batch, padding changes nothing,
// and neither does the storage order.
#include <rapidcheck.h>

#include <algorithm>
#include <axial/nn.hpp>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("property");

namespace {

using reference::Table;

/// Views, so that every storage order has the same type.
using Frames = View<const float, Host, Batch, Time, Channel>;
using Ids = View<const Index<Channel>, Host, Batch, Time>;

struct Inputs {
  Frames x;
  Frames y;
  Ids ids;
};

struct Operation {
  const char* name;
  Table (*run)(const Inputs&);
  std::int64_t shortest = 0;
};

auto keys(const Frames& x) { return rename<Time, Key>(x); }
Data<Channel, Column> weight(const Frames& x) {
  return random_normal(Shape<Channel, Column>{x.shape(), Size<Column>{size<Channel>(x)}}, 9);
}
Data<Channel> gain(const Frames& x) { return random_normal(Shape<Channel>{x.shape()}, 10); }

Data<Channel, Depth, Column> taps(const Frames& x) {
  return random_normal(Shape<Channel, Depth, Column>{weight(x).shape()}, 11);
}

template <class Layer, class Gates = typename Layer::Gates>
auto recurrent(const Frames& x) {
  const Layer layer({random_normal(Shape<Gates, Channel>{x.shape()}, 12), ones(Shape<Gates>{})},
                    {random_normal(Shape<Gates, Depth>{}, 13), ones(Shape<Gates>{})});
  return nn::Bidirectional(layer, layer)(x);
}

Table cached(const Inputs& in) {
  nn::KvCache<float, Host, Batch, Time, Channel> cache({Shape<Batch, Channel>{in.x.shape()}, Size<Time>{20}});
  cache.append(in.x, in.y);
  cache.append(in.y, in.x);
  return table(cache.attend<Channel>(in.x));
}

Table updated(const Inputs& in) {
  auto out = zeros_like(in.x);
  assign(out, in.x);
  out += in.y;
  out *= in.y;
  out -= 1;
  out /= 2;
  return table(out);
}

#define OPERATION(...) #__VA_ARGS__, [](const Inputs& in) { return table(__VA_ARGS__); }

const Operation operations[] = {
    {OPERATION(copy_move_axis<Batch, -1>(in.x))},
    {OPERATION(copy_compatible_to(sum<Time>(in.x), in.y, unbroadcast))},
    {OPERATION(transpose<Channel, Time, Batch>(in.x))},
    {OPERATION(merge<Time, Channel>(in.x))},
    {OPERATION(split<Channel, Feature<1>, Row>(in.x))},
    {OPERATION(select(in.x, Index<Channel>{0}))},
    {OPERATION(select(in.x, Index<Time>{1}, 7))},
    {OPERATION(slice<Time>(in.x, 1, size<Time>(in.x))), 1},
    {OPERATION(last<Time>(in.x)), 1},
    {OPERATION(iota<Time>(in.x))},
    {OPERATION((in.x + in.y) * gain(in.x) - in.y / 3)},
    {OPERATION(where(in.x < in.y || !(in.x != 0), minimum(in.x, in.y), maximum(-in.x, clip(in.y, 0, 1))))},
    {OPERATION(exp(sin(in.x)) + log(sqrt(abs(in.y) + 1)) + rsqrt(pow(cos(in.x), 2) + 1))},
    {OPERATION(eval(tanh(erf(lazy(in.x))) + sigmoid(relu(lazy(in.y))) + silu(gelu(gelu_tanh(lazy(in.x))))))},
    {OPERATION(cast<int>(in.x * 10))},
    {"assign and the in-place operators", updated},
    {OPERATION(sum<Time>(in.x) + mean<Time>(in.y) + prod<Time>(in.x))},
    {OPERATION(max<Time, Channel>(in.x) - min<Time, Channel>(in.y))},
    {OPERATION(variance<Time>(in.x))},
    {OPERATION(logsumexp<Time>(in.x))},
    {OPERATION(any<Time>(in.x > 0) ^ all<Time>(in.y > -1))},
    {OPERATION(argmax<Time>(in.x)), 1},
    {OPERATION(argmin<Channel>(in.x))},
    {OPERATION(softmax<Time>(in.x) + log_softmax<Channel>(in.y))},
    {OPERATION(layer_norm<Time>(in.x, in.y, gain(in.x), 0.01))},
    {OPERATION(rms_norm<Channel>(in.x, gain(in.x)) + l2_normalize<Time>(in.y))},
    {OPERATION(dot<Channel>(in.x, weight(in.x)))},
    {OPERATION(dot<Channel>(in.x, keys(in.y)))},
    {OPERATION(dot<Time>(in.x, rename<Channel, Column>(in.y)))},
    {OPERATION(nn::Linear<Channel, Column>(weight(in.x))(in.x, nn::Activation::gelu))},
    {OPERATION(gather(in.x, in.ids))},
    {OPERATION(gather(weight(in.x), in.ids))},
    {OPERATION(attention<Key, Channel>(in.x, keys(in.y), keys(in.x)))},
    {OPERATION(attention<Key, Channel>(in.x, keys(in.y), keys(in.x), causal<Time>,
                                       bias(select(keys(in.x), Index<Channel>{0}))))},
    {OPERATION(lengths_from_mask<Time>(sequence_mask<Time>(in.x)) + lengths_tensor<Time>(in.x))},
    {OPERATION(sum<Time>(fill_padding(in.x, 0)))},
    {OPERATION(with_lengths<Time>(in.x, lengths_tensor<Time>(in.x) / 2))},
    {OPERATION(concat<Time>(in.x, in.y))},
    {OPERATION(stack<Heads>(concat<Channel>(in.x, in.y), tile<Channel>(in.y, 2)))},
    {OPERATION(reverse<Time>(tile<Time>(pad<Time>(in.x, 1, 2, 5), 2)))},
    {OPERATION(crop<Time, 1, 1>(pad<Time>(in.x, 2, 1, PadMode::reflect))), 1},
    {OPERATION(slice<Time>(in.x, 0, size<Time>(in.x), 2))},
    {OPERATION(resize_by<Time>(in.x, Bilinear{}, 1.5))},
    {OPERATION(cumsum<Time>(in.x, Running::reversed) + cumsum<Channel>(in.y))},
    {OPERATION(top_k<Time>(in.x, 2).indices)},
    {OPERATION(bottom_k<Time>(in.x, 2).values)},
    {OPERATION(unstack<Channel>(in.x).back() + squeeze<Channel>(split_into<Channel>(in.y, size<Channel>(in.y))[0]))},
    {OPERATION(copy_split_feature_dim<Feature<1>, Row>(in.x))},
    {OPERATION(round(in.x) + lgamma(abs(in.y) + 1) + ones_like(in.x) + full_like(in.y, 2))},
    {OPERATION(resize_as<Channel, Depth>(in.x, Bilinear{}))},
    {OPERATION(diag_part<Time, Key>(diag<Time>(in.x)))},
    {OPERATION(where(band_mask<Time, Channel>(in.x, 1, 0), in.x, in.y))},
    {OPERATION(where(lower_triangle_mask<Time, Channel>(in.x), in.x, 0) +
               where(upper_triangle_mask<Time, Channel>(in.y), in.y, 0))},
    {OPERATION(scatter(in.x, in.ids, sum<Channel>(in.y)))},
    {OPERATION(dynamic_partition<Time>(in.x, cast<int>(sum<Channel>(in.y) > 0), 2)[1])},
    {OPERATION(normalized_edit_distance<Time>(in.ids, argmax<Channel>(in.x))), 1},
    {OPERATION(band_part<Time, Key>(diag<Time>(in.x) + 1, -1, 0))},
    {OPERATION(scatter_add(in.x, in.ids, sum<Channel>(in.y)) + one_hot(in.ids, in.x.shape()))},
    {OPERATION(sum_to(tile<Time, 2>(in.x), in.ids))},
    {OPERATION(boolean_mask<Time>(in.x, sum<Channel>(in.y) > 0))},
    {OPERATION(unique<Time>(in.ids).inverse)},
    {OPERATION(edit_distance<Time>(in.ids, list_diff<Time>(in.ids, argmax<Channel>(in.x)).values))},
    {OPERATION(dequantize(quantize(check_numerics(in.x), 0.125, 100), gain(in.x)))},
    {OPERATION(conv<Channel, Sliding<Time, Depth, 2, SamePadding>>(in.x, taps(in.x)))},
    {OPERATION(conv<Sliding<Time, Depth, 1, Padding<0, 3>, 2>>(in.x, sum<Column>(taps(in.x))))},
    {OPERATION(conv_transpose<Channel, Sliding<Time, Depth, 2>>(in.x, taps(in.x)))},
    {OPERATION(max_pool<Windowed<Time, 2, 2>>(in.x))},
    {OPERATION(avg_pool<Windowed<Time, 3, 1, SamePadding>, Windowed<Channel, 2, 2, SamePadding>>(in.x))},
    {OPERATION(windowed_nd<Sliding<Time, Depth, 1, SamePadding>>(in.x))},
    {OPERATION(slice_nd<Time, Depth>(in.x, lengths_tensor<Time>(in.x) - 2) +
               slice_pad_zeros<Time, Depth>(in.y, -1, 2))},
    {OPERATION(unflatten_nd<Time, Target, Feature<1>>(in.x, Lengths<Target>{lengths<Time>(in.x)}))},
    {OPERATION(gaussian_blur_2d<Time, Channel>(dense_image_warp<Time, Channel>(in.x, in.y, in.x)))},
    {OPERATION(interpolate_bilinear<Time, Channel>(in.x, sum<Channel>(in.y), sum<Channel>(in.x))), 1},
    {OPERATION(rope<Time, Heads>(stack<Heads>(in.x, in.y), RopePairs::halves, lengths_tensor<Time>(in.x)))},
    {OPERATION(get_positional_encoding<Depth>(in.ids))},
    {OPERATION(dropout<Batch>(batch_norm<Batch>(in.x, sum<Time, Channel>(in.y), full(Shape<>{}, 1), 0.01), 0.5, 1))},
    {OPERATION(mse(in.x, in.y, per_entry) + l1_loss(in.x, in.y, per_entry) + huber_loss(in.x, in.y, per_entry) +
               binary_log_loss(sigmoid(in.x), in.y, per_entry))},
    {OPERATION(cross_entropy(in.x, in.ids, 0.1, per_entry) + hinge_loss(in.y, in.ids, per_entry) +
               smoothing_cross_entropy(in.y, in.ids, 0.1) + soft_cross_entropy<Channel>(in.x, in.y, per_entry))},
    {OPERATION(map_labels(remove_labels(batched_uniq(in.ids), {1}), gain(in.x)))},
    {OPERATION(ctc_greedy_decode<Channel>(in.x))},
    {OPERATION(get_rnnt_linear_aligned_output<Key, Time>(keys(in.x), in.ids, 0))},
    {OPERATION(get_linear_alignment_out_to_in_indices<Time, Depth>(Shape<Batch, Time, Depth>{in.x.shape()})), 1},
    {OPERATION(recurrent<nn::Lstm<Channel, Depth>>(in.x).outputs)},
    {OPERATION(recurrent<nn::Gru<Channel, Depth>>(in.x).state)},
    {OPERATION(beam_search<Channel>(filter_ended_scores(in.x, sum<Channel>(in.y) > 0, Index<Channel>{0}), 2).scores)},
    {OPERATION(beam_search<Time>(in.x, 2).scores), 1},
    {"KvCache", cached},
    {OPERATION(copy_time_unflattened(softmax<Channel>(copy_time_flattened(in.x))))},
};

/// Half of the cases have one size on all axes, so that no mix-up of axes is caught by their sizes.
Inputs generate(std::int64_t shortest) {
  const auto pick = [](std::int64_t low, std::int64_t high) {
    return *rc::gen::resize(100, rc::gen::inRange(low, high + 1));
  };
  const bool equal = pick(0, 1) == 1;
  const std::int64_t batch = pick(1, 4);
  const std::int64_t time = equal ? batch : pick(1, 9);
  Ints sequence_lengths;
  for (std::int64_t b = 0; b < batch; ++b) sequence_lengths.push_back(pick(shortest, time));
  const Shape<Batch, Time, Channel> shape{Size<Batch>{batch}, Size<Time>{time}, Lengths<Time>{sequence_lengths},
                                          Size<Channel>{equal ? batch : pick(1, 10)}};
  const auto seed = static_cast<std::uint64_t>(pick(0, 1000));
  return {poisoned(random_normal(shape, seed), 0), poisoned(random_normal(shape, seed + 1), 0),
          poisoned(argmax<Channel>(random_normal(shape, seed + 2)), 0)};
}

template <class... Order>
Frames stored_as(const Frames& x) {
  return transpose<Batch, Time, Channel>(Data<Order...>(transpose<Order...>(x)));
}

Frames in_any_order(const Frames& x) {
  const std::vector<Frames (*)(const Frames&)> orders{stored_as<Batch, Channel, Time>, stored_as<Time, Batch, Channel>,
                                                      stored_as<Time, Channel, Batch>, stored_as<Channel, Batch, Time>,
                                                      stored_as<Channel, Time, Batch>};
  return orders[*rc::gen::resize(100, rc::gen::inRange(0, 5))](x);
}

template <class X>
auto alone(const X& x, std::int64_t b) {
  return slice<Time>(slice<Batch>(x, b, b + 1), 0, lengths<Time>(x)[b]);
}

/// The seed is fixed, unless RC_PARAMS sets another.
void for_each_operation(void (*property)(const Operation&, const Inputs&)) {
  setenv("RC_PARAMS", "seed=20240229 max_success=25", 0);
  for (const Operation& operation : operations) {
    CHECK_MESSAGE(rc::check(operation.name, [&] { property(operation, generate(operation.shortest)); }),
                  operation.name);
  }
}

}  // namespace

TEST_CASE("a sequence gives the same result alone and in a batch") {
  for_each_operation([](const Operation& operation, const Inputs& in) {
    const Table together = operation.run(in);
    for (std::int64_t b = 0; b < size<Batch>(in.x); ++b) {
      const Table single = operation.run({alone(in.x, b), alone(in.y, b), alone(in.ids, b)});
      RC_ASSERT(reference::difference(reference::select(together, "Batch", b), reference::select(single, "Batch", 0),
                                      1e-5) == "");
    }
  });
}

TEST_CASE("NaN and invalid ids in the padding change nothing") {
  for_each_operation([](const Operation& operation, const Inputs& in) {
    const Inputs spoiled{poisoned(Data<Batch, Time, Channel>(in.x), junk),
                         poisoned(Data<Batch, Time, Channel>(in.y), inf),
                         poisoned(Labels<Channel, Batch, Time>(in.ids), -(1LL << 40))};
    RC_ASSERT(reference::difference(operation.run(spoiled), operation.run(in), 0) == "");
  });
}

TEST_CASE("the storage order of the operands changes nothing") {
  for_each_operation([](const Operation& operation, const Inputs& in) {
    const Inputs reordered{in_any_order(in.x), in_any_order(in.y), transpose<Batch, Time>(copy_as_time_major(in.ids))};
    RC_ASSERT(reference::difference(operation.run(reordered), operation.run(in), 1e-5) == "");
  });
}

TEST_SUITE_END();
