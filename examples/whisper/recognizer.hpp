// The model with its search, in any space and precision.
#pragma once

#include "common/precision.hpp"
#include "model.hpp"
#include "transcriber.hpp"

namespace whisper {

struct Token : Dynamic {};

Naming published_names();

Labels<Vocab, Token> ids_of(const Tokens& tokens);

/// The prompt for one hypothesis in each window.
Labels<Vocab, Time, Batch, Beam> first_tokens(const Tokens& prompt, std::int64_t windows);

/// Minus infinity for the tokens that may not come, or not come first, and else 0.
Data<Vocab> penalties(const Shape<Vocab>& shape, const Vocabulary& vocabulary, bool is_first);

/// The tokens of each window's hypothesis with the best score for each token. One that has ended beats any other.
std::vector<Tokens> best_of(const Labels<Vocab, Token, Batch, Beam>& tokens, const Data<Batch, Beam>& scores,
                            Index<Vocab> end);

/// The model computes with `T`, and the search adds its scores as `float`.
template <class Space, class T>
class RecognizerIn : public Recognizer {
 public:
  explicit RecognizerIn(const std::string& path)
      : model_(load_parameters<Model<Space, T>>(SafeTensors(path), published_names())) {}

  Data<Batch, Vocab> first_logits(Data<Batch, Frame, Mel> features, const Tokens& prompt) const override {
    const auto input = examples::in_space<Space>(first_tokens(prompt, size<Batch>(features)));
    auto memory = listen(std::move(features), 1);
    return squeeze<Beam>(examples::in_space<Host>(logits(input, memory)));
  }

  std::vector<Tokens> search(Data<Batch, Frame, Mel> features, const Vocabulary& vocabulary, const Tokens& prompt,
                             std::int64_t beams) const override {
    using examples::in_space;
    const Index<Vocab> end{vocabulary.end()};
    const Shape<Vocab> words{model_.decoder.words.shape()};
    const auto penalty = in_space<Space>(penalties(words, vocabulary, false));
    const auto first_penalty = in_space<Space>(penalties(words, vocabulary, true));

    auto input = in_space<Space>(first_tokens(prompt, size<Batch>(features)));
    auto memory = listen(std::move(features), beams);
    auto scores = zeros<float, Space>(Shape<Batch, Beam>{input.shape()});
    auto ended = zeros<bool, Space>(scores.shape());
    auto tokens = zeros<Index<Vocab>, Space>(Shape<Token, Batch, Beam>{Size<Token>{0}, scores.shape()});
    while (size<Token>(tokens) + static_cast<std::int64_t>(prompt.size()) < static_size_v<Position> &&
           !item(all<AllAxes>(ended))) {
      auto next = log_softmax<Vocab>(logits(input, memory) + (size<Token>(tokens) == 0 ? first_penalty : penalty));
      const auto choices = beam_search(filter_ended_scores(next, ended, end) + scores, beams);
      for (auto& layer : memory) layer.text.reorder(choices.src_beams);
      tokens = concat<Token>(select_src_beams(tokens, choices.src_beams), stack<Token>(choices.labels));
      input = stack<Time>(choices.labels);
      scores = choices.scores;
      ended = choices.labels == end;
    }
    return best_of(in_space<Host>(std::move(tokens)), in_space<Host>(std::move(scores)), end);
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
