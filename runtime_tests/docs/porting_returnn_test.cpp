// The tables for RETURNN in docs/porting.md.
#include <axial/grad.hpp>

#include "porting.hpp"

namespace manual::porting {

TEST_CASE("porting.md: RETURNN's Data") {
  const auto x = frames();
  using X = Data<Batch, Time, Hidden>;
  const auto axes = [](const char* description) {
    const auto found = get_axes_from_description<X>(description);
    return std::vector<int>(found.begin(), found.end());
  };
  SUBCASE("copy_move_axis") {
    static_assert(get_default_new_axis_for_dim_tag<X, Beam>() == 1 && get_axis_from_description<X>("t") == 1);
    CHECK(get_description(x) == "float[Batch=2, Time=3{3,2}, Hidden:6]");
  }
  SUBCASE("copy") {
    auto copy = x;
    copy += 1;
    GIVES("[3, 2]", mean<Hidden>(sum<Time>(x)));
  }
  SUBCASE("from_tensor") {
    float pointer[] = {1, 2};
    const Shape<Row> shape;
    GIVES("[1, 2]", wrap(pointer, shape));
  }
  SUBCASE("get_compare_key") {
    static_assert(std::is_same_v<shape_t<X>, Shape<Batch, Time, Hidden>>);
    CHECK(x.shape() == frames().shape());
  }
  SUBCASE("batch_shape") { HAS_SHAPE("[Batch=2, Time=3{3,2}, Hidden:6]", x.shape()); }
  SUBCASE("get_batch_axes_short_description") { CHECK(to_string(x.shape()) == "[Batch=2, Time=3{3,2}, Hidden:6]"); }
  SUBCASE("shape_dense") {
    const auto ids = ids_of<Vocab>({1, 3});
    HAS_SHAPE("[A=2, Vocab:4]", one_hot(ids));
  }
  SUBCASE("shape_sparse") { HAS_SHAPE("[Batch=2, Time=3{3,2}]", copy_template_excluding_axis<FeatureRole>(x)); }
  SUBCASE("batch_ndim") { static_assert(rank_v<X> == 3); }
  SUBCASE("get_dim") {
    using A = Time;
    CHECK(size<A>(x) == 3);
  }
  SUBCASE("feature_dim_axis") {
    using A = Hidden;
    static_assert(axis_position_v<X, A> == 2);
  }
  SUBCASE("is_batch_major") {
    using A = Batch;
    static_assert(axis_position_v<X, A> == 0 && axis_position_v<Data<Batch, Hidden, Time>, Hidden> == 1);
  }
  SUBCASE("have_batch_axis") { static_assert(has_axis_v<X, Batch> && !has_axis_v<X, A>); }
  SUBCASE("is_axis_dynamic") { static_assert(!is_static_v<A> && !is_static_v<Time> && is_static_v<Hidden>); }
  SUBCASE("get_axes") { GIVES("[18, 12]", sum<Except<Batch>>(x)); }
  SUBCASE("get_spatial_axes") {
    static_assert(std::is_same_v<rules::Reduce<shape_t<X>, Spatial, FeatureRole>, Shape<Batch>>);
    CHECK(axes("spatial") == std::vector{1});
    CHECK(axes("f") == std::vector{2});
  }
  SUBCASE("get_static_axes") {
    static_assert(std::is_same_v<rules::Reduce<shape_t<X>, AllStatic>, Shape<Batch, Time>>);
    static_assert(std::is_same_v<rules::Reduce<shape_t<X>, AllDynamic>, Shape<Hidden>>);
    CHECK(axes("static") == std::vector{2});
    CHECK(axes("dyn") == std::vector{1});
  }
  SUBCASE("get_special_axes_dict") {
    CHECK(std::vector{axes("b")[0], axes("t")[0], axes("f")[0]} == std::vector{0, 1, 2});
  }
  SUBCASE("get_axis_by_tag_name") {
    struct Surname : Dynamic {};
    CHECK(get_axis_from_description<Shape<Batch, Time, Surname>>("stag:name") == 2);
  }
  SUBCASE("mark_same_time") {
    using From = Time;
    using To = Key;
    static_assert(std::is_same_v<shape_t<decltype(rename<From, To>(x))>, Shape<Batch, Key, Hidden>>);
  }
  SUBCASE("get_dynamic_size") {
    using A = Time;
    CHECK(lengths<A>(x) == std::vector<std::int64_t>{3, 2});
    GIVES("[3, 2]", lengths_tensor<A>(x));
  }
  SUBCASE("get_sequence_mask") { GIVES("[[true, true, true], [true, true, false]]", sequence_mask<Time>(x)); }
  SUBCASE("get_placeholder_as_batch_major") {
    GIVES("[[1, 4], [2, 5], [3, 0]]", copy_as_time_major(sequences()));
    GIVES("[[1, 4], [2, 5], [3, 0]]", copy_with_batch_dim_axis<1>(sequences()));
  }
  SUBCASE("get_placeholder_time_flattened") {
    HAS_SHAPE("[Packed<Batch, Time>=5{3,2}, Hidden:6]",
              merge_as<Hidden, Heads, Depth>(split<Hidden, Heads, Depth>(copy_time_flattened(x))));
  }
}

TEST_CASE("porting.md: RETURNN's DimensionTag") {
  const auto x = sequences();
  SUBCASE("is_equal") { static_assert(std::is_same_v<Key, Prime<Time>> && !std::is_same_v<Row, Heads>); }
  SUBCASE("declare_same_as") {
    using From = Time;
    using To = Key;
    HAS_SHAPE("[Batch=2, Prime<Time>=3{3,2}]", rename<From, To>(x));
    CHECK_THROWS_AS((rename<A, Row>(four())), ShapeError);
  }
  SUBCASE("set_tag_on_size_tensor") {
    using A = Time;
    const std::vector<std::int64_t> lengths{1, 2};
    GIVES("[[1, 0, 0], [4, 5, 0]]", with_lengths<A>(x, lengths));
  }
  SUBCASE("get_existing_tag_from_collection") {
    using X = Data<A, T>;
    static_assert(has_axis_v<X, A> && !has_axis_v<X, To>);
  }
  SUBCASE("get_all_dimension_tags") {
    const auto a = four();
    const auto b = line_of<T>({1});
    HAS_SHAPE("[A=4, T=1]", get_common_data(a, b, a));
  }
}

TEST_CASE("porting.md: RETURNN's tensor functions") {
  const float epsilon = 1e-20F;
  SUBCASE("SearchBeam") {
    CHECK(size<Beam>(get_combined_beam(copy_extend_with_beam(sequences(), Size<Beam>{4}))) == 4);
  }
  SUBCASE("identity") {
    const auto x = four();
    auto copy = x;
    copy *= 0;
    GIVES("[3, -1, 2, -4]", x);
  }
  SUBCASE("get_activation_function") {
    const auto x = four();
    const nn::Linear<A, Row> layer(from_values(Shape<A, Row>{x.shape()}, {1, 0, 0, 1, 0, 0, 0, 0}));
    GIVES("[3, 0]", layer(x, nn::Activation::relu));
    GIVES("[2.98, -0.154, 1.94, -0.00441]", x * sigmoid(1.702 * x));
  }
  SUBCASE("random_uniform_abs_initializer") {
    const Shape<A> many{Size<A>{40000}};
    CHECK(item(mean<A>(random_uniform(many, 1, 2, 4))) == doctest::Approx(3).epsilon(0.01));
    CHECK(item(variance<A>(random_normal(many, 1))) == doctest::Approx(1).epsilon(0.02));
  }
  SUBCASE("openai_layer_norm") {
    const auto x = line_of({0, 0.002F});
    const auto gain = line_of({1, 2});
    const auto bias = line_of({0, 1});
    GIVES("[-0.707, 2.41]", layer_norm<A>(x, gain, bias, 1e-6));
  }
  SUBCASE("swapaxes") {
    GIVES("[[1, 4], [2, 5], [3, 6]]", transpose<T, A>(two_by_three()));
    GIVES("[[1, 4], [2, 5], [3, 6]]", copy_move_axis<T, 0>(two_by_three()));
    HAS_SHAPE("[Broadcast<T>:1, A=4]", expand_dims<T, 0>(four()));
  }
  SUBCASE("sequence_mask_time_major") {
    GIVES("[[true, true], [true, true], [true, false]]", sequence_mask<Time>(copy_as_time_major(sequences())));
  }
  SUBCASE("directed") {
    const auto x = four();
    GIVES("[-4, 2, -1, 3]", reverse<A>(x));
  }
  SUBCASE("flatten_with_seq_len_mask") {
    const auto x = copy_as_time_major(sequences());
    GIVES("[1, 2, 3, 4, 5]", copy_time_flattened(x));
  }
  SUBCASE("expand_dims_unbroadcast") {
    const auto x = line_of({7, 8});
    const auto y = two_by_three();
    GIVES("[[7, 7, 7], [8, 8, 8], [1, 2, 3], [4, 5, 6]]",
          concat<A>(copy_compatible_to(x, get_common_data(x, y), unbroadcast), y));
  }
  SUBCASE("expand_multiple_dims") {
    HAS_SHAPE("[Broadcast<T>:1, Broadcast<To>:1, A=4]", expand_dims<T, 0>(expand_dims<To, 0>(four())));
    GIVES("[7, 7, 7, 7]", full(four().shape(), 7));
  }
  SUBCASE("tile_transposed") {
    constexpr int n = 3;
    const auto x = line_of({1, 2});
    GIVES("[1, 1, 1, 2, 2, 2]", resize_by<A, n>(x, Nearest{}));
    GIVES("[[[1, 2, 3], [1, 2, 3]], [[4, 5, 0], [4, 5, 0]]]", copy_extend_with_beam(sequences(), Size<Beam>{2}));
  }
  SUBCASE("sparse_labels") {
    const Labels<Vocab, Batch, Time> ids = from_values<Index<Vocab>>(sequences().shape(), {2, 2, 0, 3, 1, 99});
    GIVES("[[2, 0], [3, 1]]", batched_uniq(ids));
    CHECK(lengths<Time>(remove_labels(ids, {2})) == std::vector<std::int64_t>{1, 2});
  }
  SUBCASE("matrix_triangular") {
    GIVES("[[true, false, false], [true, true, false]]", lower_triangle_mask<A, T>(two_by_three()));
    GIVES("[[true, true, true], [false, true, true]]", upper_triangle_mask<A, T>(two_by_three()));
  }
  SUBCASE("single_strided_slice") {
    GIVES("[-1, -4]", slice<A>(four(), 1, 4, 2));
    GIVES("[-4, 3, -1, 2, -4, 3]", pad<A>(four(), 1, 1, PadMode::circular));
    GIVES("[0, 3, -1, 2, -4]", pad<A>(four(), 1, 0));
  }
  SUBCASE("spatial_smoothing_energy") {
    // A single 1 among 9 gives 1 there, and -1/8 at each of the others.
    const auto image = split<To, A, T>(line_of<To>({1, 0, 0, 0, 0, 0, 0, 0, 0}), Size<A>{3});
    const auto filter = from_values(Shape<Column, Depth>{}, {-1, -1, -1, -1, 8, -1, -1, -1, -1}) / 8;
    const auto y = conv<Sliding<A, Column>, Sliding<T, Depth>>(
        pad<A>(pad<T>(image, 1, 1, PadMode::circular), 1, 1, PadMode::circular), filter);
    CHECK(item(sum<AllAxes>(y * y)) == 1.125);
  }
  SUBCASE("where_bc") {
    const float big = 100;
    const auto x = line_of({missing, infinity, -infinity, 500});
    GIVES("[0, 100, -100, 500]", where(isnan(x), 0, where(isfinite(x), x, clip(x, -big, big))));
  }
  SUBCASE("nd_indices") { GIVES("[3, 4]", gather(two_by_three(), ids_of<T, A>({2, 0}))); }
  SUBCASE("optional_add") {
    GIVES("[12, 0, 6, 12]", four() + four() * four());
    GIVES("[false, false, true, false]", four() > 0 && four() < 3);
  }
  SUBCASE("safe_log") {
    const auto x = line_of({0, 100});
    const float high = 46.0517F;
    const float low = -high;
    GIVES("[-46.1, 4.61]", safe_log(x, epsilon));
    GIVES("[1, 1e+20]", exp(clip_by_value_with_identity_grad(x, low, high)));
  }
  SUBCASE("l1_normalized") {
    const auto x = four();
    const auto m = maximum(abs(x), epsilon);
    GIVES("[0.3, 0.1, 0.2, 0.4]", m / sum<A>(m));
  }
  SUBCASE("lin_exp") {
    const auto x = four();
    GIVES("[4, 0.368, 3, 0.0183]", where(x >= 0, x + 1, exp(x)));
  }
  SUBCASE("lin_exp_normed") {
    const auto x = four();
    const auto m = maximum(where(x >= 0, x + 1, exp(x)), epsilon);
    GIVES("[0.542, 0.0498, 0.406, 0.00248]", m / sum<A>(m));
  }
  SUBCASE("softmax_cross_entropy_over_size") {
    using A = Time;
    const auto logits = sequences();
    const auto targets = from_values(logits.shape(), {0, 0, 1, 0.5, 0.5, 9});
    GIVES("[0.408, 0.813]", soft_cross_entropy<A>(logits, targets, per_entry));
  }
  SUBCASE("gaussian_kernel_2d") {
    const auto image = from_values(Shape<A, T>{Size<A>{3}, Size<T>{3}}, {0, 0, 0, 0, 1, 0, 0, 0, 0});
    GIVES("[[0.102, 0.115, 0.102], [0.115, 0.131, 0.115], [0.102, 0.115, 0.102]]", gaussian_blur_2d<A, T>(image, 2, 1));
  }
  SUBCASE("create_random_warp_flow_2d") {
    const auto noise = random_normal(two_by_three().shape(), 1);
    HAS_SHAPE("[A=20, T=30]",
              resize(gaussian_blur_2d<A, T>(noise, 2), Bilinear{Grid::asymmetric}, Size<A>{20}, Size<T>{30}));
  }
  SUBCASE("compute_sampled_logits") {
    GIVES("[-2, -2, -2]", dot<T>(line_of<T>({1, 0, -1}), gather(two_by_three(), ids_of<A, To>({1, 1, 0}))));
  }
  SUBCASE("to_int32_64") {
    using T = std::int32_t;
    GIVES("[1, -2]", cast<T>(line_of({1.5, -2.5})));
    Data<A> one = line_of({1});
    CHECK(to_vector(wrap(reinterpret_cast<std::uint8_t*>(one.data()), four().shape())) ==
          std::vector<std::uint8_t>{0, 0, 0x80, 0x3F});
  }
  SUBCASE("broadcast_gradient_args") { GIVES("[5, 7, 9]", sum_to(two_by_three(), Shape<T>{Size<T>{3}})); }
  SUBCASE("tensor_array_stack") { GIVES("[[1], [2]]", stack<T>(std::vector{line_of({1}), line_of({2})})); }
  SUBCASE("add_check_numerics_ops") {
    const auto x = line_of({1, missing});
    CHECK_THROWS_AS(check_numerics(x), Error);
    std::ostringstream printed;
    printed << x.shape();
    CHECK(printed.str() == "[A=2]");
  }
  SUBCASE("cond") {
    auto x = four();
    if (item(sum<A>(x)) == 0) x = -x;
    GIVES("[-3, 1, -2, 4]", x);
  }
  const auto slopes = [](auto f) { return grad([&](const auto& y) { return sum<A>(f(y)); }, four()); };
  SUBCASE("flip_gradient") {
    const double scale = 2;
    GIVES("[-2, -2, -2, -2]", slopes([&](const auto& x) { return flip_gradient(x, scale); }));
    GIVES("[2, 2, 2, 2]", slopes([&](const auto& x) { return scale_gradient(x, scale); }));
  }
  SUBCASE("clip_by_value_with_identity_grad") {
    const float low = 0;
    const float high = infinity;
    const auto at_least_0 = [&](const auto& y) { return clip_by_value_with_identity_grad(y, low, high); };
    GIVES("[3, 0, 2, 0]", at_least_0(four()));
    GIVES("[1, 1, 1, 1]", slopes(at_least_0));
  }
  SUBCASE("CustomGradient") {
    const auto forward = [](const auto& y) { return y; };
    const auto backward = [threshold = 5.0F](const auto& g, const auto& /*y*/) {
      return where(max<A>(g * g) < threshold, g, 0);
    };
    const auto filtered = custom_gradient(forward, backward);
    GIVES("[2, 2, 2, 2]", slopes([&](const auto& y) { return filtered(y) * 2 + filtered(y) * 3; }));
  }
  SUBCASE("add_scaled_noise_to_gradients") {
    auto gradient = zeros(Shape<A>{Size<A>{40000}});
    const float scale = 2;
    const int seed = 1;
    gradient += scale * random_normal(gradient, seed);
    CHECK(item(variance<A>(gradient)) == doctest::Approx(4).epsilon(0.02));
  }
  SUBCASE("string_words_calc_wer") {
    GIVES("0.5", normalized_edit_distance<A, T>(ids_of<Vocab, A>({1, 2, 0}), ids_of<Vocab, T>({1, 3, 0, 2})));
  }
}

}  // namespace manual::porting
