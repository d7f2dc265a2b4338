// What an optimiser keeps for each parameter, in a form that is saved, loaded and moved like a model.
#pragma once

#include <axial/grad/flat_parameters.hpp>
#include <axial/ops/create.hpp>
#include <axial/reflect/shards.hpp>

namespace axial::detail::training {

/// `Tensor<T, Host>`, as a type that depends on `Any`. nvcc misspells it otherwise, if a program has used it before.
template <class T, class Any>
using HostScalar = Tensor<mp_if<std::is_void<Any>, void, T>, Host>;

/// State is a matrix: the first axis of its parameter, and all the others. With fewer than two, it has one row.
struct Row : Dynamic {};
struct Column : Dynamic {};

struct ListedAxis {
  std::int64_t size;
  /// The mesh axis over which it is split, or null.
  Signature ranks;
};

/// A parameter, as far as its state goes.
struct Listed {
  std::string path;
  Shape<Row, Column> shape;
  kernels::Type type;
  /// Whether it is the weight of a layer that `stays_packed` on the host.
  bool may_pack;
  std::vector<ListedAxis> axes;
};

Listed listed(std::string path, std::vector<ListedAxis> axes, kernels::Type type, bool may_pack);

/// Throws if the gradient of one of the `parameters` is likely to be only this rank's share.
void refuse_share(const char* operation, const std::vector<Listed>& parameters);

template <class... Axes>
std::vector<ListedAxis> listed_axes([[maybe_unused]] const Shape<Axes...>& shape) {
  return {{detail::extent<Axes>(shape), mesh_axis_of<Axes>}...};
}

struct Listing : TrainedVisitor {
  template <class X>
  void operator()([[maybe_unused]] const std::string& path, [[maybe_unused]] X& x) {
    if constexpr (is_trained_v<X>) {
      using T = element_t<ValuesOf<X>>;
      if constexpr (is_tensor_v<X>) {
        all.push_back(training::listed(path, training::listed_axes(x.shape()), kernel_type<T>, false));
      } else {
        const bool may_pack = !LinearParts<X>::is_convolution && std::is_floating_point_v<T>;
        all.push_back(
            training::listed(join_path(path, "weight"), training::listed_axes(x.shape()), kernel_type<T>, may_pack));
        if (!training::has_trained_bias(x)) return;
        const shape_t<typename LinearParts<X>::Bias> outputs{x.shape()};
        all.push_back(training::listed(join_path(path, "bias"), training::listed_axes(outputs), kernel_type<T>, false));
      }
    }
  }

  std::vector<Listed> all;
};

template <class Model>
std::vector<Listed> list_parameters(const Model& model) {
  Listing listing;
  training::walk_declared(listing, model);
  return std::move(listing.all);
}

/// One `Real` for each element of a parameter, in the order of its flat view. For a packed weight that is the order of
/// the panels, which depends on the processor. So the values are then a layer too, and files have them as a matrix.
template <class Real, class Space>
class Buffer {
  static constexpr bool can_pack = std::is_same_v<Space, Host>;

 public:
  using Matrix = Tensor<Real, Space, Row, Column>;

  Buffer(Matrix values, [[maybe_unused]] bool may_pack) {
    if constexpr (can_pack) {
      if (may_pack) {
        packed_ = Packed(values);
        return;
      }
    }
    matrix_ = std::move(values);
  }

  Shape<Row, Column> shape() const { return matrix_ ? matrix_->shape() : packed_.shape(); }
  Matrix copy() const { return matrix_ ? *matrix_ : packed_.weight(); }

  /// The values, with the shape of a `flat` parameter.
  template <class X>
  auto like(const X& flat) {
    if constexpr (can_pack) {
      if (!matrix_) return axial::wrap(Opened<Packed>(packed_, false).weight().data(), flat.shape());
    }
    return detail::view_of(*matrix_, flat.shape(), flat.strides());
  }

  /// Calls `f(name, member)`. A packed `buffer` has a name that ends in ".weight", which a walk adds to that of a
  /// layer.
  template <class F, class Self>
  static void visit(const F& f, const std::string& name, Self& buffer) {
    if constexpr (can_pack) {
      if (!buffer.matrix_) return f(name.substr(0, name.rfind('.')), buffer.packed_);
    }
    f(name, *buffer.matrix_);
  }

 private:
  using Packed = nn::LinearWithoutBias<Column, Row, Real, Space>;

  std::optional<Matrix> matrix_;
  Packed packed_;
};

/// What is settled about a parameter when its optimiser is made.
struct Plan {
  Listed parameter;
  bool is_frozen;
  bool decays;
  /// Its buffers are so many from the `first`, among those of its type.
  std::size_t first;
  std::size_t count;
};

/// The untyped part of the state: which parameters there are, and the names of their buffers.
class Ledger {
 public:
  Ledger() = default;
  /// Each parameter that is not `frozen` gets the buffers of these `kinds`, and a master copy if it has 16 bits.
  Ledger(std::vector<Listed> parameters, std::vector<const char*> kinds, const optim::PathFilter& frozen,
         const optim::PathFilter& without_decay);

  const std::vector<Plan>& plans() const { return plans_; }
  const Plan& plan(const std::string& path) const { return plans_[places_.at(path)]; }

  /// That of the `buffer` with this number among those of the `plan`.
  std::string name_of(const Plan& plan, std::size_t buffer) const;

  /// Throws unless these are the `parameters` for which it was made.
  void check_model(const char* operation, const std::vector<Listed>& parameters) const;
  /// Throws unless a `buffer` has the sizes of its parameter. It may have come from any file.
  void check_buffer(const char* operation, const Plan& plan, std::size_t buffer, const Shape<Row, Column>& shape) const;

 private:
  bool has_model_ = false;
  std::vector<Plan> plans_;
  std::map<std::string, std::size_t> places_;
  std::vector<const char*> kinds_;
};

/// The state for parameters in `Space` that are computed in the types of the list `Reals`.
template <class Space, class Reals>
class State {
 public:
  State() = default;

  explicit State(Ledger ledger) : ledger_(std::move(ledger)) {
    for_each_buffer([&](auto zero, const Plan& plan, std::size_t /*buffer*/) {
      using Real = decltype(zero);
      buffers<Real>().emplace_back(axial::zeros<Real, Space>(plan.parameter.shape), plan.parameter.may_pack);
    });
  }

  const Ledger& ledger() const { return ledger_; }

  std::int64_t steps() const { return axial::item(steps_); }
  void count_step() { ++*steps_.data(); }

  /// The first of the buffers of a `plan`.
  template <class Real>
  Buffer<Real, Space>* buffers_of(const Plan& plan) {
    return buffers<Real>().data() + plan.first;
  }

  void check(const char* operation, const std::vector<Listed>& parameters) {
    ledger_.check_model(operation, parameters);
    for_each_buffer([&](auto zero, const Plan& plan, std::size_t buffer) {
      ledger_.check_buffer(operation, plan, buffer, buffers_of<decltype(zero)>(plan)[buffer].shape());
    });
  }

  /// The parameter of each member that `visit` has, in order. That of the count of steps is null.
  std::vector<const Listed*> owners() const {
    std::vector<const Listed*> all{nullptr};
    for_each_buffer([&](auto /*zero*/, const Plan& plan, std::size_t /*buffer*/) { all.push_back(&plan.parameter); });
    return all;
  }

  /// As `Members::visit`.
  template <class F, class Self>
  static void visit(const F& f, Self& state) {
    f("steps", state.steps_);
    state.for_each_buffer([&](auto zero, const Plan& plan, std::size_t buffer) {
      using Kept = Buffer<decltype(zero), Space>;
      Kept::visit(f, state.ledger_.name_of(plan, buffer),
                  std::get<std::vector<Kept>>(state.buffers_)[plan.first + buffer]);
    });
  }

  /// The same for a move from another space, before which `out` is empty.
  template <class F, class From>
  static void visit(const F& f, State& out, const State<From, Reals>& in) {
    out = State();
    out.ledger_ = in.ledger_;
    f("steps", out.steps_, in.steps_);
    in.for_each_buffer([&](auto zero, const Plan& plan, std::size_t buffer) {
      using Real = decltype(zero);
      const auto given = std::get<std::vector<Buffer<Real, From>>>(in.buffers_)[plan.first + buffer].copy();
      typename Buffer<Real, Space>::Matrix moved;
      f(in.ledger_.name_of(plan, buffer), moved, given);
      out.template buffers<Real>().emplace_back(std::move(moved), plan.parameter.may_pack);
    });
  }

 private:
  template <class, class>
  friend class State;

  template <class Real>
  using Buffers = std::vector<Buffer<Real, Space>>;

  template <class Real>
  Buffers<Real>& buffers() {
    return std::get<Buffers<Real>>(buffers_);
  }

  /// Calls `f(Real{}, plan, number)` for each buffer of each plan.
  template <class F>
  void for_each_buffer(const F& f) const {
    mp_for_each<Reals>([&](auto zero) {
      for (const Plan& plan : ledger_.plans()) {
        if ((plan.parameter.type == kernels::Type::f64) != std::is_same_v<decltype(zero), double>) continue;
        for (std::size_t buffer = 0; buffer < plan.count; ++buffer) f(zero, plan, buffer);
      }
    });
  }

  Ledger ledger_;
  /// On the host in any space, as schedules run there.
  HostScalar<std::int64_t, Space> steps_;
  mp_apply<std::tuple, mp_transform<Buffers, Reals>> buffers_;
};

}  // namespace axial::detail::training
