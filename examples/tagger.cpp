// A bidirectional LSTM tags each frame of a ragged batch, and CTC's greedy rule turns the tags into labels.
#include "tagger.hpp"

#include <iostream>

using namespace tagger;

int main() try {
  Tagger<Host> model;
  randomize_parameters(model, /*seed=*/1, /*deviation=*/0.2);
  const auto frames = random_normal(Shape<Batch, Time, Input>{Size<Batch>{3}, Lengths<Time>{12, 4, 9}}, 1);
  const auto labels = ctc_greedy_decode<Tag>(model(frames));
  for (const auto b : indices<Batch>(labels)) {
    // The backward layer starts at each sequence's own end, so the batch changes nothing.
    const auto alone = ctc_greedy_decode<Tag>(
        model(slice<Time>(slice<Batch>(frames, b.value, b.value + 1), 0, lengths<Time>(frames)[b.value])));
    std::cout << indices<Time>(frames, b).size() << " frames:";
    for (const auto t : indices<Time>(labels, b)) std::cout << ' ' << labels(b, t);
    std::cout << (to_vector(alone) == to_vector(select(labels, b)) ? ", as alone\n" : ", but it differs alone\n");
  }
} catch (const Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
