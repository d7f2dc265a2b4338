// The model with its search, in any space and precision.
#pragma once

#include "common/precision.hpp"
#include "model.hpp"
#include "transcriber.hpp"

namespace whisper {

struct Token : Dynamic {};

Naming published_names();

Labels<Vocab, Token> ids_of(const Tokens& tokens);

/// The tokens of `prompt`, for `beams` hypotheses in each window.
Labels<Vocab, Time, Batch, Beam> first_tokens(const Tokens& prompt, std::int64_t windows, std::int64_t beams = 1);

/// Minus infinity for the tokens that may not come, or not come first, and else 0.
Data<Vocab> penalties(const Shape<Vocab>& shape, const Vocabulary& vocabulary, bool is_first);

/// The probability that each window holds no speech, from the logits after the first token.
Data<Batch> no_speech_of(const Data<Batch, Beam, Vocab>& logits, const Vocabulary& vocabulary);

/// Each window's hypothesis with the best score for each token. One that has ended beats any other.
std::vector<Hypothesis> best_of(const Labels<Vocab, Token, Batch, Beam>& tokens, const Data<Batch, Beam>& scores,
                                const Data<Batch>& no_speech, Index<Vocab> end);

/// Draws one token for each hypothesis, and gives all others minus infinity. The largest of the log-probabilities plus
/// Gumbel noise is such a draw.
template <class X>
X keep_drawn(const X& scores, float temperature, std::uint64_t seed) {
  const auto noisy = scores - temperature * log(-log(random_uniform<float, space_t<X>>(scores.shape(), seed, 1e-20)));
  return where(noisy == max<Vocab>(noisy), scores, -std::numeric_limits<float>::infinity());
}

/// The model computes with `T`, and the search adds its scores as `float`.
template <class Space, class T>
class RecognizerIn : public Recognizer {
 public:
  explicit RecognizerIn(const SafeTensors& weights)
      : model_(load_parameters<Model<Space, T>>(weights, published_names())) {}

  Data<Batch, Vocab> first_logits(Data<Batch, Frame, Mel> features, const Tokens& prompt) const override {
    const auto input = examples::in_space<Space>(first_tokens(prompt, size<Batch>(features)));
    auto memory = listen(std::move(features), 1);
    return squeeze<Beam>(examples::in_space<Host>(logits(input, memory)));
  }

  std::vector<Hypothesis> search(Data<Batch, Frame, Mel> features, const Vocabulary& vocabulary, const Tokens& prompt,
                                 const Search& how) const override {
    using examples::in_space;
    const Index<Vocab> end{vocabulary.end()};
    const Shape<Vocab> words{model_.decoder.words.shape()};
    const auto penalty = in_space<Space>(penalties(words, vocabulary, false));
    const auto first_penalty = in_space<Space>(penalties(words, vocabulary, true));
    const std::int64_t windows = size<Batch>(features), first_beams = how.temperature > 0 ? how.beams : 1;

    auto memory = listen(std::move(features), how.beams);
    // The model tells whether it hears speech right after the prompt's first token.
    const auto opening = logits(in_space<Space>(first_tokens({prompt.front()}, windows, first_beams)), memory);
    auto input = in_space<Space>(first_tokens({prompt.begin() + 1, prompt.end()}, windows, first_beams));
    auto scores = zeros<float, Space>(Shape<Batch, Beam>{input.shape()});
    auto ended = zeros<bool, Space>(scores.shape());
    auto tokens = zeros<Index<Vocab>, Space>(Shape<Token, Batch, Beam>{Size<Token>{0}, scores.shape()});
    for (std::int64_t step = 0; step < how.most_tokens && !item(all<AllAxes>(ended)); ++step) {
      auto next = filter_ended_scores(log_softmax<Vocab>(logits(input, memory) + (step == 0 ? first_penalty : penalty)),
                                      ended, end);
      if (how.temperature > 0) next = keep_drawn(next, how.temperature, how.seed + static_cast<std::uint64_t>(step));
      const auto choices = beam_search(std::move(next) + scores, how.beams);
      for (auto& layer : memory) layer.text.reorder(choices.src_beams);
      tokens = concat<Token>(select_src_beams(tokens, choices.src_beams), stack<Token>(choices.labels));
      input = stack<Time>(choices.labels);
      scores = choices.scores;
      ended = choices.labels == end;
    }
    return best_of(in_space<Host>(std::move(tokens)), in_space<Host>(std::move(scores)),
                   no_speech_of(in_space<Host>(opening), vocabulary), end);
  }

 private:
  std::vector<Memory<Space, T>> listen(Data<Batch, Frame, Mel> features, std::int64_t beams) const {
    return model_.decoder.listen(
        model_.encoder(examples::in_precision<T>(examples::in_space<Space>(std::move(features)))), beams);
  }

  Tensor<float, Space, Batch, Beam, Vocab> logits(const Tensor<Index<Vocab>, Space, Time, Batch, Beam>& tokens,
                                                  std::vector<Memory<Space, T>>& memory) const {
    return examples::in_precision<float>(model_.decoder(tokens, memory));
  }

  Model<Space, T> model_;
};

}  // namespace whisper
