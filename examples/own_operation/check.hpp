// Holds `viterbi` to a reference that tries every path.
#pragma once

#include <iostream>
#include <limits>

#include "viterbi.hpp"

namespace tagging {

struct Tag : Dynamic {};

/// The best path of one sequence. The digits of a path's number are its tags.
inline std::vector<std::int64_t> best_of_all(const std::vector<float>& scores, const std::vector<float>& moves,
                                             std::size_t tag_count) {
  const std::size_t length = scores.size() / tag_count;
  std::size_t path_count = 1;
  for (std::size_t t = 0; t < length; ++t) path_count *= tag_count;
  std::vector<std::int64_t> best;
  double highest = std::numeric_limits<double>::lowest();
  for (std::size_t number = 0; number < path_count; ++number) {
    std::vector<std::int64_t> path;
    double total = 0;
    for (std::size_t t = 0, rest = number, before = 0; t < length; ++t, rest /= tag_count) {
      const std::size_t tag = rest % tag_count;
      total += scores[t * tag_count + tag] + (t > 0 ? moves[before * tag_count + tag] : 0);
      path.push_back(static_cast<std::int64_t>(before = tag));
    }
    if (total <= highest) continue;
    highest = total;
    best = path;
  }
  return best;
}

/// Decodes random sequences with these lengths. The operands are in an unusual order, and have NaN in their padding.
template <class T, class Space>
bool finds_best_paths(const std::vector<std::int64_t>& lengths, std::size_t tag_count) {
  const Shape<Tag, Prime<Tag>> square{Size<Tag>{tag_count}, Size<Prime<Tag>>{tag_count}};
  const Shape<Time, Tag, Batch> shape{Size<Batch>{lengths.size()}, Lengths<Time>{lengths}, square};
  auto scores = full<T>(shape, std::numeric_limits<float>::quiet_NaN());
  assign(scores, random_normal<T>(shape, 1));
  const auto moves = random_normal<T>(square, 2);

  const Labels<Tag, Time, Batch> tags = to<Host>(viterbi<Tag>(to<Space>(scores), to<Space>(moves)));

  const auto plain_moves = to_vector(cast<float>(transpose<Prime<Tag>, Tag>(moves)));
  bool agree = true;
  for (const auto b : indices<Batch>(tags)) {
    const auto found = to_vector(cast<std::int64_t>(select(tags, b)));
    agree = agree && found == best_of_all(to_vector(cast<float>(select(scores, b))), plain_moves, tag_count);
  }
  return agree;
}

template <class Space>
bool refuses_oblong_moves() {
  const Shape<Batch, Time, Prime<Tag>, Tag> sizes{Size<Batch>{1}, Size<Time>{2}, Size<Prime<Tag>>{2}, Size<Tag>{3}};
  try {
    viterbi<Tag>(zeros<float, Space>(Shape<Time, Tag, Batch>{sizes}),
                 zeros<float, Space>(Shape<Tag, Prime<Tag>>{sizes}));
  } catch (const ShapeError&) {
    return true;
  }
  return false;
}

/// Prints the verdict, and gives the program's exit status.
template <class Space>
int check() {
  // More sequences than a block of the GPU has threads.
  std::vector<std::int64_t> many(150);
  for (std::size_t b = 0; b < many.size(); ++b) many[b] = static_cast<std::int64_t>(b * 3 % 5);
  const bool agree = finds_best_paths<float, Space>({6, 0, 1, 4}, 4) && finds_best_paths<float, Space>(many, 3) &&
                     finds_best_paths<float, Space>({}, 2) && finds_best_paths<float, Space>({2}, 1) &&
                     finds_best_paths<Half, Space>({5, 2}, 3) && refuses_oblong_moves<Space>();
  std::cout << (agree ? "viterbi finds the best of all paths.\n" : "viterbi is wrong.\n");
  return agree ? 0 : 1;
}

}  // namespace tagging
