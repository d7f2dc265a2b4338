// Drawing tokens from logits.
#pragma once

#include <axial/ops/math/reduce.hpp>

namespace axial {

/// How `sample` draws from a row of logits. The first three apply in this order.
struct SampleOptions {
  /// Divides the logits. 0 takes the first largest one.
  double temperature = 1;
  /// Keeps the logits that are at least the k-th largest. 0 keeps all.
  std::int64_t top_k = 0;
  /// Keeps the fewest likeliest tokens that have this share of what is left, and at least one. Of equal logits, the
  /// first count as likelier.
  double top_p = 1;
  /// These two decide the random number. Keep the seed for a request, and count its draws in `step`.
  std::uint64_t seed = 0;
  std::int64_t step = 0;
};

namespace detail {

/// As a parameter, the vector itself would compete for `{0.8}`.
struct OptionsForEachRow {
  OptionsForEachRow(std::vector<SampleOptions> options) : list(std::move(options)) {}
  OptionsForEachRow(std::initializer_list<SampleOptions> options) : list(options) {}

  std::vector<SampleOptions> list;
};

/// Checks the options, and gives a sampling for each element of a result with the shape `rows`.
std::vector<kernels::Sampling> samplings_for(const Dims& rows, const SampleOptions& options);
std::vector<kernels::Sampling> samplings_for(const Dims& rows, const OptionsForEachRow& options);

/// Throws if the rows are too long, or if the replays of a capture would repeat the draws.
void check_sample(const kernels::DrawTokens& call, const std::vector<kernels::Sampling>& samplings, Signature axis,
                  bool may_be_captured);

template <class X, class Vocab, class... Steps>
struct SampledImpl {
  using Rows = rules::Reduce<Dense<X>, Vocab>;
  using type = FirstError<Present<Dense<X>, Vocab>, Childless<Dense<X>, Vocab>, OfKind<element_t<X>, fn::Floats>,
                          Dense<Steps>..., SameSpace<X, Steps...>, OfKind<element_t<Steps>, Integers>...,
                          Fits<shape_t<Steps>, Rows>..., Rows>;
  /// For rows that mix their positions into one seed.
  using ByPosition = FirstError<type, NoShards<Rows, errors::ShardedRandom>, Rows>;
};

template <class X, class Vocab, class... Steps>
using Sampled = typename SampledImpl<X, Vocab, Steps...>::type;

template <class S, class Vocab, class X, class Options, class Steps = Absent>
TensorOf<Index<Vocab>, space_t<X>, S> sampled(const X& logits, const Options& options, const Steps& steps = {}) {
  if constexpr (is_operand_v<Steps> && !std::is_same_v<element_t<Steps>, std::int64_t>) {
    return detail::sampled<S, Vocab>(logits, options, axial::cast<std::int64_t>(steps));
  } else {
    using Axes = AxesOf<X>;
    const char* const operation = "sample";
    const auto joint = detail::joint<Axes>(operation, logits.shape(), steps.shape());
    auto out = detail::uninitialized<Index<Vocab>, space_t<X>>(operation, detail::derive<S>(operation, joint));
    const std::vector<kernels::Sampling> samplings = detail::samplings_for(detail::dims(out.shape()), options);
    kernels::DrawTokens call;
    call.domain = detail::domain(joint);
    call.axis = axis_position_v<X, Vocab>;
    call.samplings = samplings.data();
    call.out = detail::operand<Axes>(operation, out);
    call.logits = detail::operand<Axes>(operation, logits);
    call.steps = detail::operand<Axes>(operation, steps);
    detail::check_sample(call, samplings, &signature_of<Vocab>, has_fused_calls_v<space_t<X>>);
    const kernels::BadRow bad =
        Backend<space_t<X>>::run(operation, call, kernels::Known<>{}, joint, out, logits, steps);
    if (bad.flaw != kernels::RowFlaw::none) fail_on_row(operation, &signature_of<Vocab>, bad);
    return out;
  }
}

template <class X, class... Steps>
using if_sampled = std::enable_if_t<sizeof...(Steps) <= 1, if_operand<X>>;

}  // namespace detail

/// Draws an `Index<Vocab>` from each row of `logits` along `Vocab`. Each row mixes its position on the other axes into
/// the seed, so rows draw independently; the first keeps the seed as it is. A logit of -infinity is never drawn. NaN, a
/// row with nothing to draw, and bad options throw `Error`.
///
/// `steps` is optional: a tensor of integers with some of the other axes, which are added to `options.step`. A captured
/// function needs it, so that its replays draw anew.
template <class Vocab, class X, class... Steps, detail::if_sampled<X, Steps...> = 0>
auto sample(const X& logits, [[maybe_unused]] const SampleOptions& options, const Steps&... steps) {
  using Rule = typename detail::SampledImpl<X, Vocab, Steps...>::ByPosition;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Steps...>), __func__, logits, steps...);
  else
    return detail::sampled<Rule, Vocab>(logits, options, steps...);
}

/// The same with the default options. As the logits are a pack, it loses to a user's own function with defaults.
template <class Vocab, class... X, detail::if_lone_operand<X...> = 0>
auto sample(const X&... logits) {
  using Logits = detail::mp_front<detail::mp_list<X...>>;
  using Rule = typename detail::SampledImpl<Logits, Vocab>::ByPosition;
  const detail::AsOne<Logits> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X...>), __func__, logits...);
  else
    return detail::sampled<Rule, Vocab>(logits..., SampleOptions{});
}

/// The same with a vector of `options`: one for each element of the result, in row-major order. A row's token then
/// depends only on its own logits, options and step.
template <class Vocab, class X, class... Steps, detail::if_sampled<X, Steps...> = 0>
auto sample(const X& logits, [[maybe_unused]] const detail::OptionsForEachRow& options, const Steps&... steps) {
  using Rule = detail::Sampled<X, Vocab, Steps...>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Steps...>), __func__, logits, steps...);
  else
    return detail::sampled<Rule, Vocab>(logits, options, steps...);
}

}  // namespace axial
