// Runs the operation on the host, and lists the graph in which it is one node.
#include <axial/graph.hpp>

#include "check.hpp"

using namespace axial;

int main() try {
  struct Tag : Static<5> {};
  const Graph graph;
  const auto scores = placeholder("scores", Shape<Batch, Time, Tag>{Size<Batch>{2}, Lengths<Time>{5, 3}});
  tagging::viterbi<Tag>(scores, parameter("moves", Shape<Prime<Tag>, Tag>{}));
  std::cout << graph.table();
  return tagging::check<Host>();
} catch (const Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
