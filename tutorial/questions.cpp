// Predict the shape. Replace each Unanswered with the shape of the call's result, such as Shape<Batch, Out>, or with
// Refused if the call does not compile. The compiler marks the answers in order, and stops at the first that is not
// right. Each Result is the rule that the call uses.
#ifndef AXIAL_VERSION_MAJOR  // Unless the header is pasted above.
#include "axial_shape.hpp"
#endif

using namespace axial;

struct Hidden : Static<6> {};
struct Out : Static<6> {};
struct Heads : Static<2> {};
struct Depth : Static<3> {};
struct Vocab : Dynamic {};
using Key = Prime<Time>;

// The shape of x, in all questions.
using X = Shape<Batch, Time, Hidden>;

struct Unanswered;
struct Refused;
template <int Number>
struct Question;

template <>
struct Question<1> {
  // copy_move_axis<Hidden, 1>(x)
  using Result = rules::MoveAxis<X, Hidden, 1>;
  using Answer = Unanswered;
};

template <>
struct Question<2> {
  // mean<Time>(x)
  using Result = rules::Reduce<X, Time>;
  using Answer = Unanswered;
};

template <>
struct Question<3> {
  // gain * x, for gain[Hidden]
  using Result = rules::Elementwise<Shape<Hidden>, X>;
  using Answer = Unanswered;
};

template <>
struct Question<4> {
  // a + b, for a[Time, Batch] and b[Batch, Time]
  using Result = rules::Elementwise<Shape<Time, Batch>, Shape<Batch, Time>>;
  using Answer = Unanswered;
};

template <>
struct Question<5> {
  // x + bias, for bias[Out]. Hidden and Out both have the size 6
  using Result = rules::Elementwise<X, Shape<Out>>;
  using Answer = Unanswered;
};

template <>
struct Question<6> {
  // dot<Hidden>(w, x), for w[Out, Hidden]
  using Result = rules::Dot<Shape<Out, Hidden>, X, Hidden>;
  using Answer = Unanswered;
};

template <>
struct Question<7> {
  // dot<Hidden>(x, x)
  using Result = rules::Dot<X, X, Hidden>;
  using Answer = Unanswered;
};

template <>
struct Question<8> {
  // dot<Hidden>(x, keys), for keys[Batch, Key, Hidden]
  using Result = rules::Dot<X, Shape<Batch, Key, Hidden>, Hidden>;
  using Answer = Unanswered;
};

template <>
struct Question<9> {
  // split<Hidden, Heads, Depth>(y), for y[Hidden, Batch]
  using Result = rules::Split<Shape<Hidden, Batch>, Hidden, Heads, Depth>;
  using Answer = Unanswered;
};

template <>
struct Question<10> {
  // merge<Depth, Heads>(y), for y[Heads, Batch, Depth]
  using Result = rules::Merge<Shape<Heads, Batch, Depth>, Depth, Heads>;
  using Answer = Unanswered;
};

template <>
struct Question<11> {
  // merge<Batch, Time>(x)
  using Result = rules::Merge<X, Batch, Time>;
  using Answer = Unanswered;
};

template <>
struct Question<12> {
  // copy_time_flattened(y), for y[Hidden, Time, Batch]
  using Result = rules::FlattenTime<Shape<Hidden, Time, Batch>>;
  using Answer = Unanswered;
};

template <>
struct Question<13> {
  // gather(table, ids), for table[Vocab, Hidden] and ids[Batch, Time] of Index<Vocab>
  using Result = rules::Gather<Shape<Vocab, Hidden>, Vocab, Shape<Batch, Time>>;
  using Answer = Unanswered;
};

template <>
struct Question<14> {
  // gather(x, ids), for ids[Batch] of Index<Time>
  using Result = rules::Gather<X, Time, Shape<Batch>>;
  using Answer = Unanswered;
};

template <>
struct Question<15> {
  // attention<Key, Hidden>(x, k, v), for k[Batch, Key, Hidden] and v[Batch, Key, Out]
  using Result = rules::Attention<X, Shape<Batch, Key, Hidden>, Shape<Batch, Key, Out>, Key, Hidden>;
  using Answer = Unanswered;
};

template <>
struct Question<16> {
  // attention<Time, Hidden>(x, x, x)
  using Result = rules::Attention<X, X, X, Time, Hidden>;
  using Answer = Unanswered;
};

template <>
struct Question<17> {
  // dot<Batch, Time>(x, d_y), for the adjoint d_y[Batch, Time, Out] of y = dot<Hidden>(x, w)
  using Result = rules::Dot<X, Shape<Batch, Time, Out>, Batch, Time>;
  using Answer = Unanswered;
};

template <>
struct Question<18> {
  // dot<Out>(w, d_y), for w[Hidden, Out] and the same d_y
  using Result = rules::Dot<Shape<Hidden, Out>, Shape<Batch, Time, Out>, Out>;
  using Answer = Unanswered;
};

template <>
struct Question<19> {
  // scatter_add(table.shape(), ids, d_x), for the adjoint d_x of x = gather(table, ids) in question 13
  using Result = rules::Scatter<Shape<Vocab, Hidden>, Vocab, Shape<Batch, Time>, X>;
  using Answer = Unanswered;
};

// The marking. It names a question only by its number, so that no message shows the answer.

constexpr int question_count = 19;

template <int Number>
constexpr bool is_right() {
  using Result = typename Question<Number>::Result;
  return std::is_same_v<typename Question<Number>::Answer, std::conditional_t<is_error_v<Result>, Refused, Result>>;
}

template <int Number = 1>
constexpr int first_open() {
  if constexpr (Number < question_count && is_right<Number>())
    return first_open<Number + 1>();
  else
    return Number;
}

template <int Number>
struct MarkQuestion {
  static constexpr bool is_answered = !std::is_same_v<typename Question<Number>::Answer, Unanswered>;
  static constexpr bool is_fine = !is_answered || is_right<Number>();
  static_assert(is_answered, "this question has no answer yet.");
  static_assert(is_fine, "that is not the answer to this question.");
};

// With -DQUESTION=5, only that one is marked.
#ifndef QUESTION
#define QUESTION first_open()
#endif
template struct MarkQuestion<QUESTION>;

int main() {}
