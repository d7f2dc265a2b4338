// The examples of docs/sequences.md.
#include <axial/grad.hpp>

#include "manual.hpp"

namespace manual::sequences {

TEST_CASE_FIXTURE(Start, "the examples of sequences.md give what their comments show") {
  SUBCASE("windows slide within each sequence") {
    struct Taps : Static<2> {};
    using Pairs = Sliding<Time, Taps>;
    using Steps = Pairs::Out;
    Data<Batch, Steps, Taps> pairs = windowed_nd<Pairs>(seq);  // [[[1, 2], [2, 3]], [[4, 5], [0, 0]]]
    Data<Batch, Steps> peaks = max_pool<Steps>(seq);           // [[2, 3], [5, 0]]

    Data<Feature<8>, Hidden, Taps> weight = ones(Shape<Feature<8>, Hidden, Taps>{});
    Data<Batch, Steps, Feature<8>> y = conv<Hidden, Pairs>(x, weight);
    std::vector<std::int64_t> frames = lengths<Steps>(y);  // {2, 1}

    CHECK(value_text(pairs) == "[[[1, 2], [2, 3]], [[4, 5], [0, 0]]]");
    CHECK(value_text(peaks) == "[[2, 3], [5, 0]]");
    CHECK(frames == std::vector<std::int64_t>{2, 1});
  }

  SUBCASE("windows that keep the size") {
    struct Taps : Static<3> {};
    Data<Taps> box = ones(Shape<Taps>{});
    Data<Batch, Time> around = conv<SlidingSame<Time, Taps>>(seq, box);            // [[3, 6, 5], [9, 9, 0]]
    Data<Batch, Time> residual = seq + conv<SlidingCausal<Time, Taps>>(seq, box);  // [[2, 5, 9], [8, 14, 0]]

    CHECK(value_text(around) == "[[3, 6, 5], [9, 9, 0]]");
    CHECK(value_text(residual) == "[[2, 5, 9], [8, 14, 0]]");
  }

  SUBCASE("a prepared convolution") {
    struct Taps : Static<3> {};
    nn::PreparedConv<Hidden, Feature<8>, SlidingSame<Time, Taps>> layer(ones(Shape<Feature<8>, Hidden, Taps>{}));
    Data<Batch, Time, Feature<8>> y = layer(x, nn::Activation::relu);  // [Batch=2, Time=3{3,2}, Feature<8>:8]

    CHECK(shape_text(y) == "[Batch=2, Time=3{3,2}, Feature<8>:8]");
  }

  SUBCASE("a recurrent layer gives outputs and a state") {
    using In = Feature<4>;
    using Layer = nn::Rnn<In, Hidden>;
    Layer layer(nn::Linear<In, Layer::Gates>(ones(Shape<Layer::Gates, In>{})),
                nn::Linear<Hidden, Layer::Gates>(ones(Shape<Layer::Gates, Hidden>{})));

    Data<Batch, Time, In> frames = ones(Shape<Batch, Time, In>{batch});
    auto result = layer(frames);
    Data<Batch, Time, Hidden> outputs = result.outputs;  // [Batch=2, Time=3{3,2}, Hidden:6]
    Data<Batch, Hidden> state = result.state;            // [Batch=2, Hidden:6]

    CHECK(shape_text(outputs) == "[Batch=2, Time=3{3,2}, Hidden:6]");
    CHECK(shape_text(state) == "[Batch=2, Hidden:6]");
  }

  SUBCASE("dropout and positions keep the lengths") {
    Data<Batch, Time, Hidden> thinned = dropout(x, 0.1, /*seed=*/1);  // [Batch=2, Time=3{3,2}, Hidden:6]
    Data<Batch, Time, Hidden> turned = rope<Time, Hidden>(x);         // [Batch=2, Time=3{3,2}, Hidden:6]

    Data<Batch, Time, Feature<4>> waves = get_positional_encoding<Feature<4>>(iota<Time>(batch));
    Data<Feature<4>> at_zero = select(select(waves, Index<Batch>{0}), Index<Time>{0});  // [0, 0, 1, 1]

    CHECK(shape_text(thinned) == "[Batch=2, Time=3{3,2}, Hidden:6]");
    CHECK(shape_text(turned) == "[Batch=2, Time=3{3,2}, Hidden:6]");
    CHECK(value_text(at_zero) == "[0, 0, 1, 1]");
  }

  SUBCASE("a BatchNorm keeps running statistics") {
    nn::BatchNorm<Hidden> norm;
    Data<Batch, Time, Hidden> trained = norm(x, nn::Mode::training);
    Data<Hidden> mean = norm.running_mean();  // [0.1, 0.1, 0.1, 0.1, 0.1, 0.1]
    Data<Batch, Time, Hidden> served = norm(x, nn::Mode::inference);

    CHECK(value_text(mean) == "[0.1, 0.1, 0.1, 0.1, 0.1, 0.1]");
    CHECK(value_text(max<AllAxes>(trained)) == "0");
    CHECK(value_text(max<AllAxes>(served)) == "0.949");
  }

  SUBCASE("a loss averages the valid entries") {
    Data<> error = mse(seq, ones(batch));  // (0 + 1 + 4 + 9 + 16) / 5 = 6

    Data<Batch, Time, Vocab> logits = zeros(Shape<Batch, Time, Vocab>{batch});
    Labels<Vocab, Batch, Time> labels = from_values<Index<Vocab>>(batch, {2, 0, 2, 3, 2, 99});
    Data<Batch, Time> each = cross_entropy(logits, labels, per_entry);  // [[1.39, 1.39, 1.39], [1.39, 1.39, 0]]

    CHECK(value_text(each) == "[[1.39, 1.39, 1.39], [1.39, 1.39, 0]]");
    CHECK(item(error) == 6);

    struct Letter : Ragged<Batch> {};
    Labels<Vocab, Batch, Letter> words =
        from_values<Index<Vocab>>(Shape<Batch, Letter>{Size<Batch>{2}, Lengths<Letter>{1, 2}}, {2, 99, 1, 1});
    Data<Batch> losses = ctc_loss(logits, words, per_entry);  // [2.37, inf]
    Data<> finite = ctc_loss(logits, words, zero_infinity);   // (2.37 + 0) / 2

    CHECK(value_text(losses) == "[2.37, inf]");
    CHECK(value_text(finite) == "1.18");
  }

  SUBCASE("label sequences get new lengths") {
    Labels<Vocab, Batch, Time> labels = from_values<Index<Vocab>>(batch, {2, 2, 0, 3, 1, 99});
    Labels<Vocab, Batch, Time> merged = batched_uniq(labels);      // [Batch=2, Time=2]: [[2, 0], [3, 1]]
    Labels<Vocab, Batch, Time> kept = remove_labels(labels, {2});  // [Batch=2, Time=2{1,2}]: [[0, 0], [3, 1]]

    CHECK(shape_text(merged) == "[Batch=2, Time=2]");
    CHECK(value_text(merged) == "[[2, 0], [3, 1]]");
    CHECK(shape_text(kept) == "[Batch=2, Time=2{1,2}]");
    CHECK(value_text(kept) == "[[0, 0], [3, 1]]");
  }

  SUBCASE("an image is sampled between its pixels") {
    struct Point : Static<2> {};
    Data<Point> down = from_values(Shape<Point>{}, {0, 0.5});
    Data<Point> across = from_values(Shape<Point>{}, {0.5, 2});
    Data<Point> samples = interpolate_bilinear<Row, Column>(matrix, down, across);  // [1.5, 4.5]

    CHECK(value_text(samples) == "[1.5, 4.5]");
  }

  SUBCASE("a search step takes the best pairs, and a state follows them") {
    Shape<Beam, Vocab> two{Size<Beam>{2}};
    Data<Beam, Vocab> scores = from_values(two, {-5, -6, -4, -9, -2, -7, -1, -9});
    auto best = beam_search<Vocab>(scores, 3);
    Labels<Beam, Beam> sources = best.src_beams;  // [1, 1, 0]
    Labels<Vocab, Beam> labels = best.labels;     // [2, 0, 2]
    Data<Beam> totals = best.scores;              // [-1, -2, -4]

    Data<Beam> state = from_values(Shape<Beam>{two}, {10, 20});
    Data<Beam> next = select_src_beams(state, sources);  // [20, 20, 10]

    Shape<Beam, Vocab> three{Size<Beam>{3}};
    Data<Beam, Vocab> more = from_values(three, {-9, -9, -9, -9, -9, 0, -9, -9, 0, -9, -9, -9});
    auto later = beam_search<Vocab>(more + totals, 2);
    Labels<Vocab, Beam> before = gather(labels, later.src_beams);  // [0, 2]
    Labels<Beam, Beam> roots = gather(sources, later.src_beams);   // [1, 0]

    CHECK(value_text(before) == "[0, 2]");
    CHECK(value_text(roots) == "[1, 0]");
    CHECK(value_text(sources) == "[1, 1, 0]");
    CHECK(value_text(labels) == "[2, 0, 2]");
    CHECK(value_text(totals) == "[-1, -2, -4]");
    CHECK(value_text(next) == "[20, 20, 10]");
  }

  SUBCASE("a cache grows at each sequence's own end") {
    nn::KvCache<float, Host, Batch, Time, Hidden> cache({Size<Batch>{2}, Size<Time>{8}});
    cache.append(x, x);  // the prompts: 3 and 2 positions

    Data<Batch, Hidden> token = last<Time>(x);
    cache.append(token, token);
    Data<Batch, Hidden> y = cache.attend<Hidden>(token);  // [Batch=2, Hidden:6]
    Shape<Batch, Time, Hidden> held = cache.shape();      // [Batch=2, Time=4{4,3}, Hidden:6]

    Data<Time> recency = from_values(Shape<Time>{Size<Time>{4}}, {-3, -2, -1, 0});
    Data<Batch, Hidden> z = cache.attend<Hidden>(token, bias(recency));  // [Batch=2, Hidden:6]

    nn::KvCache<float, Host, Batch, Time, Hidden> prompts({Size<Batch>{2}, Size<Time>{3}});
    prompts.append(x, x);
    cache.add_rows(prompts);
    cache.drop_rows({0, 3});
    std::vector<std::int64_t> left = lengths<Time>(cache.shape());  // {3, 3}

    CHECK(left == Ints{3, 3});
    CHECK(shape_text(y) == "[Batch=2, Hidden:6]");
    CHECK(shape_text(z) == "[Batch=2, Hidden:6]");
    CHECK(shape_text(held) == "[Batch=2, Time=4{4,3}, Hidden:6]");
  }
}

}  // namespace manual::sequences
