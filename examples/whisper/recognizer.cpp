#include "recognizer.hpp"

namespace whisper {

// The weight of the logits is the table of the words.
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

Labels<Vocab, Time, Batch, Beam> first_tokens(const Tokens& prompt, std::int64_t windows) {
  const Shape<Time, Batch, Beam> shape{Size<Time>{prompt.size()}, Size<Batch>{windows}, Size<Beam>{1}};
  return copy_compatible_to(rename<Token, Time>(ids_of(prompt)), shape, unbroadcast);
}

Data<Vocab> penalties(const Shape<Vocab>& shape, const Vocabulary& vocabulary, bool is_first) {
  const auto never = full(Shape<>{}, -std::numeric_limits<float>::infinity());
  const auto always = scatter(shape, ids_of(vocabulary.suppressed()), never);
  return is_first ? scatter(always, ids_of(vocabulary.suppressed_first()), never) : always;
}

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

std::shared_ptr<const Recognizer> host_recognizer(const std::string& path) {
  return std::make_shared<RecognizerIn<Host, float>>(path);
}

}  // namespace whisper
