// One block of causal self-attention on a batch of three sequences with different lengths.
#include <axial/nn.hpp>
#include <iomanip>
#include <iostream>

using namespace axial;

struct Hidden : Static<64>, FeatureRole {};
struct Heads : Static<4> {};
struct Depth : Static<16> {};
using Key = Prime<Time>;

template <class X>
void show(const char* name, const X& x) {
  std::cout << "  " << std::left << std::setw(10) << name << x.shape() << '\n';
}

nn::Linear<Hidden, Hidden> random_layer(int seed) {
  return nn::Linear<Hidden, Hidden>(random_normal(Shape<Hidden, Prime<Hidden>>{}, seed) / 8);
}

int main() {
  const auto query = random_layer(1);
  const auto key = random_layer(2);
  const auto value = random_layer(3);
  const auto output = random_layer(4);
  const auto x = random_normal(Shape<Batch, Time, Hidden>{Size<Batch>{3}, Lengths<Time>{5, 3, 2}}, 0);

  const auto q = split<Hidden, Heads, Depth>(query(x));
  const auto k = rename<Time, Key>(split<Hidden, Heads, Depth>(key(x)));
  const auto v = rename<Time, Key>(split<Hidden, Heads, Depth>(value(x)));
  const auto heads = attention<Key, Depth>(q, k, v, causal<Time>);
  const auto y = layer_norm<Hidden>(x + output(merge_as<Hidden, Heads, Depth>(heads)));
  const auto pooled = mean<Time>(y);

  std::cout << "An attention block on a ragged batch (':' marks a static size, and braces hold lengths):\n\n";
  show("input", x);
  show("queries", q);
  show("keys", k);
  show("heads", heads);
  show("output", y);
  show("pooled", pooled);

  const auto weights = softmax<Key>(dot<Depth>(q, k) / 4);
  std::cout << "\nHow the first query of the first head weighs each sequence's keys. Padding gets nothing:\n\n"
            << std::setprecision(2) << select(select(weights, Index<Time>{0}), Index<Heads>{0}) << '\n';
}
