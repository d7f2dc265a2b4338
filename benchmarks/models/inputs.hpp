// What the models and the ragged cases are run on.
#pragma once

#include <axial/reflect.hpp>

namespace bench {

using namespace axial;

/// `count` lines with lengths from 16 up to `longest`, which the first has. pytorch_model_peer.py has the same.
inline Shape<Batch, Time> ragged_lines(int count, int longest) {
  std::vector<int> lengths(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i) lengths[i] = longest - i * 389 % (longest - 15);
  return {Size<Batch>{count}, Lengths<Time>{lengths}};
}

inline Shape<Batch, Time> full_lines(int count, int length) { return {Size<Batch>{count}, Size<Time>{length}}; }

template <class Vocab>
Labels<Vocab, Batch, Time> some_ids(const Shape<Batch, Time>& shape) {
  return cast<Index<Vocab>>(cast<int>(random_uniform(shape, 1, 0, static_size_v<Vocab>)));
}

template <class Model>
Model random_model(std::size_t layers) {
  Model model;
  model.layers.resize(layers);
  randomize_parameters(model, 1, 0.02);
  return model;
}

}  // namespace bench
