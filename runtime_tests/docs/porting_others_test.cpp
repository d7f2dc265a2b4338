// The tables for TensorFlow, CNTK and DyNet in docs/porting.md.
#include <axial/grad.hpp>

#include "porting.hpp"

namespace manual::porting {

TEST_CASE("porting.md: TensorFlow's array operations") {
  const auto x = four();
  SUBCASE("cast") {
    using T = std::int32_t;
    static_assert(std::is_same_v<element_t<decltype(cast<T>(x))>, T>);
    GIVES("[1, 0, 1, -2]", cast<T>(x / 2));
  }
  SUBCASE("shape") {
    using X = Data<A>;
    CHECK(to_string(x.shape()) == "[A=4]");
    CHECK((size<A>(x) == 4 && rank_v<X> == 1));
  }
  SUBCASE("zeros") {
    GIVES("[2, 2, 2, 2]", zeros(x.shape()) + ones(x.shape()) + zeros_like(x) + ones_like(x));
    GIVES("[8, 9, 10, 11]", full(x.shape(), 7) + from_values(x.shape(), {1, 2, 3, 4}));
  }
  SUBCASE("reshape") {
    GIVES("[[3, -1], [2, -4]]", split<A, Row, Heads>(x));
    GIVES("[1, 2, 3, 4, 5, 6]", merge<A, T>(two_by_three()));
  }
  SUBCASE("squeeze") {
    GIVES("[3, -1, 2, -4]", squeeze(expand_dims<T, 0>(x)));
    GIVES("[[1, 4], [2, 5], [3, 6]]", transpose<T, A>(two_by_three()));
    GIVES("[1, 2, 1, 2, 7, 0]", pad<A>(concat<A>(tile<A>(line_of({1, 2}), 2), line_of({7})), 0, 1));
    GIVES("[[-4, 0], [0, 3]]", diag(gather(x, ids_of({3, 0}))));
  }
  SUBCASE("slice") {
    GIVES("[-1, 2]", slice<A>(x, 1, 3));
    GIVES("2", select(x, Index<A>{2}));
  }
  SUBCASE("split") { GIVES("[2, -4]", split_into<A>(x, 2).at(1)); }
  SUBCASE("pack") {
    const std::vector<Data<A>> list{line_of({1}), line_of({2})};
    GIVES("[2]", unstack<T>(stack<T>(list)).at(1));
  }
  SUBCASE("reverse") {
    GIVES("[-4, 2, -1, 3]", reverse<A>(x));
    GIVES("[[3, 2, 1], [5, 4, 0]]", reverse<Time>(sequences()));
  }
  SUBCASE("where") {
    GIVES("[0, 1, 2, 3]", std::get<0>(nonzero<To>(x)));
    GIVES("[0, 2]", std::get<0>(nonzero<To>(relu(x))));
  }
  SUBCASE("unique") {
    GIVES("[0, 1, 0, 2]", unique<A>(line_of({4, 1, 4, 2})).inverse);
    GIVES("[-1, -4]", list_diff<A>(x, line_of({2, 3})).values);
    GIVES("[2, 0, 1]", invert_permutation<A>(ids_of<T>({1, 2, 0})));
    GIVES("[-1, -4]", dynamic_partition<A>(x, cast<int>(line_of({0, 1, 0, 1})), 2).at(1));
    GIVES("[8, 9, 7]",
          dynamic_stitch(std::vector{ids_of<T>({2, 0}), ids_of<T>({1})}, std::vector{line_of({7, 8}), line_of({9})}));
    GIVES("[3, -1, 2, -4]", check_numerics(x));
  }
  SUBCASE("sparse_mask") {
    using B = T;
    const auto& values = x;
    const auto ids = ids_of<To>({12, 26, 37, 45});
    const auto masked = ids_of<To, B>({12, 45});
    GIVES("[-1, 2]", gather(values, list_diff<A, B>(ids, masked).indices));
  }
  SUBCASE("edit_distance") {
    GIVES("2", edit_distance<A, T>(ids_of<Vocab, A>({1, 2, 0}), ids_of<Vocab, T>({1, 3, 0, 2})));
    GIVES("0.5", normalized_edit_distance<A, T>(ids_of<Vocab, A>({1, 2, 0}), ids_of<Vocab, T>({1, 3, 0, 2})));
  }
  SUBCASE("quantize") {
    const double low = -4;
    const double high = 6.2;
    const double scale = (high - low) / 255;
    const auto zero_point = static_cast<int>(std::round(-low / scale));
    GIVES("[175, 75, 150, 0]", cast<int>(quantize(x, scale, zero_point)));
    GIVES("[3, -1, 2, -4]", dequantize(quantize(x, scale, zero_point), scale, zero_point));
  }
  SUBCASE("BroadcastGradientArgs") {
    const Shape<A> shape{Size<A>{2}};
    GIVES("[5, -5]", sum_to(x, shape));
  }
  SUBCASE("gather") {
    const Shape<T> shape{Size<T>{3}};
    const auto ids = ids_of<T>({2, 0, 2, 0});
    const auto& gradient = x;
    GIVES("[-5, 0, 5]", scatter_add(shape, ids, gradient));
  }
  SUBCASE("stop_gradient") {
    const auto f = [](const auto& y) { return sum<A>(y * stop_gradient(y)); };
    GIVES("[3, -1, 2, -4]", grad(f, x));
  }
  SUBCASE("resize_nearest_neighbor") {
    GIVES("[3, -1, 2]", resize(x, Nearest{Grid::asymmetric, Rounding::down}, Size<A>{3}));
    GIVES("[3, 1, -1, 0.5, 2, -1, -4, -4]", resize(x, Bilinear{Grid::asymmetric}, Size<A>{8}));
  }
}

TEST_CASE("porting.md: CNTK's axes and shape helpers") {
  const auto x = frames();
  using X = Data<Batch, Time, Hidden>;
  SUBCASE("GetDerivedDynamicAxes") {
    constexpr int m = 2;
    constexpr int a = 3;
    static_assert(std::is_same_v<rules::AffineOf<Affine<A, m, 0>, 1, a>, Affine<A, m, a>>);
  }
  SUBCASE("AllAxes") {
    static_assert(std::is_same_v<rules::Reduce<shape_t<X>, AllAxes>, Shape<>>);
    static_assert(std::is_same_v<rules::Reduce<shape_t<X>, AllStatic, TimeRole>, Shape<Batch>>);
    static_assert(std::is_same_v<rules::Reduce<shape_t<X>, BatchRole>, Shape<Time, Hidden>>);
  }
  SUBCASE("AsAxis") {
    using A = Time;
    static_assert(axis_position_v<X, A> == 1);
  }
  SUBCASE("AsNDShape") { CHECK(to_string(x.shape()) == "[Batch=2, Time=3{3,2}, Hidden:6]"); }
  SUBCASE("FreeDimension") {
    static_assert(std::is_base_of_v<Dynamic, A>);
    HAS_SHAPE("[T=1, To=4]", split<A, T, To>(four(), Size<T>{1}));
  }
  SUBCASE("GetConvolutionOutputMapCountAndKernelShape") {
    using Weight = Shape<Out, Hidden, Taps>;
    using Window = Sliding<Time, Taps, 2>;
    static_assert(std::is_same_v<rules::Conv<shape_t<X>, Weight, Hidden, Window>, Shape<Batch, Window::Out, Out>>);
    static_assert(std::is_same_v<rules::ConvTranspose<shape_t<X>, Weight, Hidden, Window>,
                                 Shape<Batch, Affine<Time, 2, 0>, Out>>);
  }
  SUBCASE("GetSqueezableAxes") {
    const Shape<Row, Feature<1>> shape;
    static_assert(std::is_same_v<rules::Squeeze<Shape<Row, Feature<1>>>, Shape<Row>>);
    HAS_SHAPE("[Row:2]", copy_squeeze_axes(shape));
  }
  SUBCASE("CreateMask") {
    GIVES("[[true, true, true], [true, true, false]]", sequence_mask<Time>(x));
    CHECK((size<Time>(x) == 3 && size<Batch>(x) == 2));
    static_assert(has_axis_v<decltype(copy_time_flattened(x)), Packed<Batch, Time>>);
  }
  SUBCASE("ReductionIdentityValue") {
    GIVES("0", sum<A>(line_of({})));
    GIVES("1", prod<A>(line_of({})));
    GIVES("-inf", max<A>(line_of({})));
  }
  SUBCASE("AsPoolingType") {
    GIVES("[3, 2]", max_pool<Windowed<A, 2, 2>>(four()));
    GIVES("[1, -1]", avg_pool<Windowed<A, 2, 2>>(four()));
  }
  SUBCASE("AsDataType<half>") {
    using T = Half;
    static_assert(sizeof(T) == 2);
    CHECK(to_vector(cast<T>(line_of({2049})))[0] == 2048);
  }
}

TEST_CASE("porting.md: DyNet's expressions") {
  const auto y = line_of({1, 1, 4, 2});
  SUBCASE("scalarInput") {
    GIVES("[1, 2]", from_values(Shape<Row>{}, {1, 2}));
    HAS_SHAPE("[Row:2]", placeholder("x", Shape<Row>{}));
    HAS_SHAPE("[Row:2]", parameter("w", Shape<Row>{}));
  }
  SUBCASE("lookup") {
    GIVES("[2, 1]", gather(y, ids_of({3, 0})));
    GIVES("4", select(y, Index<A>{2}));
    GIVES("[1, 4]", slice<A>(y, 1, 3));
  }
  SUBCASE("+") {
    const auto x = four();
    GIVES("[1, 1, 11.5, -4]", x * y + y - x / y);
    GIVES("[4, 0, 6, -2]", sum<T>(stack<T>(x, y)));
    GIVES("[2, 0, 3, -1]", mean<T>(stack<T>(x, y)));
  }
  SUBCASE("*") {
    const auto x = four();
    GIVES("2", dot<A>(x, y));
    const auto a = two_by_three();
    const auto b = a - 3;
    GIVES("28", dot<A, T>(a, b));
  }
  SUBCASE("affine_transform") {
    const auto w = two_by_three();
    const auto x = line_of({1, -1});
    const auto b = line_of<T>({10, 20, 30});
    GIVES("[4, 14, 24]", b + dot<A>(w, x) + dot<A>(w, x));
    GIVES("[7, 17, 27]", nn::Linear<A, T>(w, b)(x));
  }
  SUBCASE("tanh") {
    GIVES("[0.762, 0.762, 0.999, 0.964]", tanh(y));
    GIVES("[2.72, 2.72, 54.6, 7.39]", exp(y));
    GIVES("[1, 1, 2, 1.41]", sqrt(y));
    GIVES("[0.843, 0.843, 1, 0.995]", erf(y));
    GIVES("[0, 0, 1.39, 0.693]", log(y));
    GIVES("[0, 0, 1.79, 0]", lgamma(y));
    GIVES("[1, 1, 64, 8]", pow(y, 3));
    GIVES("[-3.21, -3.21, -0.211, -2.21]", log_softmax<A>(y));
    GIVES("[[1, 4], [2, 5], [3, 6]]", transpose<T, A>(two_by_three()));
    GIVES("[1, 1, 4, 2]", dropout(y, 0, 1));
    const auto x = four();
    const auto allowed = x > 0;
    GIVES("[0.731, 0, 0.269, 0]", softmax<A>(where(allowed, x, -infinity)));
  }
  SUBCASE("logistic") {
    GIVES("[0.731, 0.731, 0.982, 0.881]", sigmoid(y));
    GIVES("[3, 0, 2, 0]", relu(four()));
    GIVES("[1, -1, 2, -4]", minimum(four(), y));
    GIVES("[3, 1, 4, 2]", maximum(four(), y));
  }
  SUBCASE("square") {
    const auto x = four();
    GIVES("[9, 1, 4, 16]", x * x);
    GIVES("[27, -1, 8, -64]", x * x * x);
    GIVES("[0.75, -0.5, 0.667, -0.8]", x / (1 + abs(x)));
  }
  SUBCASE("sum_cols") {
    GIVES("[6, 15]", sum<T>(two_by_three()));
    GIVES("[5, 7, 3]", sum<Batch>(sequences()));
    GIVES("4", max<A>(y));
    GIVES("1", min<A>(y));
  }
  SUBCASE("reshape") {
    GIVES("[1, 1, 4, 2]", merge<Row, Heads>(split<A, Row, Heads>(y)));
    GIVES("[[1, 2], [3, 4]]", stack<T>(concat<A>(line_of({1}), line_of({2})), line_of({3, 4})));
  }
  SUBCASE("fold_rows") {
    using Kept = To;
    using Folded = Row;
    const auto x = four();
    GIVES("[2, -2]", sum<Folded>(split<A, Kept, Folded>(x)));
  }
  SUBCASE("kmax_pooling") {
    using K = To;
    const int k = 2;
    const auto x = from_values(two_by_three().shape(), {2, 1, 3, 6, 5, 4});
    GIVES("[[2, 3], [6, 5]]", gather(x, bottom_k<K>(top_k<T, K>(x, k).indices, k).values));
  }
  SUBCASE("kmh_ngram") {
    const auto x = two_by_three();
    GIVES("[[3, 5], [9, 11]]", sum<Taps>(windowed_nd<Sliding<T, Taps>>(x)));
    GIVES("[[5, 8], [32, 39]]", conv<Sliding<T, Taps>>(x, from_values(Shape<A, Taps>{x.shape()}, {1, 2, 3, 4})));
  }
  SUBCASE("squared_distance") {
    const auto x = four();
    GIVES("48", sum<A>((x - y) * (x - y)));
    GIVES("12", sum<A>(abs(x - y)));
  }
  SUBCASE("huber_distance") {
    // DyNet takes the square of a distance `d` below `c`, and else `c * (2 * d - c)`.
    const auto x = four();
    const double c = 3;
    GIVES("39", 2 * sum<A>(huber_loss(x, y, c, per_entry)));
    GIVES("0.916", sum<A>(binary_log_loss(line_of({0.5, 0.2F}), line_of({1, 0}), per_entry)));
  }
  SUBCASE("pickneglogsoftmax") {
    const auto label = full<Index<A>>(Shape<>{}, 3);
    GIVES("2.21", cross_entropy(y, label));
    GIVES("3", hinge_loss(y, label));
  }
  SUBCASE("pairwise_rank_loss") {
    const auto x = four();
    const float m = 1;
    GIVES("[0, 3, 3, 7]", relu(m - x + y));
    GIVES("[17.1, 1.37, 2.57, 8.71]", exp(x) - y * x + lgamma(y + 1));
  }
  SUBCASE("noise") {
    const auto x = full(Shape<A>{Size<A>{40000}}, 5);
    const float deviation = 2;
    const int seed = 1;
    CHECK(item(variance<A>(x + deviation * random_normal(x, seed))) == doctest::Approx(4).epsilon(0.02));
    const auto dropped = dropout<A>(x, 0.5, seed);
    CHECK(item(min<A>(dropped)) == item(max<A>(dropped)));
  }
  SUBCASE("nobackprop") {
    auto weights = four();
    optim::SgdOptions options;
    options.rate = 1;
    optim::Sgd<Data<A>> trainer(weights, options);
    trainer.step(weights, grad([](const auto& w) { return sum<A>(flip_gradient(w) * stop_gradient(w)); }, weights));
    GIVES("[6, -2, 4, -8]", weights);
    // Adam's first step has the size of the rate.
    optim::AdamWOptions plain;
    plain.rate = 1;
    plain.weight_decay = 0;
    optim::AdamW<Data<A>>(weights, plain).step(weights, four());
    GIVES("[5, -1, 3, -7]", weights);
  }
  SUBCASE("SimpleRNNBuilder") {
    // The conformance tests hold their values to PyTorch's.
    static_assert(static_size_v<nn::Rnn<Out, Hidden>::Gates> == 6 && static_size_v<nn::Gru<Out, Hidden>::Gates> == 18);
    static_assert(std::is_same_v<nn::Stacked<nn::Bidirectional<nn::Lstm<Out, Hidden>>>::Upper,
                                 nn::Bidirectional<nn::Lstm<Merged<Direction, Hidden>, Hidden>>>);
  }
  SUBCASE("renew_cg") {
    Graph graph;
    named("doubled", placeholder("x", Shape<Row>{}) * 2);
    CHECK(graph.dot().find("doubled") != std::string::npos);
  }
}

}  // namespace manual::porting
