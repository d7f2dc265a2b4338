// Optimisers for a tensor or a reflected model. Each is a model too, for `save_parameters`, `load_parameters` and `to`.
#pragma once

#include <axial/backend/replay.hpp>
#include <axial/grad/clip.hpp>
#include <axial/grad/optimizer_state.hpp>
#include <axial/grad/schedule.hpp>

namespace axial {
namespace optim {

/// As for PyTorch's `SGD`, with its defaults.
struct SgdOptions {
  Schedule rate = 1e-3;
  double momentum = 0;
  /// It needs a momentum.
  bool nesterov = false;
  /// This multiple of a parameter is added to its gradient.
  double weight_decay = 0;
  /// Each filter is asked once for each parameter, when the optimiser is made.
  PathFilter without_decay = nullptr;
  /// These keep their values, and have no state.
  PathFilter frozen = nullptr;
};

/// As for PyTorch's `AdamW`, with its defaults.
struct AdamWOptions {
  Schedule rate = 1e-3;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
  /// Each step multiplies a parameter by `1 - rate * weight_decay`.
  double weight_decay = 0.01;
  /// As in `SgdOptions`.
  PathFilter without_decay = nullptr;
  PathFilter frozen = nullptr;
};

}  // namespace optim

namespace detail::training {

/// One step of an optimiser. `kinds` checks the options, and names the buffers of a parameter. `apply` updates the flat
/// view `x` and those `buffers` by the expression `gradient`, all in the type `Real`.
struct SgdStep {
  using Options = optim::SgdOptions;
  static constexpr const char* name = "Sgd";
  static std::vector<const char*> kinds(const Options& options);

  SgdStep(const Options& options, std::int64_t step);

  template <class Real, class Space, class X, class Gradient>
  void apply(const X& x, const Gradient& gradient, Buffer<Real, Space>* buffers, bool decays) const {
    const auto slope = gradient + detail::weighted(axial::lazy(x), static_cast<Real>(decays ? weight_decay : 0));
    if (momentum == 0) return void(x -= slope * static_cast<Real>(rate));
    const auto velocity = buffers[0].like(x);
    const auto carried = axial::lazy(velocity) * static_cast<Real>(momentum);
    axial::assign(velocity, carried + slope);
    if (nesterov)
      x -= (carried + slope) * static_cast<Real>(rate);
    else
      x -= axial::lazy(velocity) * static_cast<Real>(rate);
  }

  double rate;
  double momentum;
  bool nesterov;
  double weight_decay;
};

struct AdamWStep {
  using Options = optim::AdamWOptions;
  static constexpr const char* name = "AdamW";
  static std::vector<const char*> kinds(const Options& options);

  AdamWStep(const Options& options, std::int64_t step);

  template <class Real, class Space, class X, class Gradient>
  void apply(const X& x, const Gradient& gradient, Buffer<Real, Space>* buffers, bool decays) const {
    const auto real = [](double value) { return static_cast<Real>(value); };
    const auto first = buffers[0].like(x);
    const auto second = buffers[1].like(x);
    axial::assign(first, gradient * real(1 - beta1) + axial::lazy(first) * real(beta1));
    axial::assign(second, axial::lazy(second) * real(beta2) + gradient * real(1 - beta2) * gradient);
    const auto spread = axial::sqrt(axial::lazy(second)) * real(spread_scale) + real(epsilon);
    axial::assign(x, axial::lazy(x) * real(decays ? kept_share : 1) - axial::lazy(first) * real(step_size) / spread);
  }

  double beta1;
  double beta2;
  double epsilon;
  /// These two undo the bias of the moments towards their initial zeros.
  double step_size;
  double spread_scale;
  double kept_share;
};

/// What all optimisers are, for their kind of `Step`.
template <class Model, class Step>
class Optimizer {
  using Rule = Changes<Model>;
  using Types = Trained<mp_if_c<is_error_v<Rule>, HostScalar<float, Model>, Model>>;

 public:
  using Options = typename Step::Options;

  /// Updates `model` in place, at the `rate()`. Copies of its layers keep their values. If `gradient` has other sizes
  /// than `model`, or that has other sizes than it had, it throws `ShapeError` and changes nothing.
  void step([[maybe_unused]] Model& model, [[maybe_unused]] const Model& gradient) {
    if constexpr (!is_error_v<Rule>) {
      detail::refuse_in_capture(Step::name, "Take the step outside the captured function.");
      const std::int64_t count = steps();
      training::check_parameters(Step::name, model, gradient);
      const std::vector<Listed> parameters = training::list_parameters(model);
      state_.check(Step::name, parameters);
      training::refuse_share(Step::name, parameters);
      const Step rule(options_, count);
      const auto pick = [&](const std::string& path) {
        const Plan& plan = state_.ledger().plan(path);
        return plan.is_frozen ? nullptr : &plan;
      };
      const auto change = [&](const Plan* plan, const auto& x, const auto& slope) {
        this->update(rule, *plan, x, slope);
      };
      training::change_flat(pick, change, model, gradient);
      state_.count_step();
    }
  }

  /// How many steps it has taken.
  std::int64_t steps() const { return state_.steps(); }

  /// That of the next step.
  double rate() const { return options_.rate(steps()); }
  void set_rate(const optim::Schedule& rate) { options_.rate = rate; }

  const Options& options() const { return options_; }

 protected:
  Optimizer() = default;

  Optimizer([[maybe_unused]] const Model& model, Options options) : options_(std::move(options)) {
    if constexpr (!is_error_v<Rule>) {
      std::vector<const char*> kinds = Step::kinds(options_);
      training::check_parameters(Step::name, model);
      state_ =
          Kept(Ledger(training::list_parameters(model), std::move(kinds), options_.frozen, options_.without_decay));
    }
  }

 private:
  friend struct OptimizerMembers;
  using Kept = State<typename Types::Space, typename Types::Reals>;

  template <class X, class Gradient>
  void update(const Step& rule, const Plan& plan, const X& x, const Gradient& gradient) {
    using T = element_t<X>;
    using Real = kernels::Computed<T>;
    auto* const buffers = state_.template buffers_of<Real>(plan);
    if constexpr (std::is_same_v<T, Real>) {
      rule.apply(x, axial::lazy(gradient), buffers, plan.decays);
    } else {
      // An element that is not the rounded master is new, or has been set since the last step.
      const auto master = buffers[plan.count - 1].like(x);
      const auto rounded = axial::cast<Real>(axial::cast<T>(axial::lazy(master)));
      axial::assign(master, axial::where(rounded == detail::widened(x), master, detail::widened(x)));
      rule.apply(master, detail::widened(gradient), buffers, plan.decays);
      training::store(x, axial::lazy(master));
    }
  }

  Options options_;
  Kept state_;
};

/// All of an optimiser is state: files hold it, and nothing trains it.
struct OptimizerMembers {
  static constexpr bool exist = true;

  template <class... Arguments>
  static void visit(const Arguments&... /*arguments*/) {}

  template <class X>
  static std::vector<const Listed*> owners(const X& x) {
    return x.state_.owners();
  }

  template <class F, class X>
  static void visit_state(const F& f, X& x) {
    X::Kept::visit(f, x.state_);
  }

  template <class F, class Out, class In>
  static void visit_state(const F& f, Out& out, const In& in) {
    out.options_ = in.options_;
    Out::Kept::visit(f, out.state_, in.state_);
  }
};

}  // namespace detail::training

namespace optim {

/// Stochastic gradient descent, with momentum if the options ask for it. Bad options throw `Error`.
template <class Model>
class Sgd : public detail::training::Optimizer<Model, detail::training::SgdStep> {
 public:
  /// An optimiser without a model, to be assigned to.
  Sgd() = default;

  AXIAL_RAISES explicit Sgd(const Model& model, const SgdOptions& options = {})
      : detail::training::Optimizer<Model, detail::training::SgdStep>(model, options) {
    (void)sizeof(detail::training::Changes<Model>);
  }
};

/// Adam, with a weight decay that does not pass through its moments. Bad options throw `Error`.
template <class Model>
class AdamW : public detail::training::Optimizer<Model, detail::training::AdamWStep> {
 public:
  /// An optimiser without a model, to be assigned to.
  AdamW() = default;

  AXIAL_RAISES explicit AdamW(const Model& model, const AdamWOptions& options = {})
      : detail::training::Optimizer<Model, detail::training::AdamWStep>(model, options) {
    (void)sizeof(detail::training::Changes<Model>);
  }
};

}  // namespace optim

template <class Model>
struct detail::Members<optim::Sgd<Model>> : detail::training::OptimizerMembers {};
template <class Model>
struct detail::Members<optim::AdamW<Model>> : detail::training::OptimizerMembers {};
template <class Model>
inline constexpr bool detail::has_state_v<optim::Sgd<Model>> = true;
template <class Model>
inline constexpr bool detail::has_state_v<optim::AdamW<Model>> = true;

}  // namespace axial
