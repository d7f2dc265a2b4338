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

Labels<Vocab, Time, Batch, Beam> first_tokens(const Tokens& prompt, std::int64_t windows, std::int64_t beams) {
  const Shape<Time, Batch, Beam> shape{Size<Time>{prompt.size()}, Size<Batch>{windows}, Size<Beam>{beams}};
  return copy_compatible_to(rename<Token, Time>(ids_of(prompt)), shape, unbroadcast);
}

Data<Vocab> penalties(const Shape<Vocab>& shape, const Vocabulary& vocabulary, bool is_first) {
  const auto never = full(Shape<>{}, -std::numeric_limits<float>::infinity());
  const auto always = scatter(shape, ids_of(vocabulary.suppressed()), never);
  return is_first ? scatter(always, ids_of(vocabulary.suppressed_first()), never) : always;
}

Data<Batch> no_speech_of(const Data<Batch, Beam, Vocab>& logits, const Vocabulary& vocabulary) {
  const auto log_probabilities = log_softmax<Vocab>(select(logits, Index<Beam>{0}));
  return exp(select(log_probabilities, Index<Vocab>{vocabulary.no_speech()}));
}

std::vector<Hypothesis> best_of(const Labels<Vocab, Token, Batch, Beam>& tokens, const Data<Batch, Beam>& scores,
                                const Data<Batch>& no_speech, Index<Vocab> end) {
  const auto is_end = tokens == end;
  const auto has_ended = any<Token>(is_end);
  const auto mean_scores = scores / (sum<Token>(cast<float>(!is_end)) + 1);
  const auto winners = argmax<Beam>(where(has_ended, mean_scores, scores - 1e4));
  std::vector<Hypothesis> best;
  for (const auto b : indices<Batch>(winners)) {
    const auto text_of = [&](Index<Beam> beam) {
      Tokens text;
      for (const auto t : indices<Token>(tokens)) {
        if (tokens(t, b, beam) != end) text.push_back(tokens(t, b, beam).value);
      }
      return text;
    };
    Hypothesis& hypothesis = best.emplace_back();
    hypothesis.tokens = text_of(winners(b));
    hypothesis.has_ended = has_ended(b, winners(b));
    hypothesis.mean_score = mean_scores(b, winners(b));
    hypothesis.no_speech = no_speech(b);
    for (const auto beam : indices<Beam>(scores)) {
      if (!has_ended(b, beam) && hypothesis.unfinished.empty()) hypothesis.unfinished = text_of(beam);
    }
  }
  return best;
}

std::shared_ptr<const Recognizer> host_recognizer(const SafeTensors& weights) {
  return std::make_shared<RecognizerIn<Host, float>>(weights);
}

}  // namespace whisper
