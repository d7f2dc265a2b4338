#include <axial/shape.hpp>
#include <iostream>

using namespace axial;

int main() { std::cout << copy_move_axis<Time, 0>(Shape<Batch, Time>{Size<Batch>{2}, Lengths<Time>{5, 3}}) << '\n'; }
