// The step that `Beam` remembers.
#include <axial/nn.hpp>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("search step");

namespace search_step {

using Choices = decltype(beam_search(Data<Batch, Beam, Vocab>{}, 2));
using Cache = nn::KvCache<float, Host, Batch, Beam, Time, Feature<1>>;

/// Two hypotheses, which are the labels 0 and 1.
Choices first_step() {
  return beam_search(from_values(Shape<Batch, Vocab>{Size<Batch>{1}, Size<Vocab>{2}}, {0, -1}), 2);
}

/// The two change places: the second goes on with the label 1, and the first with 0.
Choices step_after(const Data<Batch, Beam>& scores) {
  const Shape<Batch, Beam, Vocab> shape{Size<Batch>{1}, Size<Beam>{2}, Size<Vocab>{2}};
  return beam_search(from_values(shape, {-2, -9, -9, 0}) + scores, 2);
}

struct Steps {
  Choices first = first_step();
  Choices second = step_after(first.scores);
  Choices third = step_after(second.scores);
};

template <class X>
Ints integers(const X& x) {
  return to_vector(cast<std::int64_t>(x));
}

/// What follows the last full stop of the message.
template <class Action>
std::string cause_of(Action action) {
  const std::string message = message_of<ShapeError>(action);
  return message.substr(message.rfind(". ") == std::string::npos ? 0 : message.rfind(". ") + 2);
}

TEST_CASE_FIXTURE(Steps, "src_beams reorder only the step that they come from") {
  CHECK(message_of<ShapeError>([&] { select_src_beams(first.scores, third.src_beams); }) ==
        "select_src_beams: Beam is of search step 1, but the ids name hypotheses of step 2. It has missed a reorder");
  const Choices sibling = step_after(first.scores);
  const Choices other = step_after(first_step().scores);
  const auto check = [&](const Data<Batch, Beam>& state, const Choices& choices, const std::string& cause) {
    CHECK(cause_of([&] { select_src_beams(state, choices.src_beams); }) == cause);
    CHECK(cause_of([&] { gather(state, transpose<Beam, Batch>(to<Host>(choices.src_beams))); }) == cause);
    CHECK(cause_of([&] { scatter_add(state, choices.src_beams, choices.scores); }) == cause);
    Cache cache({Size<Batch>{1}, Size<Beam>{2}, Size<Time>{2}});
    const auto key = ones(Shape<Batch, Beam, Feature<1>>{state.shape()}) * state;
    cache.append(key, key);
    CHECK(cause_of([&] { cache.reorder(choices.src_beams); }) == cause);
    CHECK(to_vector(cache.attend<Feature<1>>(key)) == to_vector(state));
  };
  check(first.scores, third, "It has missed a reorder");
  check(select_src_beams(first.scores, second.src_beams), second, "It has been reordered for this step already");
  check(first.scores, first, "It has been reordered for this step already");
  check(third.scores, second, "It is newer than the hypotheses that the ids name");
  check(sibling.scores, third, "It follows another call of beam_search");
  check(first.scores, other, "It is of another search");
  check(first.scores, first_step(), "It is of another search");
  CHECK_THROWS_AS(sibling.scores + second.scores, ShapeError);
  CHECK_THROWS_AS(get_combined_beam(sibling.scores, second.scores), ShapeError);
}

TEST_CASE_FIXTURE(Steps, "backtracking follows src_beams from the last step to the first") {
  auto ids = iota<Beam>(third.src_beams);
  CHECK(cause_of([&] { gather(second.labels, ids); }) == "It has missed a reorder");
  std::vector<Labels<Vocab, Batch, Beam>> labels;
  for (const Choices* step : {&third, &second, &first}) {
    labels.push_back(gather(step->labels, ids));
    ids = select_src_beams(step->src_beams, ids);
  }
  CHECK(integers(stack<Row>(labels)) == Ints{1, 0, 0, 1, 0, 1});
  const auto two_back = gather(second.src_beams, third.src_beams);
  CHECK(to_vector(gather(first.scores, two_back) + third.scores) == Floats{-2, -4});
  CHECK_THROWS_AS(gather(second.scores, two_back), ShapeError);
}

TEST_CASE_FIXTURE(Steps, "operations along Beam keep its step") {
  const Data<Batch, Beam>& old = first.scores;
  CHECK_THROWS_AS(reverse<Beam>(old) + second.scores, ShapeError);
  CHECK_THROWS_AS(tile<Beam>(old, 1) + second.scores, ShapeError);
  CHECK_THROWS_AS(pad<Beam>(slice<Beam>(old, 0, 1), 0, 1) + second.scores, ShapeError);
  CHECK_THROWS_AS(concat<Beam>(split_into<Beam>(old, 2)) + second.scores, ShapeError);
  using Flat = Merged<Batch, Beam>;
  const auto flat = [](const auto& x) { return merge<Batch, Beam>(x); };
  CHECK_THROWS_AS(flat(old) + flat(second.scores), ShapeError);
  CHECK_THROWS_AS((split<Flat, Batch, Beam>(flat(old) * 2, Size<Beam>{2}) + second.scores), ShapeError);
  const auto worst = bottom_k<Beam>(second.scores, 2);
  CHECK_THROWS_AS(worst.values + old, ShapeError);
  CHECK_THROWS_AS(gather(old, worst.indices), ShapeError);
  CHECK(integers(gather(second.labels, worst.indices)) == Ints{0, 1});

  Cache cache({Size<Batch>{1}, Size<Beam>{2}, Size<Time>{2}});
  cache.reorder(first.src_beams);
  const auto queries = ones(Shape<Batch, Beam, Feature<1>>{Size<Batch>{1}, Size<Beam>{2}});
  CHECK_THROWS_AS(cache.attend<Feature<1>>(queries) + second.scores, ShapeError);
}

TEST_CASE_FIXTURE(Steps, "a recurrent layer's state is of the step of its input or of its last state") {
  using Layer = nn::Rnn<Depth, Heads>;
  const Layer layer(nn::Linear<Depth, Layer::Gates>(ones(Shape<Layer::Gates, Depth>{})),
                    nn::Linear<Heads, Layer::Gates>(ones(Shape<Layer::Gates, Heads>{})));
  const auto input = [](const Shape<Batch, Beam>& beams) {
    return ones(Shape<Batch, Beam, Time, Depth>{beams, Size<Time>{1}});
  };
  const auto state = layer(input(first.scores.shape())).state;
  CHECK_THROWS_AS(layer(input(second.scores.shape()), state), ShapeError);
  const auto next = layer(input({Size<Batch>{1}, Size<Beam>{2}}), state);
  CHECK_THROWS_AS(select_src_beams(next.state, third.src_beams), ShapeError);
  CHECK_THROWS_AS(next.outputs + second.scores, ShapeError);
}

TEST_CASE_FIXTURE(Steps, "hypotheses and ids of no step match any") {
  const Shape<Batch, Beam> plain{Size<Batch>{1}, Size<Beam>{2}};
  CHECK(to_vector(select_src_beams(from_values(plain, {5, 6}), third.src_beams)) == Floats{6, 5});
  CHECK(to_vector(select_src_beams(first.scores, from_values<Index<Beam>>(plain, {1, 0})) + second.scores) ==
        Floats{-2, -2});
  CHECK(integers(gather(first.labels, from_values<Index<Beam>>(third.scores.shape(), {1, 1}))) == Ints{1, 1});
  CHECK(integers(select_src_beams(first.labels, step_after(rename<Beam, Beam>(first.scores)).src_beams)) == Ints{1, 0});
  // A pool of the hypotheses that have ended, and the present ones.
  const auto best = top_k<Beam>(concat<Beam>(first.scores, third.scores), 3);
  CHECK(integers(gather(concat<Beam>(first.labels, third.labels), best.indices)) == Ints{0, 1, 1});
}

TEST_CASE_FIXTURE(Steps, "a cache that is cut back to its prompt serves another search") {
  Cache cache({Size<Batch>{1}, Size<Beam>{2}, Size<Time>{3}});
  const auto prompt = full(Shape<Batch, Feature<1>>{Size<Batch>{1}}, 7);
  cache.append(prompt, prompt);
  cache.reorder(first.src_beams);
  const auto key = ones(Shape<Batch, Beam, Feature<1>>{first.scores.shape()});
  cache.append(key, key);
  cache.append(key, key);
  cache.truncate(2);
  CHECK_THROWS_AS(cache.reorder(first_step().src_beams), ShapeError);
  cache.truncate(1);
  cache.reorder(first_step().src_beams);
  CHECK(to_vector(cache.values()) == Floats{7, 7});
}

}  // namespace search_step

TEST_SUITE_END();
