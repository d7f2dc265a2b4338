// The loss of connectionist temporal classification.
#pragma once

#include <axial/backend/host/ctc.hpp>
#include <axial/grad/ctc_plan.hpp>
#include <axial/grad/custom_gradient.hpp>
#include <axial/ops/sequence/labels.hpp>
#include <axial/ops/sequence/loss.hpp>

namespace axial {
namespace detail {

struct ZeroInfinity {};

template <class Classes, class... Options>
using CtcOptions = FirstError<
    Require<(0 + ... + int{is_scalar_v<Options>}) <= 1, errors::BadCtcOption<Index<Classes>>>,
    Require<mp_contains<mp_list<PerEntry, ZeroInfinity, Index<Classes>>, Options>::value || is_integer_v<Options>,
            errors::BadCtcOption<Options>>...>;

template <class Logits, class Labels, class A>
struct CtcAxes {
  using Classes = IndexedAxis<element_t<Labels>>;
  using Frames = AxisOrVoid<AxisFor<Dense<Logits>, A>>;
  /// The axes that tell the sequences apart.
  using Over = Without<AxesOf<Logits>, mp_list<Frames, Classes>>;
  using Others = Without<AxesOf<Labels>, Over>;
  using Target = FrontOr<Others>;
  using Rule =
      FirstError<Dense<Logits>, Dense<Labels>, Require<is_index_v<element_t<Labels>>, errors::NotAnIndex<Classes>>,
                 AxisFor<Dense<Logits>, A>, AllPresent<shape_t<Logits>, mp_list<Frames, Classes>>,
                 NotPacked<shape_t<Logits>, Frames>, Childless<shape_t<Logits>, Frames>,
                 Childless<shape_t<Logits>, Classes>,
                 Require<mp_size<Others>::value == 1, errors::NoLabelSequence<shape_t<Labels>, shape_t<Logits>>>,
                 Present<shape_t<Labels>, Target>, NotPacked<shape_t<Labels>, Target>,
                 Childless<shape_t<Labels>, Target>, rules::Loss<ToShape<Over>, rules::Select<shape_t<Labels>, Target>>,
                 SameSpace<Logits, Labels>, OfKind<element_t<Logits>, fn::Floats>, ToShape<Over>>;
};

/// What the way forward leaves for the way back.
struct CtcMemo {
  std::optional<CtcPlan> plan;
  Allocation shares{};
};

template <class Call, class Out, class... Inputs>
void run_lattices([[maybe_unused]] const CtcPlan& plan, [[maybe_unused]] const Call& call, const Out& out,
                  [[maybe_unused]] const Inputs&... inputs) {
  using Space = space_t<Out>;
  if constexpr (is_traced_v<Space>)
    trace::record("ctc_loss", plan.work(std::is_same_v<Call, kernels::CtcLosses> ? 6 : 3),
                  trace::arguments_of(out, inputs...));
  else if constexpr (has_fused_calls_v<Space>)
    Backend<Space>::run("ctc_loss", call, kernels::Known<>{}, out.shape(), out, inputs...);
  else
    kernels::cpu::run(call);
}

/// The loss of each sequence of `logs`, which are dense. `memo` is null if no gradient is needed.
template <class Axes, class Logs, class Labels>
TensorLike<Logs, typename Axes::Rule> lattice_losses(const Logs& logs, const Labels& labels,
                                                     const CtcSettings& settings, CtcMemo* memo) {
  using Space = space_t<Logs>;
  using Real = element_t<Logs>;
  using Over = typename Axes::Over;
  const char* const operation = "ctc_loss";
  // The labels' own axis has no place in the result, even if it has the name of the frames.
  auto losses = detail::uninitialized<Real, Space>(
      operation, detail::derive<typename Axes::Rule>(operation, logs.shape(), labels.shape()));
  Sequences listed{};
  if constexpr (is_traced_v<Space>) {
    const auto whole =
        detail::joint<mp_push_back<Over, typename Axes::Target>>(operation, losses.shape(), labels.shape());
    listed.lengths =
        lengths_over(detail::dims(whole), rank_v<typename Axes::Rule>, bit(rank_v<typename Axes::Rule>) - 1);
  } else {
    listed = detail::sequences_of<Over, typename Axes::Target>(operation, labels, losses.shape());
  }
  CtcPlan plan(detail::dims(logs.shape()), kernel_type<Real>, settings, listed);
  if (memo) memo->shares = Backend<Space>::allocate(operation, plan.share_count(), sizeof(Real));
  const kernels::CtcLosses call{plan.lattices(memo ? memo->shares.data : nullptr), logs.data(), losses.data(),
                                settings.zeroes_infinity};
  detail::run_lattices(plan, call, losses, logs, labels);
  if (memo) memo->plan = std::move(plan);
  return losses;
}

template <class Adjoint, class Logs>
TensorLike<Logs, shape_t<Logs>> lattice_adjoint(const Adjoint& of_losses, const Logs& logs, const CtcMemo& memo) {
  const TensorLike<Logs, shape_t<Adjoint>> dense(of_losses);
  auto adjoint = detail::uninitialized<element_t<Logs>, space_t<Logs>>("ctc_loss", logs.shape());
  detail::copy_over("ctc_loss", adjoint.shape(), adjoint, Scalar<element_t<Logs>>{0});
  const kernels::CtcAdjoint call{memo.plan->lattices(memo.shares.data), dense.data(), adjoint.data()};
  detail::run_lattices(*memo.plan, call, adjoint, dense, logs);
  return adjoint;
}

template <class Axes, class Logs, class Labels>
auto sequence_losses(const Logs& logs, const Labels& labels, const CtcSettings& settings) {
  using Space = space_t<Logs>;
  if constexpr (is_grad_v<Space>) {
    const auto memo = std::make_shared<CtcMemo>();
    return axial::custom_gradient(
        [memo, settings](const auto& x, const auto& ids) {
          return detail::lattice_losses<Axes>(x, ids, settings, memo.get());
        },
        [memo](const auto& adjoint, const auto& x, const auto& /*ids*/) {
          return detail::lattice_adjoint(adjoint, x, *memo);
        })(logs, labels);
  } else if constexpr (is_traced_v<Space> || has_fused_calls_v<Space> || SpaceTraits<Space>::is_host_addressable) {
    return detail::lattice_losses<Axes>(logs, labels, settings, nullptr);
  } else {
    return axial::to<Space>(detail::lattice_losses<Axes>(axial::to<Host>(logs), labels, settings, nullptr));
  }
}

}  // namespace detail

/// An option of `ctc_loss`: a sequence without an alignment has the loss 0, and not infinity.
inline constexpr detail::ZeroInfinity zero_infinity{};

/// Minus the logarithm of the probability that the frames along `A` of `logits`, by default the time axis, spell the
/// `labels`. Those name the axis of the classes, and have the logits' other axes and one of their own. The result is
/// the mean over the sequences. The options are a blank, by default the last class, `zero_infinity` and `per_entry`.
///
/// A sequence without an alignment has an infinite loss, and the gradient 0. A label that is the blank or no class
/// throws `IndexError`.
template <class A = TimeRole, class Logits, class Labels, class... Option, detail::if_operand<Logits, Labels> = 0>
auto ctc_loss(const Logits& logits, const Labels& labels, [[maybe_unused]] Option... option) {
  using Axes = detail::CtcAxes<Logits, Labels, A>;
  using Classes = typename Axes::Classes;
  using Rule = detail::FirstError<typename Axes::Rule, detail::CtcOptions<Classes, Option...>,
                                  detail::Averaging<typename Axes::Rule, Option...>>;
  const detail::AsOne<Logits, Labels> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, Logits, Labels>), __func__, logits, labels);
  } else {
    detail::CtcSettings settings{};
    settings.frames = axis_position_v<Logits, typename Axes::Frames>;
    settings.classes = axis_position_v<Logits, Classes>;
    settings.zeroes_infinity = (std::is_same_v<Option, detail::ZeroInfinity> || ...);
    [[maybe_unused]] const auto take = [&](auto given) {
      if constexpr (detail::is_scalar_v<decltype(given)>)
        settings.blank = detail::to_element<Index<Classes>>("ctc_loss", given).value;
    };
    (take(option), ...);
    return detail::loss_of<element_t<Logits>>(
        detail::sequence_losses<Axes>(detail::log_probabilities<Classes>(logits), labels, settings), option...);
  }
}

}  // namespace axial
