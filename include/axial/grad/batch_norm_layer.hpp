// `batch_norm` as a layer with running statistics.
#pragma once

#include <axial/grad/flat_parameters.hpp>
#include <axial/grad/lift.hpp>
#include <axial/ops/math/batch_norm.hpp>
#include <axial/ops/sequence/loss.hpp>

namespace axial {
namespace detail {

/// The state of an `nn::BatchNorm`. In `Grad<S>` its elements are those of the layer in `S` that it was lifted from.
/// Copies share them there, so that no update is lost in one.
template <class Real, class Space, class Channel>
struct RunningStatistics {
  using Values = Tensor<Real, Space, Channel>;

  RunningStatistics(Values first_mean, Values first_variance)
      : mean(std::move(first_mean)), variance(std::move(first_variance)) {}
  explicit RunningStatistics(const Shape<Channel>& shape)
      : RunningStatistics(axial::zeros<Real, Space>(shape), axial::ones<Real, Space>(shape)) {}

  RunningStatistics(const RunningStatistics& other)
      : mean(copy_of(other.mean)), variance(copy_of(other.variance)), batches(copy_of(other.batches)) {}
  RunningStatistics(RunningStatistics&&) noexcept = default;
  RunningStatistics& operator=(RunningStatistics other) noexcept {
    mean = std::move(other.mean);
    variance = std::move(other.variance);
    batches = std::move(other.batches);
    return *this;
  }
  ~RunningStatistics() = default;

  /// Moves towards the `moments` of a batch with `count` entries for each channel. No tape sees this.
  void update(const Moments<Values>& moments, std::int64_t count, double momentum) {
    const Moments<decltype(beneath(mean))> seen{beneath(moments.center), beneath(moments.rest),
                                                beneath(moments.squares)};
    const double unbiased = static_cast<double>(count) / static_cast<double>(count - 1);
    auto old_mean = beneath(mean);
    auto old_variance = beneath(variance);
    auto old_batches = beneath(batches);
    axial::assign(old_mean, axial::lazy(old_mean) * (1 - momentum) + (axial::lazy(seen.center) + seen.rest) * momentum);
    axial::assign(old_variance, axial::lazy(old_variance) * (1 - momentum) + seen.spread() * (momentum * unbiased));
    old_batches += 1;
  }

  /// The elements of `x` outside `Grad`.
  template <class X>
  static auto beneath(const X& x) {
    return tape::respaced<tape::Beneath<Space>>(x, Access::storage(x));
  }

  /// A copy that has no gradient, and that a later update cannot change before a backward pass reads it.
  static Values snapshot(const Values& statistic) {
    auto copy = axial::to<tape::Beneath<Space>>(beneath(statistic));
    if constexpr (is_grad_v<Space>)
      return tape::lifted(copy);
    else
      return copy;
  }

  template <class X>
  static X copy_of(const X& x) {
    if constexpr (is_grad_v<Space>)
      return tape::respaced<Space>(x, Access::storage(x));
    else
      return x;
  }

  Values mean;
  Values variance;
  Tensor<std::int64_t, Space> batches;
};

}  // namespace detail

namespace nn {

/// Whether a layer learns from its input.
enum class Mode : std::uint8_t { training, inference };

struct BatchNormOptions {
  /// The weight of a new batch in the running statistics.
  double momentum = 0.1;
  double epsilon = 1e-5;
};

/// `batch_norm<Channel>` with a gain, a bias and running statistics, as PyTorch's `BatchNorm1d` to `BatchNorm3d`. The
/// statistics are state: they are saved, loaded and moved, but get no gradient and no step of an optimiser.
template <class Channel, class T = float, class Space = Host>
class BatchNorm {
  using Real = detail::kernels::Computed<T>;
  using Statistics = detail::RunningStatistics<Real, Space, Channel>;
  using Parameter = Tensor<T, Space, Channel>;

 public:
  /// The gain and the variance start as ones, the bias and the mean as zeros. A run-time `Channel` gets the size 0.
  BatchNorm() : BatchNorm(BatchNormOptions{}) {}
  explicit BatchNorm(const BatchNormOptions& options) : BatchNorm(Shape<Channel>{detail::Unset{}}, options) {}

  explicit BatchNorm(const Size<Channel>& size, const BatchNormOptions& options = {})
      : BatchNorm(Shape<Channel>{size}, options) {}

  /// The statistics of a layer of 16-bit floats are `float`.
  BatchNorm(Parameter gain, Parameter bias, Tensor<Real, Space, Channel> mean, Tensor<Real, Space, Channel> variance,
            const BatchNormOptions& options = {})
      : gain_(std::move(gain)),
        bias_(std::move(bias)),
        options_(checked(options)),
        statistics_(std::move(mean), std::move(variance)) {
    check_sizes(gain_.shape());
  }

  /// These four are copies.
  Parameter gain() const { return gain_; }
  Parameter bias() const { return bias_; }
  Tensor<Real, Space, Channel> running_mean() const { return Statistics::snapshot(statistics_.mean); }
  Tensor<Real, Space, Channel> running_variance() const { return Statistics::snapshot(statistics_.variance); }

  /// For training, it normalises with the statistics of the valid entries of `x`, over all axes but `Channel`, and
  /// updates the running ones, also if the layer is const. Fewer than two entries for each channel update nothing.
  /// For inference, it normalises with the running statistics.
  template <class X, class... Given, detail::if_operand<X> = 0>
  auto operator()([[maybe_unused]] const X& x, [[maybe_unused]] Given... mode) const {
    using Rule = detail::FirstError<detail::Require<!is_ragged_v<Channel>, errors::RaggedWeight<Channel>>,
                                    detail::PerChannel<X, detail::mp_list<Channel>, Parameter>,
                                    detail::Childless<shape_t<X>, Channel>,
                                    detail::Unsharded<shape_t<X>, detail::mp_remove<detail::AxesOf<X>, Channel>>,
                                    detail::Require<std::is_same_v<detail::mp_list<Given...>, detail::mp_list<Mode>>,
                                                    errors::NoMode<detail::mp_list<Given...>>>>;
    const detail::AsOne<X> one(name);
    if constexpr (is_error_v<Rule>)
      return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), name, x, gain_);
    else
      return apply(x, mode...);
  }

 private:
  template <class>
  friend struct detail::Members;

  static constexpr const char* name = "BatchNorm";

  BatchNorm(const Shape<Channel>& shape, const BatchNormOptions& options)
      : gain_(axial::ones<T, Space>(shape)), bias_(shape), options_(checked(options)), statistics_(shape) {}

  static BatchNormOptions checked(const BatchNormOptions& options) {
    detail::check_share(name, "the momentum", options.momentum);
    detail::check_epsilon(name, options.epsilon);
    return options;
  }

  template <class S>
  void check_sizes(const S& shape) const {
    detail::derive<S>(name, shape, gain_.shape(), bias_.shape(), statistics_.mean.shape(),
                      statistics_.variance.shape());
  }

  template <class X>
  detail::TensorLike<X, shape_t<X>> apply(const X& x, Mode mode) const {
    check_sizes(x.shape());
    if (mode == Mode::inference) {
      return detail::standardized<T>(detail::widened(x) - running_mean(), axial::lazy(running_variance()), gain_, bias_,
                                     options_.epsilon);
    }
    const auto moments = detail::moments_of<Shape<Channel>>(name, x);
    auto out = detail::standardized<T>(detail::widened(x) - moments.center - moments.rest, moments.spread(), gain_,
                                       bias_, options_.epsilon);
    const std::int64_t entries = detail::tape::Positions(detail::dims(x.shape())).valid_count();
    if (entries > axial::size<Channel>(x) && !detail::tape::is_recomputing())
      statistics_.update(moments, entries / axial::size<Channel>(x), options_.momentum);
    return out;
  }

  Parameter gain_;
  Parameter bias_;
  BatchNormOptions options_;
  mutable Statistics statistics_;
};

}  // namespace nn

namespace detail {

/// The names are PyTorch's.
template <class Channel, class T, class Space>
struct Members<nn::BatchNorm<Channel, T, Space>> {
  static constexpr bool exist = true;

  template <class F, class... Xs>
  static void visit(const F& f, Xs&... xs) {
    f("weight", xs.gain_...);
    f("bias", xs.bias_...);
    f("momentum", xs.options_.momentum...);
    f("epsilon", xs.options_.epsilon...);
  }

  template <class F, class... Xs>
  static void visit_state(const F& f, Xs&... xs) {
    f("running_mean", statistics_of(xs).mean...);
    f("running_var", statistics_of(xs).variance...);
    f("num_batches_tracked", statistics_of(xs).batches...);
  }

  static void reset_state([[maybe_unused]] nn::BatchNorm<Channel, T, Space>& layer) {
    if constexpr (!is_traced_v<Space>) layer.statistics_ = decltype(layer.statistics_)(layer.gain_.shape());
  }

 private:
  /// As const as the `layer`.
  template <class Layer>
  static auto& statistics_of(Layer& layer) {
    if constexpr (std::is_const_v<Layer>)
      return std::as_const(layer.statistics_);
    else
      return layer.statistics_;
  }
};

template <class Channel, class T, class Space>
inline constexpr bool has_state_v<nn::BatchNorm<Channel, T, Space>> = true;

template <class Channel, class T, class Space>
struct training::TrainedParts<nn::BatchNorm<Channel, T, Space>> : TrainedParts<Tensor<T, Space, Channel>> {};

}  // namespace detail
}  // namespace axial
