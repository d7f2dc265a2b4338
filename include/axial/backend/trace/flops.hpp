// What the recorder counts for each kernel family; docs/pictures.md states these conventions.
#pragma once

#include <axial/backend/formula.hpp>
#include <axial/backend/recorder.hpp>

namespace axial::detail::trace {

Work work_of(const kernels::Copy& call, const Dims& joint);
Work work_of(const kernels::Reduce& call, const Dims& joint);
Work work_of(const kernels::Normalize& call, const Dims& joint);
Work work_of(const kernels::Product& call, const Dims& joint);
Work work_of(const kernels::Attention& call, const Dims& joint);
Work work_of(const kernels::Lookup& call, const Dims& joint);
Work work_of(const kernels::Scan& call, const Dims& joint);
Work work_of(const kernels::TopK& call, const Dims& joint);
Work work_of(const kernels::GroupedProduct& call, const Dims& joint);
Work work_of(const kernels::DrawTokens& call, const Dims& joint);
Work work_of(const kernels::Linear& call, const Dims& joint, std::int64_t outputs);

/// An elementwise call that applies `count` of `functions` to each element.
Work work_of(const Signature* functions, int count, const Dims& joint);

template <class... Functions>
Work work_of(mp_list<Functions...> /*functions*/, const Dims& joint) {
  const Signature names[] = {&signature_of<Functions>..., nullptr};
  return trace::work_of(names, sizeof...(Functions), joint);
}

/// The functions of a formula, each after those of its arguments. Conversions do not count.
template <class Formula>
struct FunctionsOf {
  using type = mp_list<>;
};
template <class Function, class... Arguments>
struct FunctionsOf<kernels::Apply<Function, Arguments...>> {
  using Inner = mp_apply<mp_append, mp_reverse<mp_list<typename FunctionsOf<Arguments>::type...>>>;
  using type = mp_if<mp_similar<Function, fn::Convert<float>>, Inner, mp_push_back<Inner, Function>>;
};

/// Its name stands for any function of a user's, which counts as one operation.
struct UserFunction;
template <class Callee, class... Arguments>
struct FunctionsOf<kernels::Call<Callee, Arguments...>> : FunctionsOf<kernels::Apply<UserFunction, Arguments...>> {};

template <class Formula>
Work work_of(kernels::KnownTypes<Formula> /*formula*/, const Dims& joint) {
  return trace::work_of(typename FunctionsOf<Formula>::type{}, joint);
}

}  // namespace axial::detail::trace
