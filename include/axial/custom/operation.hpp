// The pieces of a whole operation: checks to compose its rule from, raising its error, its result, and its node.
#pragma once

#include <axial/backend/trace/space.hpp>
#include <axial/ops/create.hpp>
#include <axial/ops/math/map.hpp>
#include <axial/rules/define_error.hpp>
#include <axial/rules/signature.hpp>

namespace axial {
namespace detail {

template <class S, class T, class... Xs>
struct Allocating {
  using First = FrontOr<mp_copy_if<mp_list<Xs...>, IsOperand>, Shape<>>;
  using Element = Like<T, First>;
  using Space = space_t<First>;
  using Joint = mp_fold<mp_list<AxesOf<Xs>...>, mp_list<>, Union>;
  template <class X>
  using IsComparable = FirstError<Ok, Comparable<shape_t<X>, shape_t<Xs>>...>;
  template <class X>
  using IsInSpace = mp_if<IsOperand<X>, SameSpace<First, X>, Ok>;
  using Unsized = Without<mp_remove_if<AxesOf<S>, IsStatic>, Joint>;
  using type =
      FirstError<Usable<Xs>..., IsInSpace<Xs>..., IsComparable<Xs>..., Create<Element, Space, S>,
                 NoneOf<Unsized, errors::MissingSize, S>, Unsharded<ToShape<Joint>, Without<Joint, AxesOf<S>>>, S>;
};

}  // namespace detail

namespace custom {

/// A rule: the first of `Steps...` that is an error, or else the last, which is the shape of the result. The others are
/// checks, or rules that serve as such. Each check here takes an error in the place of a shape, and passes it on.
template <class... Steps>
using FirstError = detail::FirstError<Steps...>;

/// The check that is `Error` unless `Holds`.
template <bool Holds, class Error>
using Require = detail::Require<Holds, Error>;

/// The shape of `X`, if that is a tensor or view on which this file can run operations.
template <class X>
using ShapeOf = detail::Dense<X>;

/// Checks that the shape `S` has the `Axes...` that a call names, that none is a shard, and that it names none twice.
template <class S, class... Axes>
using Present = detail::AllPresent<S, detail::mp_list<Axes...>>;

/// Checks that `S` has `Axes...` in any order, and no other.
template <class S, class... Axes>
using Exactly = detail::HasExactly<S, detail::mp_list<Axes...>>;

/// Checks that no lengths in `S` vary over `A`.
template <class S, class A>
using NotParent = FirstError<S, detail::Childless<S, A>>;

/// Checks that `A` is no `Packed` axis, along which the neighbours may be from other sequences.
template <class S, class A>
using NotPacked = FirstError<S, detail::NotPacked<S, A>>;

/// Checks that tensors are in one space.
template <class X, class... Others>
using SameSpace = detail::SameSpace<X, Others...>;

/// Checks that they are in one space, and have one element type.
template <class X, class... Others>
using Alike = detail::Alike<X, Others...>;

/// Checks that the elements of `X` are floats of any width.
template <class X>
using HoldsFloats = detail::OfKind<element_t<X>, detail::fn::Floats>;

/// Checks that they are floats or integers.
template <class X>
using HoldsNumbers = detail::OfKind<element_t<X>, detail::fn::Numbers>;

/// The type in which to compute with elements of `T`: `float` for the 16-bit floats, and else `T`.
template <class T>
using Computed = detail::mp_if_c<detail::kernels::is_short_float(detail::kernel_type<T>), float, T>;

/// False for `Trace` and `Sketch`, in which an operation must not touch elements.
template <class Space>
inline constexpr bool has_elements_v = detail::SpaceTraits<Space>::has_elements;

/// Stops the build with the error `Rule`, and gives the `Invalid` to return. If an operand is `Invalid` already, it
/// adds no message. If one is in a `Sketch`, it adds a red node instead.
template <class Rule, class... Xs>
Invalid reject(const char* operation, const Xs&... operands) {
  static_assert(is_error_v<Rule>, "axial: this rule holds. Call reject() only under if constexpr (is_error_v<Rule>).");
  (void)sizeof(detail::Raised<Rule, Xs...>);
  return {{},
          detail::trace::record_fault(operation, &detail::signature_of<detail::Diagnosis<Rule, Xs...>>,
                                      detail::trace::arguments_of(operands...), detail::own_sentence_v<Rule>)};
}

// Never chosen. A compiler instantiates the error to find that out, and so reports it at the call. From within the
// function above, the message would have the operands' types once more.
template <class Rule, class... Xs>
Invalid reject(detail::Raised<Rule, Xs...> never, const Xs&... operands);

/// A tensor with the shape `S`, whose elements are not set. Its sizes and lengths are those of `operands...`, which are
/// tensors, views and shapes. It throws `ShapeError` if they disagree, also on an axis that `S` lacks. It has the space
/// of the first tensor or view, and its element type unless `T` is given. In a graph, it is a node that reads them.
template <class S, class T = void, class... Xs>
auto allocate(const char* operation, const Xs&... operands) {
  using Plan = detail::Allocating<S, T, Xs...>;
  using Rule = typename Plan::type;
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, Xs...>), operation, operands...);
  } else {
    const auto joint = detail::joint<typename Plan::Joint>(operation, detail::shape_of(operands)...);
    auto out = detail::uninitialized<typename Plan::Element, typename Plan::Space>(operation,
                                                                                   detail::derive<S>(operation, joint));
    if constexpr (!has_elements_v<typename Plan::Space>) {
      detail::trace::record(operation, detail::trace::work_of(detail::mp_list<>{}, detail::dims(joint)),
                            detail::trace::arguments_of(out, operands...));
    }
    return out;
  }
}

/// While it lives, all that is recorded for operands of the types `Xs...` is one node, whose results are the tensors
/// that outlive it. Outside `Trace` and `Sketch` it does nothing.
template <class... Xs>
class OneNode {
 public:
  explicit OneNode(const char* operation) : one_(operation) {}

 private:
  detail::AsOne<Xs...> one_;
};

}  // namespace custom
}  // namespace axial
