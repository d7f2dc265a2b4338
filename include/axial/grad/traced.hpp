// Gradients in the spaces without elements, where a `Graph` shows the function and then its backward pass.
#pragma once

#include <axial/backend/trace/space.hpp>
#include <axial/grad/traced_pass.hpp>
#include <axial/grad/value_and_grad.hpp>

namespace axial::detail {

template <>
inline constexpr bool is_sketched_v<Grad<Sketch>> = true;

template <>
struct Backend<Grad<Trace>> : trace::Recorder {};
template <>
struct Backend<Grad<Sketch>> : trace::Recorder {};

namespace tape {

/// A tensor in `Space` with the elements and shape of `x`, which stands for what `storage` does.
template <class Space, class X>
auto traced_as(const X& x, Storage storage) {
  using T = element_t<X>;
  return Access::make<TensorOf<T, Space, shape_t<X>>>(x.shape(), std::move(storage), const_cast<T*>(x.data()));
}

/// Fills a traced model from another. `Parts::tensor` and `Parts::layer` give what it has for each of the parameters.
template <class Parts>
class Retracing : public Rebuilding {
 public:
  explicit Retracing(Parts parts) : parts_(parts) {}

  template <class Out, class In>
  Out model(const In& in) {
    if constexpr (is_operand_v<In>) {
      return tensor<Out>("", in);
    } else {
      Out out{};
      detail::walk(*this, "", out, in);
      return out;
    }
  }

  template <class Visit, class... Layers>
  void within_state(const Visit& visit, const Layers&... /*layers*/) {
    is_state_ = true;
    visit();
    is_state_ = false;
  }

  template <class Out, class In>
  void operator()([[maybe_unused]] const std::string& path, Out& out, const In& in) const {
    if constexpr (is_view_v<In>) {
      out = tape::respaced<space_t<Out>>(in, Access::storage(in));
    } else if constexpr (is_tensor_v<In> && is_traced_v<In>) {
      out = tensor<Out>(path, in);
    } else if constexpr (!LinearParts<In>::exist) {
      out = in;
    } else if constexpr (is_traced_v<typename LinearParts<In>::Weight>) {
      using From = LinearParts<In>;
      using To = LinearParts<Out>;
      detail::check_has_weight(path, in);
      SharedWeight packed = From::packed(in);
      if constexpr (From::is_convolution) {
        const auto weight = tensor<typename To::Weight>(join_path(path, "weight"), From::kept_weight(in));
        To::prepare(out, weight, packed.format,
                    tensor<typename To::Bias>(join_path(path, "bias"), From::kept_bias(in)));
      } else {
        packed.weight = parts_.layer(packed.weight, path);
        To::share(out, in.shape(), packed);
        if (From::lacks_bias(in)) To::note_lack_of_bias(out);
      }
    } else {
      out = in;
    }
  }

 private:
  template <class Out, class In>
  Out tensor(const std::string& path, const In& in) const {
    if (!in.data()) fail_on_moved_from("grad");
    return tape::traced_as<space_t<Out>>(in,
                                         is_state_ ? Access::storage(in) : parts_.tensor(trace::argument(in), path));
  }

  Parts parts_;
  bool is_state_ = false;
};

struct AsConstants {
  static Storage tensor(const trace::Argument& x, const std::string& /*path*/) { return x.storage; }
  static kernels::Weight layer(const kernels::Weight& packed, const std::string& /*path*/) { return packed; }
};

struct AsVariables {
  trace::TracedPass& pass;

  Storage tensor(const trace::Argument& x, const std::string& path) const { return pass.watch(x, path); }
  kernels::Weight layer(const kernels::Weight& packed, const std::string& path) const {
    return pass.watch(packed, path);
  }
};

struct AsGradients {
  trace::TracedPass& pass;

  Storage tensor(const trace::Argument& /*x*/, const std::string& /*path*/) const { return pass.next_gradient(); }
  kernels::Weight layer(const kernels::Weight& /*packed*/, const std::string& /*path*/) const {
    return pass.next_layer();
  }
};

template <class Space, class C, bool = std::is_same_v<SpaceOf<Plain<C>>, Space> && !is_operand_v<Plain<C>>>
struct TracedConstant : Constant<Space, C> {
  using Constant<Space, C>::Constant;
};
template <class Space, class C>
struct TracedConstant<Space, C, true> {
  const LiftedModel<Plain<C>> value;

  explicit TracedConstant(const Plain<C>& c)
      : value(Retracing(AsConstants{}).template model<LiftedModel<Plain<C>>>(c)) {}
  const auto& get() const { return value; }
};

template <class X, class Space>
class Differentiation<X, Space, false> {
 public:
  using Gradient = mp_if_c<is_view_v<X>, TensorLike<X, ToShape<AxesOf<X>>>, X>;
  template <class C>
  using Given = TracedConstant<Space, C>;

  explicit Differentiation(const X& x)
      : x_(x), lifted_(Retracing(AsVariables{pass_}).template model<LiftedModel<Gradient>>(x)) {}

  const LiftedModel<Gradient>& argument() const { return lifted_; }

  template <class Result>
  auto finish(const Result& result) {
    using Rule = Ending<X, Result>;
    if constexpr (is_error_v<Rule>) {
      // Only a `Sketch` gets here.
      const Invalid failed = detail::reject<Rule>(0, "grad", result);
      return results(failed, {{}, nullptr, failed.fault});
    } else if constexpr (is_expression_v<Result>) {
      return finish(axial::eval(result));
    } else {
      return results(tape::traced_as<Space>(result, Access::storage(result)), trace::argument(result));
    }
  }

 private:
  template <class Value>
  ValueAndGrad<Value, Gradient> results(Value value, const trace::Argument& result) {
    pass_.go_back(result);
    return {std::move(value), Retracing(AsGradients{pass_}).template model<Gradient>(x_)};
  }

  const X& x_;
  trace::TracedPass pass_;
  const LiftedModel<Gradient> lifted_;
};

}  // namespace tape
}  // namespace axial::detail
