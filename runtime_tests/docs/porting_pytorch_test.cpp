// The table for NumPy, PyTorch and einops in docs/porting.md.
#include <axial/grad.hpp>

#include "porting.hpp"

namespace manual::porting {

TEST_CASE("porting.md: NumPy, PyTorch and einops") {
  using F = Hidden;
  SUBCASE("x.permute(1, 0, 2)") {
    const Data<Batch, Time, F> x = frames() * sequences();
    GIVES("[[1, 4], [2, 5], [3, 0]]", mean<F>(transpose<Time, Batch, F>(x)));
    GIVES("[[1, 4], [2, 5], [3, 0]]", mean<F>(copy_move_axis<Time, 0>(x)));
  }
  SUBCASE("rearrange(x, \"b t (h d) -> b t h d\")") {
    {
      const auto x = line_of<F>({1, 2, 3, 4, 5, 6});
      GIVES("[[1, 2, 3], [4, 5, 6]]", split<F, Heads, Depth>(x));
    }
    const auto x = from_values(Shape<Heads, Depth>{}, {1, 2, 3, 4, 5, 6});
    GIVES("[1, 2, 3, 4, 5, 6]", merge_as<F, Heads, Depth>(x));
  }
  SUBCASE("x.reshape(-1, 13)") {
    const auto x = line_of(std::vector<float>(39));
    HAS_SHAPE("[Batch=3, Feature<13>:13]", split<A, Batch, Feature<13>>(x));
  }
  SUBCASE("einsum(\"btf,fh->bth\", x, w)") {
    const auto x = line_of<F>({1, 2, 3, 4, 5, 6});
    const auto w = from_values(Shape<F, Row>{}, {1, 0, 1, 0, 1, 0, 0, 1, 0, 1, 0, -1});
    GIVES("[6, 3]", dot<F>(x, w));
  }
  SUBCASE("einsum(\"a,at,t\", u, m, v, optimize=True)") {
    const auto u = line_of<A>({1, -1});
    const auto m = two_by_three();
    const auto v = line_of<T>({1, 2, 3});
    GIVES("-18", dot<A, T>(u, m, v));
  }
  SUBCASE("x[:, None]") {
    const auto x = line_of<T>({1, 2, 3});
    GIVES("[[2, 4, 6], [5, 7, 9]]", two_by_three() + x);
    HAS_SHAPE("[T=3, Broadcast<A>:1]", expand_dims<A>(x));
  }
  SUBCASE("a[:, :, None] + b[:, None, :]") {
    const auto a = line_of({1, 2});
    const auto b = line_of<T>({10, 20, 30});
    GIVES("[[11, 21, 31], [12, 22, 32]]", copy_compatible_to(a, get_common_data(a, b), unbroadcast) + b);
  }
  SUBCASE("x[:, 3]") {
    const auto x = line_of({3, -1, 2, -4, 5, 0});
    GIVES("-4", select(x, Index<A>{3}));
    GIVES("[0, 5, -4, 2, -1, 3]", reverse<A>(x));
    GIVES("[-1, 2, -4, 5]", crop<A, 1, 1>(x));
  }
  SUBCASE("x[:, 2:8:2]") {
    {
      const auto x = line_of({0, 1, 2, 3, 4, 5, 6, 7, 8});
      GIVES("[2, 4, 6]", slice<A>(x, 2, 8, 2));
    }
    using A = Feature<9>;
    const auto x = line_of<A>({0, 1, 2, 3, 4, 5, 6, 7, 8});
    GIVES("[2, 4, 6]", slice<A, 2, 8, 2>(x));
  }
  SUBCASE("table[ids]") {
    const auto table = two_by_three();
    const auto ids = ids_of<A, To>({1, 1, 0});
    GIVES("[[4, 5, 6], [4, 5, 6], [1, 2, 3]]", gather(table, ids));
    GIVES("[3, 4]", gather(table, ids_of<T, A>({2, 0})));
  }
  SUBCASE("index_put") {
    GIVES("[20, -1, 2, 10]", scatter(four(), ids_of<A, T>({3, 0}), line_of<T>({10, 20})));
    GIVES("[3, 29, 2, -4]", scatter_add(four(), ids_of<A, T>({1, 1}), line_of<T>({10, 20})));
  }
  SUBCASE("x[mask]") {
    {
      const auto x = four();
      const auto mask = x > 0;
      GIVES("[3, 2]", boolean_mask<A>(x, mask));
    }
    using A = Vocab;
    const auto x = line_of<A>({3, -1, 2, -4});
    const auto mask = x > 0;
    GIVES("[3, 2]", boolean_mask<A, To>(x, mask));
  }
  SUBCASE("cat") {
    GIVES("[3, -1, 2, -4, 7]", concat<A>(four(), line_of({7})));
    GIVES("[[1, 2, 3], [4, 5, 6]]", stack<A>(line_of<T>({1, 2, 3}), line_of<T>({4, 5, 6})));
    GIVES("[4, 5, 6]", unstack<A>(two_by_three()).at(1));
    GIVES("[2, -4]", split_into<A>(four(), 2).at(1));
    GIVES("[-4]", split_into<A>(four(), {3, 1}).at(1));
  }
  SUBCASE("pad_sequence(list)") {
    const std::vector<Data<Time>> list{line_of<Time>({1, 2, 3}), line_of<Time>({4, 5})};
    const auto x = stack<Batch>(list);
    GIVES("[[1, 2, 3], [4, 5, 0]]", x);
    GIVES("[1, 2, 3, 4, 5]", copy_time_flattened(x));
  }
  SUBCASE("(x * mask).sum(1) / mask.sum(1)") {
    const auto x = sequences();
    GIVES("[2, 4.5]", mean<Time>(x));
  }
  SUBCASE("tril(x, k)") {
    using R = A;
    using C = T;
    const auto x = two_by_three();
    const int k = 1;
    GIVES("[[1, 2, 0], [4, 5, 6]]", where(lower_triangle_mask<R, C>(x, k), x, 0));
    GIVES("[[0, 2, 3], [0, 0, 6]]", band_part<R, C>(x, k, 2));
  }
  SUBCASE("np.vectorize(f)(x, y)") {
    const auto x = four();
    const auto y = line_of({1, 1, 5, 5});
    const auto f = [](float a, float b) { return a > b ? a - b : a + b; };
    GIVES("[2, 0, 7, 1]", map_elements(f, x, y));
  }
  SUBCASE("np.fmod(k, 3)") {
    const auto k = cast<int>(four());
    GIVES("[0, -1, 2, -1]", k % 3);
    GIVES("[0, 2, 2, 2]", (k % 3 + 3) % 3);
  }
  SUBCASE("multinomial") {
    const auto logits = four();
    const double t = 0.5, p = 0.9;
    const int k = 1, seed = 0, step = 0;
    CHECK(item(sample<A>(logits, SampleOptions{t, k, p, seed, step})) == item(argmax<A>(logits)));
  }
  SUBCASE("topk") {
    const int k = 2;
    {
      const auto x = four();
      GIVES("[3, 2]", top_k<A>(x, k).values);
    }
    using A = Vocab;
    const auto x = line_of<A>({3, -1, 2, -4});
    GIVES("[0, 2]", top_k<A, To>(x, k).indices);
  }
  SUBCASE("sort") {
    const auto x = four();
    GIVES("[-4, -1, 2, 3]", sort<A>(x));
    GIVES("[3, 1, 2, 0]", argsort<A>(x));
    GIVES("[3, 2, -1, -4]", sort<A>(x, EntryOrder::descending));
  }
  SUBCASE("interpolate(x, size, mode=\"bilinear\")") {
    {
      using H = A;
      using W = T;
      const auto x = two_by_three();
      const int h = 3;
      const int w = 2;
      GIVES("[[1.25, 2.75], [2.75, 4.25], [4.25, 5.75]]", resize(x, Bilinear{}, Size<H>{h}, Size<W>{w}));
    }
    using H = Row;
    using To = Vocab;
    const auto x = line_of<H>({1, 5});
    GIVES("[1, 2, 4, 5]", resize_as<H, To>(x, Bilinear{}));
  }
  SUBCASE("mode=\"nearest\"") {
    GIVES("[3, -1, 2]", resize(four(), Nearest{Grid::asymmetric, Rounding::down}, Size<A>{3}));
    GIVES("[3, 2, -4]", resize(four(), Nearest{}, Size<A>{3}));
  }
  SUBCASE("conv1d(x, w, b, stride=2, padding=1)") {
    using In = A;
    const auto x = from_values(Shape<In, Time>{Size<In>{2}, Size<Time>{3}}, {1, 2, 3, 4, 5, 6});
    const auto w = from_values(Shape<To, In, Taps>{Size<To>{1}, Size<In>{2}}, {1, 2, 3, 4});
    const auto b = line_of<To>({100});
    GIVES("[[118, 147]]", conv<In, Sliding<Time, Taps, 2, Padding<1, 1>>>(x, w, b));
  }
  SUBCASE("padding=\"same\"") {
    using In = A;
    const auto x = from_values(Shape<In, Time>{Size<In>{2}, Size<Time>{3}}, {1, 2, 3, 4, 5, 6});
    const auto w = from_values(Shape<To, In, Taps>{Size<To>{1}, Size<In>{2}}, {1, 2, 3, 4});
    GIVES("[[37, 47, 21]]", conv<In, SlidingSame<Time, Taps>>(x, w));
  }
  SUBCASE("groups=g") {
    using In = Feature<1>;
    const auto x = two_by_three();
    const auto w = from_values(Shape<To, In, Taps>{Size<To>{2}}, {1, 2, 3, 4});
    GIVES("[[[5, 8]], [[32, 39]]]", conv<In, Sliding<T, Taps>>(split<A, Heads, In>(x), split<To, Heads, Prime<To>>(w)));
  }
  SUBCASE("max_pool1d(x, 2, stride=2, padding=1, ceil_mode=True)") {
    const auto x = line_of({1, 2, 3, 4, 5, 6, 7});
    GIVES("[1, 3, 5, 7]", max_pool<Windowed<A, 2, 2, CeilPadding<1, 1>>>(x));
  }
  SUBCASE("avg_pool1d(x, 3, stride=2, padding=1, ceil_mode=True)") {
    const auto x = line_of({6, 6, 6, 6, 6, 6});
    GIVES("[4, 6, 6, 3]", avg_pool<Windowed<A, 3, 2, CeilPadding<1, 1>>>(x, PoolCount::window));
  }
  SUBCASE("count_include_pad=False") {
    GIVES("[1, -1, -4]", avg_pool<Windowed<A, 3, 2, CeilPadding<1, 1>>>(four(), PoolCount::valid));
  }
  SUBCASE("output_padding=p") {
    // With stride=2, padding=1 and output_padding=1.
    GIVES("[2, 2, 4]", conv_transpose<Sliding<A, Taps, 2, Padding<1, 0>>>(line_of({1, 2}), line_of<Taps>({1, 2})));
  }
  SUBCASE("LSTM(num_layers=2, bidirectional=True)") {
    // The conformance tests hold its values to PyTorch's.
    using In = Feature<4>;
    using Upper = nn::Stacked<nn::Bidirectional<nn::Lstm<In, Hidden>>>::Upper;
    static_assert(std::is_same_v<Upper, nn::Bidirectional<nn::Lstm<Merged<Direction, Hidden>, Hidden>>>);
  }
  SUBCASE("reduction=\"none\"") { GIVES("[4, 4, 1, 25]", mse(four(), line_of({1, 1, 1, 1}), per_entry)); }

  // The logits are all equal, so each alignment of three frames has the chance 1 / 64, and each of two 1 / 16.
  struct Letter : Ragged<Batch> {};
  const auto logits = zeros(Shape<Batch, Time, Vocab>{Size<Batch>{2}, Lengths<Time>{3, 2}});
  const auto labels =
      from_values<Index<Vocab>>(Shape<Batch, Letter>{Size<Batch>{2}, Lengths<Letter>{2, 2}}, {2, 3, 1, 1});
  SUBCASE("ctc_loss(logits.log_softmax(2), labels, frames, counts, reduction=\"none\")") {
    GIVES("[2.55, inf]", ctc_loss(logits, labels, 0, per_entry));
  }
  SUBCASE("CTCLoss(zero_infinity=True)") {
    GIVES("0.637", mean<Batch>(ctc_loss(logits, labels, 0, zero_infinity, per_entry) /
                               cast<float>(maximum(lengths_tensor<Letter>(labels), 1))));
  }
  SUBCASE("loss.backward()") {
    const auto f = [](const auto& weights, const auto& y) { return sum<A>(weights * weights * y); };
    const auto model = four();
    const auto batch = line_of({1, 1, 1, 2});
    GIVES("[6, -2, 4, -16]", value_and_grad(f, model, batch).gradient);
  }
  SUBCASE("x.detach()") {
    const auto half_fixed = [](const auto& x) { return x * stop_gradient(x); };
    const auto same =
        custom_gradient([](const auto& y) { return y; }, [](const auto& g, const auto& /*y*/) { return g * 2; });
    GIVES("[6, -2, 4, -8]", grad([&](const auto& y) { return sum<A>(same(checkpoint(half_fixed, y))); }, four()));
  }
  SUBCASE("BatchNorm1d") {
    using Channel = Row;
    const nn::BatchNorm<Channel> norm({/*momentum=*/1, /*epsilon=*/0});
    const auto x = from_values(Shape<Row, Column>{}, {1, 2, 3, 0, 4, 8});
    GIVES("[[-1.22, 0, 1.22], [-1.22, 0, 1.22]]", norm(x, nn::Mode::training));
    GIVES("[[-1, 0, 1], [-1, 0, 1]]", norm(x, nn::Mode::inference));
  }
}

}  // namespace manual::porting
