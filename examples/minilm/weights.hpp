// Reads the published weights from a safetensors file, into any space and precision.
#pragma once

#include "common/precision.hpp"
#include "encoder.hpp"

namespace minilm {

inline Naming published_names() {
  return {replacing({{"words", "embeddings.word_embeddings.weight"},
                     {"positions", "embeddings.position_embeddings.weight"},
                     {"segments", "embeddings.token_type_embeddings.weight"},
                     {"norm", "embeddings.LayerNorm"},
                     {"layers", "encoder.layer"},
                     {"query", "attention.self.query"},
                     {"key", "attention.self.key"},
                     {"value", "attention.self.value"},
                     {"output", "attention.output.dense"},
                     {"attention_norm", "attention.output.LayerNorm"},
                     {"expand", "intermediate.dense"},
                     {"contract", "output.dense"},
                     {"output_norm", "output.LayerNorm"}}),
          {"pooler.", "embeddings.position_ids"}};
}

template <class Space, class T>
Encoder load_encoder(const SafeTensors& weights, const Variant& variant) {
  return [model = load_parameters<Model<Space, T>>(weights, published_names()),
          variant](const Labels<Vocab, Batch, Time>& ids) {
    return examples::in_precision<float>(to<Host>(model(to<Space>(ids), variant)));
  };
}

}  // namespace minilm
