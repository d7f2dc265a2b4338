// Beam search. `Beam` carries the step that made it, so what was not reordered throws when it meets the new scores.
#pragma once

#include <axial/ops/index/offsets.hpp>
#include <axial/ops/index/scatter.hpp>
#include <axial/ops/index/top_k.hpp>
#include <axial/ops/layout/pad.hpp>
#include <axial/ops/layout/tile.hpp>
#include <axial/ops/sequence/attention.hpp>
#include <axial/ops/sequence/labels.hpp>
#include <axial/rules/sequence.hpp>

namespace axial {

/// What `beam_search` gives: for each new hypothesis, the one that it extends, its new label, and its score.
template <class SrcBeams, class Labels, class Scores>
struct SearchChoices {
  SrcBeams src_beams;
  Labels labels;
  Scores scores;
};

namespace detail {

struct KeepBeams {};

/// `Parts` is a tuple of the labels, and perhaps their source beams.
template <class Parts>
struct Gold {
  Parts parts;
};

/// A line of candidates from which the best are taken.
struct Search : Dynamic {};

struct Candidate : Dynamic {};

/// The candidates where the labels are ragged: those of each hypothesis follow the last valid one of the one before.
struct ValidCandidate : Ragged<Search> {};

/// The sizes of one step. With `keeps`, each hypothesis is a search of its own.
struct SearchSizes {
  SearchSizes(Signature axis, std::int64_t label_count, std::int64_t beams_in, std::int64_t beams_out, bool keeps);

  /// Takes the number of labels for each entry of the other axes, which is -1 in their padding.
  void set_label_counts(std::vector<std::int64_t> counts);
  /// The number of valid candidates of each search.
  std::vector<std::int64_t> candidate_counts() const;
  /// Where the labels of each entry of the other axes and each hypothesis start, in the lines of all searches.
  std::vector<std::int64_t> label_starts() const;

  /// The candidate for each search, from a label and a source beam for each entry of the other axes.
  std::vector<std::int64_t> gold_candidates(const std::vector<std::int64_t>& gold_labels,
                                            const std::vector<std::int64_t>& gold_sources) const;
  /// The first source beam of the search that each new hypothesis comes from.
  std::vector<std::int64_t> first_sources() const;

  Signature label_axis;
  std::int64_t labels;
  std::int64_t searches;
  std::int64_t sources;
  std::int64_t choices;
  /// Empty unless the labels are ragged.
  std::vector<std::int64_t> label_counts;
};

/// The mark of the `src_beams` of a new step, whose scores are of the step `source`. A search starts if that is none.
BeamMark next_mark(SearchStep source);

template <class X>
SearchStep step_of(const X& x) {
  return detail::beam_mark(detail::shape_of(x)).step;
}

Shape<Beam> beam_at(std::int64_t size, SearchStep step);

/// `absent` if `x` has no beam.
template <class X>
std::int64_t beam_size_of([[maybe_unused]] const X& x, [[maybe_unused]] std::int64_t absent) {
  if constexpr (has_axis_v<X, Beam>)
    return axial::size<Beam>(x);
  else
    return absent;
}

/// The integers of `x` on the host, repeated to fill `shape`.
template <class X, class S>
std::vector<std::int64_t> integers_over(const char* operation, const X& x, const S& shape) {
  std::vector<std::int64_t> values;
  const auto on_host = detail::peek(x);
  for (const auto value : axial::to_vector(detail::repeated(on_host, detail::derive<S>(operation, shape, x.shape()))))
    values.push_back(kernels::bit_cast<Stored<element_t<X>>>(value));
  return values;
}

/// The `count` best of each line. Where there are too few, the first candidate follows at minus infinity.
template <class T, class Space, class C>
auto best_candidates(const View<const T, Space, Search, C>& scores, std::int64_t count) {
  const float lowest = detail::scalar_math::minus_infinity;
  const std::int64_t missing = count - axial::size<C>(scores);
  auto best = axial::top_k<C>(scores, missing > 0 ? count - missing : count);
  if constexpr (is_ragged_v<C>) best = {axial::fill_padding(best.values, lowest), axial::fill_padding(best.indices, 0)};
  if (missing > 0) best = {axial::pad<C>(best.values, 0, missing, lowest), axial::pad<C>(best.indices, 0, missing)};
  return best;
}

/// The same with the `gold` candidate of each line last, and nowhere else. It overwrites that one's score.
template <class T, class Space, class C>
auto best_candidates(const View<T, Space, Search, C>& scores, std::int64_t count,
                     const std::vector<std::int64_t>& gold) {
  const auto ids = axial::from_values<Index<C>, Space>(Shape<Search>{scores.shape()}, gold);
  const auto gold_scores = detail::looked_up<C>("beam_search", ids.shape(), scores, ids, Trust::trusted);
  detail::scatter_into<false>("beam_search", scores, ids,
                              axial::full<T, Space>(Shape<>{}, detail::scalar_math::minus_infinity), Trust::trusted);
  auto best = detail::best_candidates<T, Space, C>(scores, count);
  axial::assign(axial::select(best.values, Index<C>{count - 1}), gold_scores);
  axial::assign(axial::select(best.indices, Index<C>{count - 1}), ids);
  return best;
}

/// `scores` as a line of candidates for each search. `valid` is their shape, with `Beam` and the labels `A` last.
template <class A, class X, class Arranged>
auto candidates_of(const X& scores, const Arranged& valid, const SearchSizes& sizes,
                   const Shape<Search, Candidate>& lines) {
  const char* const operation = "beam_search";
  auto dense = detail::filled<element_t<X>, space_t<X>>(operation, valid, detail::scalar_math::minus_infinity);
  if constexpr (is_ragged_v<A>) {
    const auto starts = axial::from_values<std::int64_t, space_t<X>>(
        detail::derive<rules::Select<Arranged, A>>(operation, valid), sizes.label_starts());
    Strides<rank_v<Arranged>> strides{};
    strides.back() = 1;
    detail::scatter_offsets(operation, detail::view_of(dense, valid, strides), detail::repeated(scores, valid), 1,
                            starts);
    const Shape<Search, ValidCandidate> ragged{lines, Size<ValidCandidate>{axial::size<Candidate>(lines)},
                                               Lengths<ValidCandidate>{sizes.candidate_counts()}};
    return detail::view_of(dense, ragged, detail::strides_of(ragged));
  } else {
    detail::copy_over(operation, valid, dense, scores, /*may_write_padding=*/true);
    return detail::view_of(dense, lines, detail::strides_of(lines));
  }
}

template <class X, class A, class... Options>
struct SearchPlan {
  using Shapes = BeamSearchImpl<Dense<X>, A>;
  using Labels = typename Shapes::Labels;
  using Others = ToShape<typename Shapes::Others>;
  using Golden = FrontOr<mp_copy_if_q<mp_list<Options...>, mp_bind_back<mp_similar, Gold<void>>>, Gold<std::tuple<>>>;
  static constexpr bool keeps = mp_contains<mp_list<Options...>, KeepBeams>::value;

  template <class Ids, class Axis>
  using Names = FirstError<
      Fits<shape_t<Ids>, Others>, SameSpace<X, Ids>,
      Require<std::is_same_v<element_t<Ids>, Index<Axis>>, errors::MixedElementTypes<Index<Axis>, element_t<Ids>>>>;
  using Parts = mp_rename<mp_front<Golden>, mp_list>;
  using Rule = FirstError<
      typename Shapes::type, Options..., OfKind<element_t<X>, fn::Floats>,
      NoneOf<mp_append<Without<mp_list<Options...>, mp_list<KeepBeams, Golden>>, Repeated<mp_list<Options...>>>,
             errors::BadSearchOption>,
      mp_apply<FirstError,
               mp_push_back<mp_transform<Names, Parts, mp_take<mp_list<Labels, Beam>, mp_size<Parts>>>, Ok>>,
      typename Shapes::type>;
};

template <class Plan, class X, class... GoldParts>
auto searched(const X& scores, std::int64_t beam_size, const std::tuple<GoldParts...>& gold) {
  const char* const operation = "beam_search";
  using S = typename Plan::Rule;
  using A = typename Plan::Labels;
  using Others = typename Plan::Others;
  using Arranged = ToShape<mp_push_back<AxesOf<Others>, Beam, A>>;
  const std::int64_t beams_in = detail::beam_size_of(scores, 1);
  SearchSizes sizes(&signature_of<A>, axial::size<A>(scores), beams_in, beam_size, Plan::keeps);
  const auto others = detail::derive<Others>(operation, scores.shape());
  const Shape<Search, Candidate> lines{Size<Search>{detail::element_count(others) * sizes.searches},
                                       Size<Candidate>{sizes.sources * sizes.labels}};
  const auto best = [&] {
    // On the host, what is found in the padding of the other axes costs less than filling that.
    constexpr bool is_in_lines =
        std::is_same_v<space_t<X>, Host>
            ? std::is_same_v<X, TensorLike<X, ToShape<Within<AxesOf<Arranged>, AxesOf<X>>>>> && !is_ragged_v<A>
            : std::is_same_v<X, TensorLike<X, Arranged>> && !mp_any_of<AxesOf<X>, IsRagged>::value;
    if constexpr (is_in_lines && sizeof...(GoldParts) == 0) {
      return detail::best_candidates(detail::view_of(scores, lines, detail::strides_of(lines)), sizes.choices);
    } else {
      const auto valid = detail::derive<Arranged>(operation, scores.shape(), detail::beam_at(beams_in, {}));
      if constexpr (is_ragged_v<A>)
        sizes.set_label_counts(lengths_over(detail::dims(valid), rank_v<Arranged> - 1, bit(rank_v<Others>) - 1));
      const auto flat = detail::candidates_of<A>(scores, valid, sizes, lines);
      if constexpr (sizeof...(GoldParts) == 0) {
        return detail::best_candidates(ConstView<decltype(flat)>(flat), sizes.choices);
      } else {
        std::vector<std::int64_t> sources;
        if constexpr (sizeof...(GoldParts) == 2) sources = detail::integers_over(operation, std::get<1>(gold), others);
        return detail::best_candidates(
            flat, sizes.choices,
            sizes.gold_candidates(detail::integers_over(operation, std::get<0>(gold), others), sources));
      }
    }
  }();

  const BeamMark mark = next_mark(!has_axis_v<X, Beam>                 ? single_hypothesis
                                  : detail::step_of(scores).is_known() ? detail::step_of(scores)
                                                                       : unmarked_hypotheses);
  const Shape<Beam> beam = detail::beam_at(beam_size, mark.step);
  const S shape = detail::derive<S>(operation, others, beam);
  const auto strides =
      detail::strides_for<S>(detail::derive<ToShape<mp_push_back<AxesOf<Others>, Beam>>>(operation, shape));
  const auto ids = axial::cast<std::int64_t>(axial::lazy(detail::view_of(best.indices, shape, strides)));
  const auto labels = [&] {
    if constexpr (is_ragged_v<A>)
      return axial::from_values<std::int64_t, space_t<X>>(others, sizes.label_counts);
    else
      return sizes.labels;
  }();
  // An integer division could fail, for which a GPU would have to be waited for.
  const auto source = [&] {
    if constexpr (is_ragged_v<A>)
      return axial::cast<std::int64_t>((axial::cast<double>(ids) + 0.5) / axial::cast<double>(axial::lazy(labels)));
    else
      return axial::cast<std::int64_t>((axial::cast<double>(ids) + 0.5) / labels);
  }();
  return SearchChoices<TensorOf<Index<Beam>, space_t<X>, S>, TensorOf<Index<A>, space_t<X>, S>, TensorLike<X, S>>{
      axial::eval(axial::cast<Index<Beam>>(
          source + axial::from_values<std::int64_t, space_t<X>>(detail::marked(beam, mark), sizes.first_sources()))),
      axial::eval(axial::cast<Index<A>>(ids - source * labels)), detail::view_of(best.values, shape, strides)};
}

template <class X, class Src>
using Reordering = FirstError<
    Dense<X>, Dense<Src>, SameSpace<X, Src>, Unsharded<shape_t<X>, mp_list<Beam>>,
    Require<std::is_same_v<element_t<Src>, Index<Beam>>, errors::MixedElementTypes<Index<Beam>, element_t<Src>>>,
    mp_if_c<has_axis_v<X, Beam>, rules::Gather<shape_t<X>, Beam, shape_t<Src>>,
            FirstError<Present<shape_t<Src>, Beam>, MakeShape<mp_fold<AxesOf<Src>, AxesOf<X>, WithAxis>>>>>;

/// Makes `latest` the later of itself and `beam`.
void combine_beams(Shape<Beam>& latest, bool& has_beam, const Shape<Beam>& beam);

}  // namespace detail

/// An option of `beam_search`: each hypothesis is extended by its own best labels, and none is dropped.
inline constexpr detail::KeepBeams keep_beams{};

/// An option of `beam_search`: the last hypothesis takes these labels, whatever they score, and no other repeats it.
/// It extends `src_beams`, by default the last one.
template <class... Ids, detail::if_operand<Ids...> = 0>
auto gold(const Ids&... labels_and_src_beams) {
  using Rule =
      detail::FirstError<detail::Dense<Ids>...,
                         detail::Require<sizeof...(Ids) <= 2, errors::BadSearchOption<detail::mp_list<Ids...>>>>;
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, Ids...>), __func__, labels_and_src_beams...);
  else
    return detail::Gold<std::tuple<detail::ConstView<Ids>...>>{{labels_and_src_beams...}};
}

/// One step of a search: the `beam_size` best of all hypotheses along `Beam` and labels along `A`, best first. The
/// scores are those of whole hypotheses; without `Beam` they extend a single one. `A` may be left out if it is the only
/// other axis but the batch. Where there are too few candidates, the rest score minus infinity. Padding is no
/// candidate, and a sequence without labels throws `ShapeError`.
template <class A = void, class X, class... Options, detail::if_shaped<X> = 0>
auto beam_search(const X& scores, [[maybe_unused]] std::int64_t beam_size, const Options&... options) {
  using Plan = detail::SearchPlan<X, A, Options...>;
  using Rule = typename Plan::Rule;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::all_failed(SearchChoices<Invalid, Invalid, Invalid>{},
                              detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, scores, options...));
  } else {
    return detail::searched<Plan>(scores, beam_size, detail::find_option<typename Plan::Golden>(options...).parts);
  }
}

/// `x` for each new hypothesis, from the one that it extends. What has no `Beam` yet is repeated along it. It throws
/// `ShapeError` if `x` is of another step than the scores that gave `src_beams`.
template <class X, class Src, detail::if_operand<X> = 0>
auto select_src_beams([[maybe_unused]] const X& x, [[maybe_unused]] const Src& src_beams) {
  using Rule = detail::Reordering<X, Src>;
  [[maybe_unused]] const char* const operation = "select_src_beams";
  const detail::AsOne<X, Src> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Src>), __func__, x, src_beams);
  else if constexpr (has_axis_v<X, Beam>)
    return detail::gathered<Rule>(operation, x, src_beams);
  else
    return detail::Relayout<X>::apply(operation, x,
                                      detail::marked(detail::derive<Rule>(operation, x.shape(), src_beams.shape()),
                                                     {detail::step_of(src_beams), {}}));
}

/// The scores of the next labels, where each hypothesis that has `ended` can only take `end_label`, at no cost.
template <class X, class Ended, class I, detail::if_shaped<X> = 0>
auto filter_ended_scores(const X& x, const Ended& ended, [[maybe_unused]] I end_label) {
  using A = detail::IndexedAxis<I>;
  using Others = detail::SelectAt<detail::Dense<X>, I>;
  using Rule = detail::FirstError<Others, detail::Fits<detail::Dense<Ended>, Others>, detail::SameSpace<X, Ended>,
                                  detail::OfKind<element_t<Ended>, detail::fn::Bools>,
                                  detail::OfKind<element_t<X>, detail::fn::Floats>>;
  const detail::AsOne<X, Ended> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Ended>), __func__, x, ended);
  } else {
    const char* const operation = "filter_ended_scores";
    const auto shape = detail::derive<shape_t<X>>(operation, x.shape(), ended.shape());
    detail::check_label(operation, detail::dims(x.shape()), axis_position_v<X, A>, end_label.value);
    auto only_end = detail::filled<element_t<X>, Host>(operation, Shape<A>{Size<A>{axial::size<A>(x)}},
                                                       detail::scalar_math::minus_infinity);
    only_end(end_label) = element_t<X>{};
    return axial::where(detail::repeated(ended, shape), detail::send<space_t<X>>(std::move(only_end)), x);
  }
}

/// The `Shape<Beam>` of the latest step among shapes and tensors, or `Shape<>` if none has a beam. Beams of different
/// searches, or of one step with different sizes, throw `ShapeError`.
template <class X, class... Others, detail::if_shaped<X> = 0>
auto get_combined_beam([[maybe_unused]] const X& x, [[maybe_unused]] const Others&... others) {
  using Rule = detail::FirstError<shape_t<X>, shape_t<Others>..., detail::Unsharded<shape_t<X>, detail::mp_list<Beam>>,
                                  detail::Unsharded<shape_t<Others>, detail::mp_list<Beam>>...>;
  if constexpr (is_error_v<Rule>) {
    (void)sizeof(Rule);
    return detail::InvalidShape{};
  } else if constexpr (!(has_axis_v<X, Beam> || ... || has_axis_v<Others, Beam>)) {
    return Shape<>{};
  } else {
    Shape<Beam> latest{Size<Beam>{0}};
    bool has_beam = false;
    const auto add = [&](const auto& source) {
      if constexpr (has_axis_v<decltype(source), Beam>)
        detail::combine_beams(latest, has_beam, Shape<Beam>{detail::shape_of(source)});
    };
    (add(x), ..., add(others));
    return latest;
  }
}

}  // namespace axial
