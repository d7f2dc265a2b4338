// Sequences of labels. Those whose lengths depend on the labels are decided on the host.
#pragma once

#include <axial/ops/index/filter.hpp>
#include <axial/ops/math/reduce.hpp>
#include <axial/ops/sequence/lengths.hpp>
#include <axial/rules/sequence.hpp>

namespace axial {
namespace detail {

/// The labels that are not `removed`, nor, with `collapses`, repeats of the one before.
Selection kept_labels(const Sequences& labels, bool collapses, const std::vector<std::int64_t>& removed);

template <class X, class A, class To>
struct LabelFilter {
  using Along = AxisOrVoid<AxisFor<Dense<X>, A>>;
  using Out = mp_if<std::is_same<A, To>, Along, To>;
  using Rule = FirstError<AxisFor<Dense<X>, A>, Filtering<X, Along, Out, X, Integers>>;

  template <class Labels>
  static auto apply(const char* operation, const Labels& x, bool collapses, const std::vector<std::int64_t>& removed) {
    using Plan = Picking<shape_t<X>, Along, Out>;
    return Plan::take(
        operation, x,
        kept_labels(detail::sequences_of<typename Plan::Over, Along>(operation, x, Shape<>{}), collapses, removed));
  }
};

/// Throws `IndexError` unless `label` is a position of `axis`.
void check_label(const char* operation, Signature axis, std::int64_t label, std::int64_t size);
/// The same for each sequence along `axis`.
void check_label(const char* operation, const Dims& dims, int axis, std::int64_t label);

/// For each output position, the input position at the same part of the way, in rows of `size`.
PickTable linear_alignments(const char* operation, Signature in, const std::vector<std::int64_t>& inputs,
                            std::vector<std::int64_t> outputs, std::int64_t size);

/// Writes `targets` spread evenly over sequences of the `lengths`, with `blank` between them. `out` has their type, and
/// a row of `size` for each.
void spread_labels(const Sequences& targets, const std::vector<std::int64_t>& lengths, std::int64_t blank, void* out,
                   std::int64_t size);

/// The shape of one entry along `Out` for each sequence along `A` or `B`.
template <class S, class A, class B, class Out>
using Aligned = FirstError<
    AllPresent<S, mp_list<A, B>>,
    MakeShape<mp_push_back<Within<AxesOf<S>, mp_append<ParentsIn<AxesOf<S>, A>, ParentsIn<AxesOf<S>, B>>>, Out>>>;

/// The length along `A` of `whole` for each point of the other axes of `S`, in which those come first.
template <class A, class S, class Whole>
std::vector<std::int64_t> lengths_for(const Whole& whole) {
  return lengths_over(detail::dims(whole), axis_position_v<Whole, A>, axis_set<AxesOf<Whole>, mp_pop_back<AxesOf<S>>>);
}

struct TargetsConsumeTime {};

}  // namespace detail

/// The labels along `A`, by default the time axis, without the repeats of the one before. They lie along `To`.
template <class A = TimeRole, class To = A, class X, detail::if_shaped<X> = 0>
auto batched_uniq(const X& labels) {
  using Plan = detail::LabelFilter<X, A, To>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<typename Plan::Rule>)
    return detail::reject<typename Plan::Rule>(sizeof(detail::Raised<typename Plan::Rule, X>), __func__, labels);
  else
    return Plan::apply("batched_uniq", labels, true, {});
}

/// The same without all those that are among `removed`.
template <class A = TimeRole, class To = A, class X, detail::if_shaped<X> = 0>
auto remove_labels(const X& labels, [[maybe_unused]] const std::vector<std::int64_t>& removed) {
  using Plan = detail::LabelFilter<X, A, To>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<typename Plan::Rule>)
    return detail::reject<typename Plan::Rule>(sizeof(detail::Raised<typename Plan::Rule, X>), __func__, labels);
  else
    return Plan::apply("remove_labels", labels, false, removed);
}

/// Each label's entry in `table`, which has the axis that they index and no other, in the order of `labels`.
template <class Labels, class Table, detail::if_operand<Labels, Table> = 0>
auto map_labels(const Labels& labels, const Table& table) {
  using A = detail::IndexedAxis<element_t<Labels>>;
  using Rule = detail::FirstError<detail::Dense<Labels>, detail::Dense<Table>,
                                  detail::Require<detail::is_index_v<element_t<Labels>>, errors::NotAnIndex<A>>,
                                  detail::Present<shape_t<Table>, A>, rules::Transpose<shape_t<Table>, A>,
                                  detail::SameSpace<Labels, Table>, shape_t<Labels>>;
  const detail::AsOne<Labels, Table> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, Labels, Table>), __func__, labels, table);
  else
    return detail::gathered<Rule>("map_labels", table, labels);
}

/// The best label along `Classes` of each frame, without repeats and then without `blank`, by default the last label.
template <class Classes, class A = TimeRole, class To = A, class X, class... Blank, detail::if_shaped<X> = 0>
auto ctc_greedy_decode(const X& logits, [[maybe_unused]] Blank... blank) {
  using Best = detail::FirstError<detail::Present<detail::Dense<X>, Classes>, rules::Reduce<detail::Dense<X>, Classes>>;
  using Plan = detail::LabelFilter<detail::TensorOf<Index<Classes>, space_t<X>, Best>, A, To>;
  using Rule = detail::FirstError<Best, detail::Accepts<Index<Classes>, Blank>..., typename Plan::Rule>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, logits);
  } else {
    const char* const operation = "ctc_greedy_decode";
    std::int64_t label = axial::size<Classes>(logits) - 1;
    ((label = detail::to_element<Index<Classes>>(operation, blank).value), ...);
    constexpr bool blank_varies = is_ragged_v<Classes> && sizeof...(Blank) == 0;
    if (!blank_varies) detail::check_label(operation, detail::dims(logits.shape()), axis_position_v<X, Classes>, label);
    auto best = axial::argmax<Classes>(logits);
    if constexpr (blank_varies) {
      // Each sequence has a last label of its own.
      const auto last =
          axial::cast<Index<Classes>>(detail::lengths_in<Classes, space_t<X>>(operation, logits.shape()) - 1);
      best = axial::where(best == last, Index<Classes>{label}, best);
    }
    return Plan::apply(operation, best, true, {label});
  }
}

/// For each position along `Out` of a shape, the position along `In` at the same part of its sequence. Given a tensor,
/// the result is in its space.
template <class In, class Out, class Space = void, class X, detail::if_shaped<X> = 0>
auto get_linear_alignment_out_to_in_indices(const X& x) {
  using Rule = detail::Aligned<shape_t<X>, In, Out, Out>;
  const detail::AsOne<Space, X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, Space, X>), __func__, x);
  } else {
    const char* const operation = "get_linear_alignment_out_to_in_indices";
    const auto& whole = detail::shape_of(x);
    return detail::from_table<Index<In>, detail::mp_if<std::is_void<Space>, space_t<X>, Space>>(
        detail::derive<Rule>(operation, whole),
        detail::linear_alignments(operation, &detail::signature_of<In>, detail::lengths_for<In, Rule>(whole),
                                  detail::lengths_for<Out, Rule>(whole), axial::size<Out>(whole)));
  }
}

/// An option of `get_rnnt_linear_aligned_output`: each target takes a frame, so the result lies along `In`.
inline constexpr detail::TargetsConsumeTime targets_consume_time{};

/// The `targets` along `Target` spread evenly among one `blank` for each frame along `In` of `input`, a shape or
/// tensor. The result lies along `Concat<In, Target>`.
template <class In, class Target, class X, class Labels, class Blank, class... Option, detail::if_shaped<X> = 0>
auto get_rnnt_linear_aligned_output([[maybe_unused]] const X& input, [[maybe_unused]] const Labels& targets,
                                    [[maybe_unused]] Blank blank, Option... /*option*/) {
  using Out = detail::mp_if_c<sizeof...(Option) == 0, Concat<In, Target>, In>;
  using Frames = rules::SequenceMask<shape_t<X>, In>;
  using Both = detail::FirstError<Frames, detail::Present<detail::Dense<Labels>, Target>,
                                  rules::CommonData<Frames, shape_t<Labels>>>;
  using Result = detail::Aligned<Both, In, Target, Out>;
  using Rule = detail::FirstError<
      Result, detail::Fits<shape_t<Labels>, detail::Aligned<Both, In, Target, Target>>,
      detail::OfKind<detail::Stored<element_t<Labels>>, detail::Integers>, detail::Accepts<element_t<Labels>, Blank>,
      detail::Require<std::is_same_v<Option, detail::TargetsConsumeTime>, errors::BadOption<Option>>..., Result>;
  const detail::AsOne<X, Labels> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Labels>), __func__, input, targets);
  } else {
    const char* const operation = "get_rnnt_linear_aligned_output";
    using Over = detail::mp_pop_back<detail::AxesOf<Rule>>;
    const auto whole = detail::derive<Both>(operation, detail::shape_of(input), targets.shape());
    const auto over = detail::derive<detail::ToShape<Over>>(operation, whole);
    const detail::Sequences labels = detail::sequences_of<Over, Target>(operation, targets, over);
    std::vector<std::int64_t> lengths = detail::lengths_for<In, Rule>(whole);
    for (std::size_t i = 0; i < lengths.size(); ++i)
      lengths[i] = lengths[i] < 0 ? 0 : lengths[i] + (sizeof...(Option) == 0 ? labels.lengths[i] : 0);
    const Size<Out> size{axial::size<In>(whole) + (sizeof...(Option) == 0 ? labels.size : 0)};
    Rule shape{over, size};
    if constexpr (is_ragged_v<Out>) {
      const detail::DimsWriter to = detail::writer(operation, shape);
      constexpr int last = rank_v<Rule> - 1;
      to.set_table(last, to.make_table(last, to.tabulate(last, [&](const detail::Point& point) {
        return lengths[detail::number_of(to, detail::bit(last) - 1, point)];
      })));
    }
    const auto label = detail::kernels::bit_cast<detail::Stored<element_t<Labels>>>(
        detail::to_element<element_t<Labels>>(operation, blank));
    auto out = detail::uninitialized<element_t<Labels>, Host>(operation, std::move(shape));
    detail::spread_labels(labels, lengths, label, out.data(), size.value);
    return detail::send<space_t<Labels>>(std::move(out));
  }
}

}  // namespace axial
