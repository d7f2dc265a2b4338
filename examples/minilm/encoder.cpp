#include "weights.hpp"

namespace minilm {

Encoder host_encoder(const SafeTensors& weights, const Variant& variant) {
  return load_encoder<Host, float>(weights, variant);
}

Labels<Vocab, Batch, Time> make_batch(const std::vector<std::vector<int>>& lines) {
  std::vector<std::size_t> lengths;
  lengths.reserve(lines.size());
  for (const auto& line : lines) lengths.push_back(line.size());
  auto ids = zeros<Index<Vocab>>(Shape<Batch, Time>{Size<Batch>{lines.size()}, Lengths<Time>{lengths}});
  for (const auto b : indices<Batch>(ids)) {
    for (const auto t : indices<Time>(ids, b)) ids(b, t) = Index<Vocab>{lines[b.value][t.value]};
  }
  return ids;
}

}  // namespace minilm
