// Losses. Each is the mean over all valid entries, without axes, or with `per_entry` the entries themselves.
#pragma once

#include <axial/ops/index/gather.hpp>
#include <axial/ops/math/normalize.hpp>
#include <axial/ops/math/reduce.hpp>
#include <axial/ops/sequence/lengths.hpp>
#include <axial/rules/sequence.hpp>

namespace axial {
namespace detail {

struct PerEntry {};

template <class Option>
using LossOption = Require<std::is_same_v<Option, PerEntry>, errors::BadLossOption<Option>>;

/// The amount among the `options` of a loss, or `otherwise`.
template <class... Options>
double amount_in([[maybe_unused]] double otherwise, Options... options) {
  [[maybe_unused]] const auto take = [&](auto option) {
    if constexpr (std::is_arithmetic_v<decltype(option)>) otherwise = static_cast<double>(option);
  };
  (take(options), ...);
  return otherwise;
}

/// The same for a loss that takes an amount too.
template <class... Options>
using AmountOptions =
    FirstError<Require<mp_count_if<mp_list<Options...>, std::is_arithmetic>::value <= 1, errors::BadLossOption<double>>,
               mp_if<std::is_arithmetic<Options>, Ok, LossOption<Options>>...>;

/// Checks that this rank has all entries of a loss with the shape `S`, if it takes their mean.
template <class S, class... Options>
using Averaging = mp_if<mp_contains<mp_list<Options...>, PerEntry>, Ok, Unsharded<S, AxesOf<S>, errors::ShardedMean>>;

template <class A, class B>
using Comparing = FirstError<rules::Loss<Dense<A>, Dense<B>>, Alike<A, B>, OfKind<element_t<A>, fn::Floats>, Dense<A>>;

/// Checks that `Labels` has one id into an axis of `Scores` for each position of its other axes.
template <class Scores, class Labels, class A = IndexedAxis<element_t<Labels>>>
using Classifying =
    FirstError<Dense<Scores>, Dense<Labels>, Require<is_index_v<element_t<Labels>>, errors::NotAnIndex<A>>,
               rules::Loss<rules::Select<shape_t<Scores>, A>, shape_t<Labels>>, Childless<shape_t<Scores>, A>,
               SameSpace<Scores, Labels>, OfKind<element_t<Scores>, fn::Floats>, rules::Select<shape_t<Scores>, A>>;

/// The entries of a loss, or their mean, as `T`.
template <class T, class Entries, class... Options>
auto loss_of(const Entries& entries, Options... /*options*/) {
  if constexpr (mp_contains<mp_list<Options...>, PerEntry>::value)
    return axial::eval(axial::cast<T>(entries));
  else if constexpr (is_expression_v<Entries>)
    return detail::loss_of<T>(axial::eval(entries));
  else
    return detail::narrowed<T>(axial::mean<AllAxes>(entries));
}

/// `a - b` as an expression.
template <class A, class B>
auto difference_of(const char* operation, const A& a, const B& b) {
  detail::derive<shape_t<A>>(operation, a.shape(), b.shape());
  return detail::widened(a) - detail::widened(b);
}

/// Throws unless `0 <= value <= 1`.
void check_share(const char* operation, const char* name, double value);

void check_huber_delta(double delta);

/// The entropy of `1 - smoothing` on one class, and `low` on each of the others.
double target_entropy(double smoothing, double low);

template <class A, class X>
auto log_probabilities(const X& logits) {
  if constexpr (kernels::is_short_float(kernel_type<element_t<X>>))
    return axial::log_softmax<A>(axial::cast<float>(logits));
  else
    return axial::log_softmax<A>(logits);
}

/// Whether each class of `scores` is its entry's label, as an expression.
template <class Scores, class Labels>
auto is_label(const Scores& scores, const Labels& labels) {
  using A = IndexedAxis<element_t<Labels>>;
  const auto classes = axial::iota<A, space_t<Scores>>(detail::derive<Shape<A>>("Shape", scores.shape()));
  return axial::lazy(detail::repeated(classes, scores.shape())) == labels;
}

/// The `entries` of a cross entropy with label smoothing. `mean_log()` averages the log probabilities of the classes.
template <class Entries, class MeanLog>
Entries smoothed(Entries entries, double smoothing, const MeanLog& mean_log) {
  // A weight of 0 would not cancel the minus infinity of a masked class.
  if (smoothing == 1) axial::assign(entries, 0);
  if (smoothing != 0)
    axial::assign(entries, axial::lazy(entries) * (1 - smoothing) - axial::lazy(mean_log()) * smoothing);
  return entries;
}

/// The cross entropy against `1 - smoothing` on the label, and `smoothing` spread over all classes.
template <class S, class Logits, class Labels>
auto smoothed_entropy(const char* operation, const Logits& logits, const Labels& labels, double smoothing) {
  using A = IndexedAxis<element_t<Labels>>;
  const auto logs = detail::log_probabilities<A>(logits);
  return detail::smoothed(-detail::gathered<S>(operation, logs, labels), smoothing,
                          [&] { return axial::mean<A>(logs); });
}

}  // namespace detail

/// The last argument of a loss that is not to be averaged.
inline constexpr detail::PerEntry per_entry{};

/// `(a - b)^2`.
template <class A, class B, class... Option, detail::if_operand<A, B> = 0>
auto mse(const A& a, const B& b, [[maybe_unused]] Option... option) {
  using Rule = detail::FirstError<detail::Comparing<A, B>, detail::LossOption<Option>...,
                                  detail::Averaging<shape_t<A>, Option...>>;
  const detail::AsOne<A, B> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, A, B>), __func__, a, b);
  } else {
    const auto difference = detail::difference_of("mse", a, b);
    return detail::loss_of<element_t<A>>(difference * difference, option...);
  }
}

/// `|a - b|`.
template <class A, class B, class... Option, detail::if_operand<A, B> = 0>
auto l1_loss(const A& a, const B& b, [[maybe_unused]] Option... option) {
  using Rule = detail::FirstError<detail::Comparing<A, B>, detail::LossOption<Option>...,
                                  detail::Averaging<shape_t<A>, Option...>>;
  const detail::AsOne<A, B> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, A, B>), __func__, a, b);
  else
    return detail::loss_of<element_t<A>>(axial::abs(detail::difference_of("l1_loss", a, b)), option...);
}

/// Half the square of `a - b` up to a given distance, by default 1, and linear beyond.
template <class A, class B, class... Option, detail::if_operand<A, B> = 0>
auto huber_loss(const A& a, const B& b, [[maybe_unused]] Option... option) {
  using Rule = detail::FirstError<detail::Comparing<A, B>, detail::AmountOptions<Option...>,
                                  detail::Averaging<shape_t<A>, Option...>>;
  const detail::AsOne<A, B> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, A, B>), __func__, a, b);
  } else {
    const double delta = detail::amount_in(1, option...);
    detail::check_huber_delta(delta);
    const auto distance = axial::abs(detail::difference_of("huber_loss", a, b));
    const auto near = axial::minimum(distance, delta);
    return detail::loss_of<element_t<A>>(near * (distance - near * 0.5), option...);
  }
}

/// `-t * log(p) - (1 - t) * log(1 - p)` for probabilities `p` and targets `t`. No logarithm counts as less than -100.
template <class P, class Targets, class... Option, detail::if_operand<P, Targets> = 0>
auto binary_log_loss(const P& probabilities, const Targets& targets, [[maybe_unused]] Option... option) {
  using Rule = detail::FirstError<detail::Comparing<P, Targets>, detail::LossOption<Option>...,
                                  detail::Averaging<shape_t<P>, Option...>>;
  const detail::AsOne<P, Targets> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, P, Targets>), __func__, probabilities, targets);
  } else {
    detail::derive<shape_t<P>>("binary_log_loss", probabilities.shape(), targets.shape());
    const auto p = detail::widened(probabilities);
    const auto t = detail::widened(targets);
    return detail::loss_of<element_t<P>>(
        axial::maximum(axial::log(1 - p), -100) * (t - 1) - axial::maximum(axial::log(p), -100) * t, option...);
  }
}

/// The sum of `max(0, margin + score - the label's score)` over the other classes. The labels name their axis, and
/// the margin is 1 unless it is given.
template <class Scores, class Labels, class... Option, detail::if_operand<Scores, Labels> = 0>
auto hinge_loss(const Scores& scores, const Labels& labels, [[maybe_unused]] Option... option) {
  using Result = detail::Classifying<Scores, Labels>;
  using Rule = detail::FirstError<Result, detail::AmountOptions<Option...>, detail::Averaging<Result, Option...>>;
  const detail::AsOne<Scores, Labels> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, Scores, Labels>), __func__, scores, labels);
  } else {
    using A = detail::IndexedAxis<element_t<Labels>>;
    const auto right = detail::widened(detail::gathered<Result>("hinge_loss", scores, labels));
    const auto excess =
        axial::eval(axial::where(detail::is_label(scores, labels), 0,
                                 axial::relu(detail::widened(scores) - right + detail::amount_in(1, option...))));
    return detail::loss_of<element_t<Scores>>(axial::sum<A>(excess), option...);
  }
}

/// Minus the logarithm of the softmax at the labels, which name their axis. A number after them is the label
/// smoothing: the share of the target that is spread evenly over all classes.
template <class Logits, class Labels, class... Option, detail::if_operand<Logits, Labels> = 0>
auto cross_entropy(const Logits& logits, const Labels& labels, [[maybe_unused]] Option... option) {
  using Result = detail::Classifying<Logits, Labels>;
  using Rule = detail::FirstError<Result, detail::AmountOptions<Option...>, detail::Averaging<Result, Option...>>;
  const detail::AsOne<Logits, Labels> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, Logits, Labels>), __func__, logits, labels);
  } else {
    const double smoothing = detail::amount_in(0, option...);
    detail::check_share("cross_entropy", "the smoothing", smoothing);
    return detail::loss_of<element_t<Logits>>(
        detail::smoothed_entropy<Result>("cross_entropy", logits, labels, smoothing), option...);
  }
}

/// The cross entropy against a distribution along `A`. A class with a target of 0 does not count.
template <class A, class Logits, class Targets, class... Option, detail::if_operand<Logits, Targets> = 0>
auto soft_cross_entropy(const Logits& logits, const Targets& targets, [[maybe_unused]] Option... option) {
  using Rule = detail::FirstError<detail::Present<detail::Comparing<Logits, Targets>, A>, detail::LossOption<Option>...,
                                  detail::Averaging<shape_t<Logits>, Option...>>;
  const detail::AsOne<Logits, Targets> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, Logits, Targets>), __func__, logits, targets);
  } else {
    detail::derive<shape_t<Logits>>("soft_cross_entropy", logits.shape(), targets.shape());
    const auto t = detail::widened(targets);
    auto terms = detail::log_probabilities<A>(logits);
    axial::assign(terms, axial::where(t == 0, 0, -axial::lazy(terms) * t));
    return detail::loss_of<element_t<Logits>>(axial::sum<A>(terms), option...);
  }
}

/// RETURNN's form of label smoothing, for each entry: `smoothing` goes to the other classes alone, and the entropy of
/// that target is subtracted, so that the best value is 0.
template <class Logits, class Labels, detail::if_operand<Logits, Labels> = 0>
auto smoothing_cross_entropy(const Logits& logits, const Labels& labels, [[maybe_unused]] double smoothing) {
  using A = detail::IndexedAxis<element_t<Labels>>;
  using Result = detail::Classifying<Logits, Labels>;
  const detail::AsOne<Logits, Labels> one(__func__);
  if constexpr (is_error_v<Result>) {
    return detail::reject<Result>(sizeof(detail::Raised<Result, Logits, Labels>), __func__, logits, labels);
  } else {
    const char* const operation = "smoothing_cross_entropy";
    if (detail::dims(logits.shape()).lengths(axis_position_v<Logits, A>))
      detail::fail<ShapeError>(operation, {"the classes along ", &detail::signature_of<A>, " may have no padding"});
    detail::check_share(operation, "the smoothing", smoothing);
    const std::int64_t classes = axial::size<A>(logits);
    const double share = classes > 1 ? smoothing : 0;
    const double low = classes > 1 ? share / static_cast<double>(classes - 1) : 0;
    auto logs = detail::log_probabilities<A>(logits);
    auto entries = -detail::gathered<Result>(operation, logs, labels);
    // A weight of 0 would not cancel the minus infinity of a masked class.
    if (share == 1) axial::assign(entries, 0);
    if (share != 0) {
      axial::assign(logs, axial::where(detail::is_label(logits, labels), 0, logs));
      axial::assign(entries, axial::lazy(entries) * (1 - share) - axial::lazy(axial::sum<A>(logs)) * low);
    }
    return detail::loss_of<element_t<Logits>>(axial::lazy(entries) - detail::target_entropy(share, low), per_entry);
  }
}

}  // namespace axial
