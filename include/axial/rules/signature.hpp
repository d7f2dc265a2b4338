// Rules for the parameters and results of users' functions. Their errors speak to the caller, who named no axis.
#pragma once

#include <axial/rules/contract.hpp>
#include <axial/rules/diagnosis.hpp>
#include <axial/rules/insert.hpp>
#include <axial/rules/regroup.hpp>

namespace axial::detail {

/// Checks that `S` is no error and has each axis of the list `Needed`.
template <class S, class Needed>
using HasAll = FirstError<S, DistinctAxes<Needed>, NoneOf<Without<Needed, AxesOf<S>>, errors::MissingAxis, S>>;

/// The same, and that it has no other.
template <class S, class Needed>
using HasExactly = FirstError<HasAll<S, Needed>, NoneOf<Without<AxesOf<S>, Needed>, errors::ExtraAxis, S>>;

/// `Rule`, as told to the caller of a function whose signature has it.
template <class Rule>
struct ForCaller {
  using type = Rule;
};
template <class A, class S>
struct ForCaller<errors::AxisNotFound<A, S>> {
  using type = FirstError<DistinctAxes<mp_list<A>>, errors::MissingAxis<A, S>>;
};

template <class A, class S, class... Xs>
struct DiagnosisImpl<errors::MissingAxis<A, S>, Xs...> {
  using type = FirstError<Unmixed<Shape<A>, S>, IfNotMerged<Shape<A>, S, errors::MissingAxis<A, S>>>;
};

}  // namespace axial::detail
