// An operation that is not in the library, from public names only: the best tags of a linear-chain CRF.
#pragma once

#include <axial/custom.hpp>

namespace tagging {

using namespace axial;

AXIAL_DEFINE_ERROR(BadTransitions,
                   "the transitions need exactly two axes. "
                   "Give them Prime<Tag> for the tag before, and Tag for the tag after.");
AXIAL_DEFINE_ERROR(RaggedTags, "all sequences must have the same tags. Make that axis Static<N> or Dynamic.");

/// The shape of the scores without `Tag`, if the operands fit.
template <class Tag, class Scores, class Moves, class S = custom::ShapeOf<Scores>, class M = custom::ShapeOf<Moves>>
using ViterbiRule =
    custom::FirstError<custom::Present<S, Tag>, custom::Exactly<S, Batch, Time, Tag>, M,
                       custom::Require<!is_error_v<custom::Exactly<M, Prime<Tag>, Tag>>, BadTransitions<M, Tag>>,
                       custom::Require<!is_ragged_v<Tag>, RaggedTags<Tag>>,  //
                       custom::Alike<Scores, Moves>, custom::HoldsFloats<Scores>, rules::Reduce<S, Tag>>;

/// The work for one sequence, on either processor. Its spans have a fixed order, whatever the caller's tensors have.
template <class Tag, class T>
struct Decoder {
  using Real = custom::Computed<T>;

  StridedSpan<Index<Tag>, Batch, Time> tags;
  /// The total of the best path that has this tag at this time.
  Span<Real, Batch, Time, Tag> totals;
  StridedSpan<const T, Batch, Time, Tag> scores;
  StridedSpan<const T, Prime<Tag>, Tag> moves;

  AXIAL_HOST_DEVICE void operator()(Index<Batch> b) const {
    const auto times = scores.template indices<Time>(b);
    for (const auto t : times) {
      const Index<Time> before{t.value - 1};
      for (const auto tag : scores.template indices<Tag>()) {
        const Real reached = t.value == 0 ? 0 : total_via(b, before, best_at(b, before, &tag), &tag);
        totals(b, t, tag) = reached + static_cast<Real>(scores(b, t, tag));
      }
    }
    const Index<Tag>* next = nullptr;
    for (Index<Time> t{times.size() - 1}; t.value >= 0; --t.value) {
      tags(b, t) = best_at(b, t, next);
      next = &tags(b, t);
    }
  }

  /// The total of the best path through `tag`, with the move to `next` if there is one.
  AXIAL_HOST_DEVICE Real total_via(Index<Batch> b, Index<Time> t, Index<Tag> tag, const Index<Tag>* next) const {
    return totals(b, t, tag) + (next ? static_cast<Real>(moves(Index<Prime<Tag>>{tag.value}, *next)) : 0);
  }

  /// The first tag for which that is highest.
  AXIAL_HOST_DEVICE Index<Tag> best_at(Index<Batch> b, Index<Time> t, const Index<Tag>* next) const {
    Index<Tag> best{0};
    for (const auto tag : scores.template indices<Tag>()) {
      if (total_via(b, t, tag, next) > total_via(b, t, best, next)) best = tag;
    }
    return best;
  }
};

/// cuda.cu has the overload for `Cuda`.
template <class Work>
void for_each_sequence(Host /*space*/, std::int64_t count, const Work& work) {
  for (std::int64_t b = 0; b < count; ++b) work(Index<Batch>{b});
}

template <class Tag, class T, class Space>
void decode(const AnyOrder<Index<Tag>, Space, Batch, Time>& tags,
            const AnyOrder<const T, Space, Batch, Time, Tag>& scores,
            const AnyOrder<const T, Space, Prime<Tag>, Tag>& moves) {
  auto totals = custom::allocate<Shape<Batch, Time, Tag>, custom::Computed<T>>("viterbi", scores);
  for_each_sequence(Space{}, size<Batch>(tags),
                    Decoder<Tag, T>{tags.span(), totals.span(), scores.span(), moves.span()});
}

/// For `scores[Batch, Time, Tag]` and `moves[Prime<Tag>, Tag]`, each in any order, the ids `[Batch, Time]` of the tags
/// whose scores and moves have the highest sum in their sequence.
template <class Tag, class Scores, class Moves>
auto viterbi(const Scores& scores, const Moves& moves) {
  using Rule = ViterbiRule<Tag, Scores, Moves>;
  if constexpr (is_error_v<Rule>) {
    return custom::reject<Rule>("viterbi", scores, moves);
  } else {
    auto tags = custom::allocate<Rule, Index<Tag>>("viterbi", scores, moves);
    if (size<Tag>(moves) == 0 || size<Prime<Tag>>(moves) != size<Tag>(moves))
      throw ShapeError("viterbi: the transitions must be square and not empty, but are " + to_string(moves.shape()));
    using Space = space_t<Scores>;
    if constexpr (custom::has_elements_v<Space>) tagging::decode<Tag, element_t<Scores>, Space>(tags, scores, moves);
    return tags;
  }
}

}  // namespace tagging
