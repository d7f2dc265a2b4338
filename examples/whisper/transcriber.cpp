#include "transcriber.hpp"

#include "model.hpp"

namespace whisper {
namespace {

struct Token : Dynamic {};

constexpr float never = -std::numeric_limits<float>::infinity();

/// The weight of the logits is the table of the words.
Naming published_names() {
  return {replacing({{"encoder", "model.encoder"},
                     {"decoder", "model.decoder"},
                     {"words", "embed_tokens.weight"},
                     {"logits", "embed_tokens"},
                     {"positions", "embed_positions.weight"},
                     {"self.norm", "self_attn_layer_norm"},
                     {"cross.norm", "encoder_attn_layer_norm"},
                     {"feed_forward.norm", "final_layer_norm"},
                     {"norm", "layer_norm"},
                     {"self", "self_attn"},
                     {"cross", "encoder_attn"},
                     {"query", "q_proj"},
                     {"key", "k_proj"},
                     {"value", "v_proj"},
                     {"output", "out_proj"},
                     {"feed_forward.expand", "fc1"},
                     {"feed_forward.contract", "fc2"}})};
}

Labels<Vocab, Token> ids_of(const Tokens& tokens) {
  return from_values<Index<Vocab>>(Shape<Token>{Size<Token>{tokens.size()}}, tokens);
}

/// The prompt for one hypothesis in each window.
Labels<Vocab, Time, Batch, Beam> first_tokens(const Tokens& prompt, std::size_t windows) {
  const Shape<Time, Batch, Beam> shape{Size<Time>{prompt.size()}, Size<Batch>{windows}, Size<Beam>{1}};
  return copy_compatible_to(rename<Token, Time>(ids_of(prompt)), shape, unbroadcast);
}

/// The tokens of each window's hypothesis with the best score for each token. One that has ended beats any other.
std::vector<Tokens> best_of(const Labels<Vocab, Token, Batch, Beam>& tokens, const Data<Batch, Beam>& scores,
                            Index<Vocab> end) {
  const auto is_end = tokens == end;
  const auto length = sum<Token>(cast<float>(!is_end)) + 1;
  const auto best = gather(tokens, argmax<Beam>(where(any<Token>(is_end), scores / length, scores - 1e4)));
  std::vector<Tokens> texts;
  for (const auto b : indices<Batch>(best)) {
    Tokens& text = texts.emplace_back();
    for (const auto t : indices<Token>(best)) {
      if (best(t, b) != end) text.push_back(best(t, b).value);
    }
  }
  return texts;
}

}  // namespace

Transcriber::Transcriber(const std::string& folder, Vocabulary vocabulary)
    : vocabulary_(std::move(vocabulary)),
      model_(std::make_shared<Model<Host>>(
          load_parameters<Model<Host>>(SafeTensors(folder + "/model.safetensors"), published_names()))) {}

Data<Batch, Vocab> Transcriber::first_logits(const std::vector<Samples>& windows, const Tokens& prompt) const {
  auto memory = model_->decoder.listen(model_->encoder(log_mel(windows)), 1);
  return squeeze<Beam>(model_->decoder(first_tokens(prompt, windows.size()), memory));
}

std::vector<Tokens> Transcriber::operator()(const std::vector<Samples>& windows, const Tokens& prompt,
                                            std::int64_t beams) const {
  const Decoder<Host>& decoder = model_->decoder;
  const Index<Vocab> end{vocabulary_.end()};
  const auto penalty =
      scatter(Shape<Vocab>{decoder.words.shape()}, ids_of(vocabulary_.suppressed()), full(Shape<>{}, never));
  const auto first_penalty = scatter(penalty, ids_of(vocabulary_.suppressed_first()), full(Shape<>{}, never));

  auto memory = decoder.listen(model_->encoder(log_mel(windows)), beams);
  auto input = first_tokens(prompt, windows.size());
  auto scores = zeros(Shape<Batch, Beam>{input.shape()});
  auto ended = zeros<bool>(scores.shape());
  auto tokens = zeros<Index<Vocab>>(Shape<Token, Batch, Beam>{Size<Token>{0}, scores.shape()});
  while (size<Token>(tokens) + static_cast<std::int64_t>(prompt.size()) < static_size_v<Position> &&
         !item(all<AllAxes>(ended))) {
    auto next = log_softmax<Vocab>(decoder(input, memory) + (size<Token>(tokens) == 0 ? first_penalty : penalty));
    const auto choices = beam_search(filter_ended_scores(next, ended, end) + scores, beams);
    for (auto& layer : memory) layer.text.reorder(choices.src_beams);
    tokens = concat<Token>(select_src_beams(tokens, choices.src_beams), stack<Token>(choices.labels));
    input = stack<Time>(choices.labels);
    scores = choices.scores;
    ended = choices.labels == end;
  }
  return best_of(tokens, scores, end);
}

}  // namespace whisper
