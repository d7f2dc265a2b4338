#include <axial/grad.hpp>
#include <axial/graph.hpp>
#include <cmath>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("ctc_loss");

namespace ctc_loss_test {

using Logits = Tensor<double, Host, Batch, Time, Vocab>;
using Words = Labels<Vocab, Batch, Target>;
using reference::Values;

Logits logits_of(const Ints& lengths, std::int64_t classes) {
  return sample<double>(Shape<Batch, Time, Vocab>{batch_of(lengths), Size<Vocab>{classes}}, 7) * 2;
}

/// The padding holds ids that are out of range.
Words words_of(const std::vector<Ints>& words) {
  Ints lengths;
  for (const Ints& word : words) lengths.push_back(static_cast<std::int64_t>(word.size()));
  Words labels = full<Index<Vocab>>(Shape<Batch, Target>{Size<Batch>{words.size()}, Lengths<Target>{lengths}}, -9);
  for (const auto b : indices<Batch>(labels)) {
    for (const auto i : indices<Target>(labels, b)) labels(b, i) = Index<Vocab>{words[b.value][i.value]};
  }
  return labels;
}

struct Found {
  Values losses;
  /// That of the sum of the finite losses, in the order of the logits.
  Values gradient;
};

/// By the definition: goes through every path, and keeps those that spell the word.
Found by_paths(const Logits& logits, const std::vector<Ints>& words, std::int64_t blank) {
  const std::int64_t classes = size<Vocab>(logits);
  Values chances = to_vector(logits);
  Found found{{}, Values(chances.size())};
  for (double* frame = chances.data(); frame != chances.data() + chances.size(); frame += classes) {
    double total = 0;
    for (std::int64_t c = 0; c < classes; ++c) total += frame[c] = std::exp(frame[c]);
    for (std::int64_t c = 0; c < classes; ++c) frame[c] /= total;
  }
  for (std::size_t b = 0; b < words.size(); ++b) {
    const std::int64_t frames = lengths<Time>(logits)[b];
    const std::int64_t first = static_cast<std::int64_t>(b) * size<Time>(logits) * classes;
    Values through(frames * classes);
    double total = 0;
    for (std::int64_t code = 0; code < std::llround(std::pow(classes, frames)); ++code) {
      Ints path;
      Ints word;
      double chance = 1;
      for (std::int64_t t = 0, rest = code; t < frames; ++t, rest /= classes) {
        if (rest % classes != blank && (t == 0 || path.back() != rest % classes)) word.push_back(rest % classes);
        path.push_back(rest % classes);
        chance *= chances[first + t * classes + path.back()];
      }
      if (word != words[b]) continue;
      total += chance;
      for (std::int64_t t = 0; t < frames; ++t) through[t * classes + path[t]] += chance;
    }
    found.losses.push_back(-std::log(total));
    for (std::int64_t i = 0; total > 0 && i < frames * classes; ++i)
      found.gradient[first + i] = chances[first + i] - through[i] / total;
  }
  return found;
}

template <class X>
Values values_of(const X& x) {
  return to_vector(cast<double>(x));
}

template <class X>
Found by_axial(const X& logits, const Words& labels, std::int64_t blank) {
  const auto total = [&](const auto& x, const auto& y) { return sum<Batch>(ctc_loss(x, y, blank, per_entry)); };
  return {values_of(ctc_loss(logits, labels, blank, per_entry)),
          values_of(transpose<Batch, Time, Vocab>(grad(total, logits, labels)))};
}

bool are_close(const Values& found, const Values& expected, double tolerance = 1e-12) {
  return std::equal(found.begin(), found.end(), expected.begin(), expected.end(),
                    [&](double a, double b) { return reference::is_close(a, b, tolerance); });
}

bool are_close(const Found& found, const Found& expected, double tolerance = 1e-12) {
  return are_close(found.losses, expected.losses, tolerance) && are_close(found.gradient, expected.gradient, tolerance);
}

// Repeats with and without room for their blanks, empty words, empty inputs, and more labels than frames.
const Ints frame_counts{5, 3, 2, 4, 0, 0, 1, 5, 3};
const std::vector<Ints> some_words{{1, 2, 1}, {2, 2}, {2, 2}, {}, {}, {1}, {1, 2}, {1, 1, 1}, {2, 1, 2}};

TEST_CASE("the loss and its gradient are those of all paths that spell the labels, for either blank") {
  const Logits logits = logits_of(frame_counts, 4);
  const Words labels = words_of(some_words);
  for (const std::int64_t blank : {0, 3}) {
    const Found expected = by_paths(logits, some_words, blank);
    CHECK(std::count(expected.losses.begin(), expected.losses.end(), inf) == 3);
    CHECK(are_close(by_axial(logits, labels, blank), expected));
    CHECK(are_close(by_axial(cast<float>(transpose<Vocab, Time, Batch>(logits)), labels, blank), expected, 1e-5));
  }
}

TEST_CASE("the blank is the last class, the mean is over sequences, and zero_infinity drops what has no alignment") {
  const Logits logits = logits_of(frame_counts, 4);
  const Words labels = words_of(some_words);
  Found expected = by_paths(logits, some_words, 3);
  CHECK(item(ctc_loss(logits, labels)) == inf);
  std::replace(expected.losses.begin(), expected.losses.end(), double{inf}, 0.0);
  CHECK(are_close(values_of(ctc_loss(logits, labels, per_entry, zero_infinity)), expected.losses));
  const auto [mean, gradient] =
      value_and_grad([](const auto& x, const auto& y) { return ctc_loss(x, y, zero_infinity); }, logits, labels);
  CHECK(item(mean) == doctest::Approx(reference::mean(expected.losses)).epsilon(1e-12));
  CHECK(are_close(values_of(gradient * 9), expected.gradient));
}

TEST_CASE("a logit of minus infinity closes paths, and NaN stays in its sequence") {
  Logits logits = logits_of({4, 3, 3}, 3);
  const std::vector<Ints> words{{0, 1}, {1}, {0}};
  const auto at = [&](int b, int t, int c) -> double& {
    return logits(Index<Batch>{b}, Index<Time>{t}, Index<Vocab>{c});
  };
  at(0, 0, 2) = at(0, 1, 1) = at(0, 3, 0) = at(1, 0, 1) = at(1, 1, 1) = at(1, 2, 1) = -inf;
  Found expected = by_paths(logits, words, 2);
  CHECK(expected.losses[1] == inf);
  CHECK(are_close(by_axial(logits, words_of(words), 2), expected));

  at(1, 0, 0) = at(1, 0, 2) = -inf;
  CHECK(are_close(by_axial(logits, words_of(words), 2), expected));

  at(2, 1, 1) = junk;
  expected.losses[2] = junk;
  std::fill_n(expected.gradient.begin() + 24, 9, junk);
  CHECK(are_close(by_axial(logits, words_of(words), 2), expected));
}

TEST_CASE("a long sequence neither underflows nor drifts") {
  // Each frame is all but sure of the blank. Few alignments then give a label two frames, and each of the others
  // chooses 300 of the 3000 frames.
  Data<Batch, Time, Vocab> logits = zeros(Shape<Batch, Time, Vocab>{batch_of({3000}), Size<Vocab>{3}});
  assign(slice<Vocab>(logits, 0, 2), -30);
  Ints word;
  for (int i = 0; i < 300; ++i) word.push_back(i % 2);
  const Labels<Vocab, Batch, Target> labels = words_of({word});
  const Found found = by_axial(Data<Vocab, Time, Batch>(transpose<Vocab, Time, Batch>(logits)), labels, 2);
  const double choices = std::lgamma(3001) - std::lgamma(301) - std::lgamma(2701);
  CHECK(found.losses[0] == doctest::Approx(300 * 30 - choices).epsilon(1e-7));
  // Any frame is one of the chosen with the same chance.
  for (const std::size_t frame : {0, 1500, 2999}) CHECK(std::abs(found.gradient[3 * frame + 2] - 0.1) < 1e-5);
}

TEST_CASE("no bit depends on the number of threads, or on the other sequences") {
  const Logits logits = logits_of({200, 150, 90, 170}, 5);
  std::vector<Ints> words(4);
  for (std::int64_t i = 0; i < 130; ++i) words[i * i % 7 % 4].push_back(i * i % 11 % 4);
  const Found found = by_axial(logits, words_of(words), 4);
  const ThreadLimit one{1};
  const Found serial = by_axial(logits, words_of(words), 4);
  CHECK(found.losses == serial.losses);
  CHECK(found.gradient == serial.gradient);
  CHECK(by_axial(Logits(slice<Batch>(logits, 1, 2)), words_of({words[1]}), 4).losses[0] == found.losses[1]);
}

TEST_CASE("16-bit logits give their float result, rounded once") {
  const auto logits = cast<Half>(transpose<Vocab, Time, Batch>(logits_of(frame_counts, 4)));
  const Found wide = by_axial(cast<float>(logits), words_of(some_words), 0);
  const Found found = by_axial(logits, words_of(some_words), 0);
  const auto rounded = [](const Values& values) { return values_of(cast<Half>(cast<float>(line(values)))); };
  CHECK(found.losses == rounded(wide.losses));
  CHECK(found.gradient == rounded(wide.gradient));
}

struct Choice : Ragged<Batch> {};
struct Spelled : Ragged<Batch, Choice> {};

TEST_CASE("it takes no batch axis, a ragged one, ragged classes, and labels along the axis of the frames") {
  const Logits logits = logits_of({3, 2}, 3);
  const Values expected = by_paths(logits, {{0, 1}, {1}}, 2).losses;

  const auto first = rename<Time, Row>(select(logits, Index<Batch>{0}));
  CHECK(are_close(values_of(ctc_loss<Row>(first, from_values<Index<Vocab>>(rows(2), {0, 1}))), {expected[0]}));

  // The second sequence has one choice, and the labels lie in another order.
  const Shape<Spelled, Choice, Batch> choices{Size<Batch>{2}, Lengths<Choice>{2, 1}, Lengths<Spelled>{2, 0, 1, 2}};
  const auto repeated = logits + zeros<double>(Shape<Batch, Choice, Time, Vocab>{logits.shape(), choices});
  CHECK(
      are_close(values_of(ctc_loss(repeated, from_values<Index<Vocab>>(choices, {0, 1, 9, 9, 1, 9, 9, 9}), per_entry)),
                {expected[0], by_paths(logits, {{}, {}}, 2).losses[0], expected[1], 0}));

  // The second sequence has two classes, so its blank is 1.
  const Values narrow = by_paths(Logits(slice<Vocab>(logits, 0, 2)), {{}, {0}}, 1).losses;
  CHECK(are_close(values_of(ctc_loss(with_lengths<Choice>(rename<Vocab, Choice>(logits), {3, 2}),
                                     from_values<Index<Choice>>(batch_of({2, 1}), {0, 1, 0, 9}), per_entry)),
                  {expected[0], narrow[1]}));
}

TEST_CASE("a batch of no sequences has the loss 0, and sequences of no frames have no gradient") {
  CHECK(item(ctc_loss(logits_of({}, 3), words_of({}))) == 0);
  CHECK(are_close(by_axial(logits_of({}, 3), words_of({}), 0), {}));
  CHECK(are_close(by_axial(logits_of({0, 0}, 3), words_of({{}, {1}}), 0), {{0, inf}, {}}));
}

TEST_CASE("a bad label, blank or batch throws") {
  const auto loss = [](const std::vector<Ints>& words, std::int64_t blank) {
    return message_of<Error>([&] { by_axial(logits_of({3, 2}, 4), words_of(words), blank); });
  };
  CHECK(loss({{1}, {2, 0}}, 0) ==
        "ctc_loss: label 1 of sequence 1 is 0, which is the blank along Vocab. The blank is the last class, unless "
        "another follows the labels in the call");
  CHECK(loss({{4}, {1}}, 0) == "ctc_loss: the id 4 is outside Vocab of length 4");
  CHECK(loss({{1}, {1, 2, -1}}, 0) == "ctc_loss: the id -1 is outside Vocab of length 4");
  CHECK(loss({{1}, {1}}, 4) == "ctc_loss: the blank 4 is outside Vocab of length 4");
  CHECK(loss({{1}, {1}}, -1) == "ctc_loss: the blank -1 is outside Vocab of length 4");
  CHECK(loss({{1}}, 0) == "ctc_loss: the sizes of Batch differ: 2 and 1");
}

TEST_CASE("a recording has one operation, whose work follows the valid frames and labels") {
  const Graph graph;
  const auto logits = placeholder("logits", Shape<Batch, Time, Vocab>{batch_of({5, 2}), Size<Vocab>{4}});
  const auto labels = placeholder<Index<Vocab>>("labels", words_of({{0}, {0, 1}}).shape());
  CHECK(size<Batch>(ctc_loss(logits, labels, per_entry)) == 2);
  CHECK(graph.totals().operations == 1);
  CHECK(graph.totals().flops == 5 * 7 * 4 + 6 * (5 * 3 + 2 * 5));
  const auto gradient = grad([](const auto& x, const auto& y) { return ctc_loss(x, y); }, logits, labels);
  CHECK(gradient.shape() == logits.shape());
}

}  // namespace ctc_loss_test

TEST_SUITE_END();
