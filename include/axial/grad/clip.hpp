// Arithmetic on a whole gradient, which is a tensor or a reflected model: its norm, clipping, sums and multiples.
// Only floats take part. Nothing here waits for a GPU.
#pragma once

#include <axial/grad/flat_parameters.hpp>
#include <axial/ops/create.hpp>
#include <axial/ops/math/dot.hpp>
#include <axial/reflect/shards.hpp>
#include <deque>

namespace axial {
namespace detail::training {

template <class Model>
using Changes = FirstError<ReflectsWritably<Model>, typename Trained<std::remove_const_t<Model>>::Rule>;

void check_limit(double limit);
void check_factor(const char* operation, double factor);

template <class X>
auto sum_of_squares(const X& x) {
  // A product needs no temporary, but on a GPU it may round its operands.
  if constexpr (std::is_floating_point_v<element_t<X>> && std::is_same_v<X, View<const element_t<X>, Host, Entry>>)
    return axial::dot<Entry>(x, x);
  else
    return detail::reduced<Shape<>, kernels::Computed<element_t<X>>, kernels::Reduction::sum>(
        "global_norm", axial::eval(detail::widened(x) * detail::widened(x)));
}

template <class Model>
auto norm_of(const char* operation, const Model& gradient, const optim::PathFilter& frozen) {
  training::check_parameters(operation, gradient);
  using Real = typename Trained<Model>::Real;
  using Space = typename Trained<Model>::Space;
  // They are added in the order of the parameters, whichever thread is done first.
  std::deque<std::optional<Tensor<Real, Space>>> sums;
  training::read_flat([&](const std::string& path) { return AllBut{frozen}(path) ? &sums.emplace_back() : nullptr; },
                      [](auto* sum, const auto& x) { *sum = detail::narrowed<Real>(training::sum_of_squares(x)); },
                      gradient);
  Tensor<double, Space> total;
  for (const auto& sum : sums) total += axial::cast<double>(axial::lazy(*sum));
  return axial::eval(axial::cast<Real>(axial::sqrt(axial::lazy(total))));
}

/// `x = values`, an expression in the type in which `x` is computed.
template <class X, class Values>
void store(const X& x, const Values& values) {
  axial::assign(x, axial::cast<element_t<X>>(values));
}

/// `factor` is a number, or a tensor without axes.
template <class Model, class Factor>
void multiply(Model& gradient, const Factor& factor, const optim::PathFilter& frozen) {
  const auto change = [&](bool /*picked*/, const auto& x) {
    using Real = kernels::Computed<element_t<decltype(x)>>;
    if constexpr (is_operand_v<Factor>)
      training::store(x, detail::widened(x) * axial::cast<Real>(axial::lazy(factor)));
    else
      training::store(x, detail::widened(x) * static_cast<Real>(factor));
  };
  training::change_flat(AllBut{frozen}, change, gradient);
}

/// Clips a `gradient` that has that `norm`.
template <class Model, class Norm>
void clip_by(Model& gradient, const Norm& norm, double limit, const optim::PathFilter& frozen) {
  const auto factor = axial::eval(axial::minimum(static_cast<element_t<Norm>>(limit) / (axial::lazy(norm) + 1e-6), 1));
  if constexpr (std::is_same_v<space_t<Norm>, Host>) {
    if (axial::item(factor) != 1) training::multiply(gradient, axial::item(factor), frozen);
  } else {
    training::multiply(gradient, factor, frozen);
  }
}

}  // namespace detail::training

/// Scales `gradient` in place by `min(1, limit / (norm + 1e-6))`, and gives its `optim::global_norm` from before. The
/// `frozen` parameters are neither counted nor scaled. As in PyTorch, a norm that is NaN makes all entries NaN, and an
/// infinite one makes the finite entries 0 and the others NaN.
template <class Model>
auto clip_by_global_norm([[maybe_unused]] Model& gradient, [[maybe_unused]] double limit,
                         [[maybe_unused]] const optim::PathFilter& frozen = nullptr) {
  using Rule = detail::FirstError<detail::training::Changes<Model>, detail::WholeModel<Model, errors::ShardedNorm>>;
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(Rule), __func__);
  } else {
    detail::training::check_limit(limit);
    auto norm = detail::training::norm_of(__func__, gradient, frozen);
    detail::training::clip_by(gradient, norm, limit, frozen);
    return norm;
  }
}

namespace optim {

using axial::clip_by_global_norm;

/// The root of the sum of the squares of all valid entries, but for the `frozen` parameters. It is a tensor without
/// axes in the gradient's space: of `double` if any parameter is, and else of `float`.
template <class Model>
auto global_norm([[maybe_unused]] const Model& gradient, [[maybe_unused]] const PathFilter& frozen = nullptr) {
  using Rule = detail::FirstError<typename detail::training::Trained<Model>::Rule,
                                  detail::WholeModel<Model, errors::ShardedNorm>>;
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(Rule), __func__);
  else
    return detail::training::norm_of(__func__, gradient, frozen);
}

/// `gradient *= factor`, for each parameter.
template <class Model>
auto scale([[maybe_unused]] Model& gradient, [[maybe_unused]] double factor) {
  using Rule = detail::training::Changes<Model>;
  if constexpr (is_error_v<Rule>) {
    (void)sizeof(Rule);
  } else {
    detail::training::check_factor(__func__, factor);
    detail::training::check_parameters(__func__, gradient);
    detail::training::multiply(gradient, factor, nullptr);
  }
}

/// `total += factor * gradient`, for each parameter. If their sizes differ, it throws `ShapeError` and changes nothing.
template <class Model>
auto add_to([[maybe_unused]] Model& total, [[maybe_unused]] const std::remove_const_t<Model>& gradient,
            [[maybe_unused]] double factor = 1) {
  using Rule = detail::training::Changes<Model>;
  if constexpr (is_error_v<Rule>) {
    (void)sizeof(Rule);
  } else {
    detail::training::check_factor(__func__, factor);
    detail::training::check_parameters(__func__, total, gradient);
    const auto add = [&](bool /*picked*/, const auto& sum, const auto& x) {
      using Real = detail::kernels::Computed<element_t<decltype(x)>>;
      detail::training::store(sum, detail::widened(sum) + detail::widened(x) * static_cast<Real>(factor));
    };
    detail::training::change_flat(detail::training::AllBut{nullptr}, add, total, gradient);
  }
}

}  // namespace optim
}  // namespace axial
