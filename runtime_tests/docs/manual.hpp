// The axes of the manual's examples, and their results as the comments there show them. All pages use the same few
// axes, so that a joined build instantiates each operation once.
#pragma once

#include <doctest/doctest.h>

#include <axial/nn.hpp>
#include <sstream>

namespace manual {

using namespace axial;

struct Row : Static<2> {};
struct Column : Static<3> {};
struct Vocab : Static<4> {};
struct Hidden : Static<6>, FeatureRole {};
struct Out : Static<5>, FeatureRole {};
struct Heads : Static<2> {};
struct Depth : Static<3> {};
using Key = Prime<Time>;

/// The tensors that the examples start from.
struct Start {
  Shape<Batch, Time> batch{Size<Batch>{2}, Lengths<Time>{3, 2}};
  Data<Batch, Time> seq = from_values(batch, {1, 2, 3, 4, 5, 99});                   // [[1, 2, 3], [4, 5, 0]]
  Data<Row, Column> matrix = from_values(Shape<Row, Column>{}, {1, 2, 3, 4, 5, 6});  // [[1, 2, 3], [4, 5, 6]]

  Data<Batch, Time, Hidden> x = ones(Shape<Batch, Time, Hidden>{batch});  // [Batch=2, Time=3{3,2}, Hidden:6]
};

template <class X>
std::string shape_text(const X& x) {
  return to_string(copy_template(x));
}

/// The elements as `<<` prints them to three digits, but on one line.
template <class X>
std::string value_text(const X& x) {
  std::stringstream printed;
  printed.precision(3);
  printed << x;
  std::string text;
  std::getline(printed, text);  // The first line has the shape.
  printed >> text;
  for (std::string word; printed >> word;) text += ' ' + word;
  return text;
}

}  // namespace manual
