// Walking over the fields of a model.
#pragma once

#include <axial/nn/recurrent.hpp>
#include <axial/reflect/layers.hpp>
#include <boost/hana/accessors.hpp>
#include <boost/hana/at.hpp>
#include <boost/hana/concept/struct.hpp>
#include <boost/hana/first.hpp>
#include <boost/hana/length.hpp>
#include <boost/hana/second.hpp>
#include <boost/hana/string.hpp>
#include <optional>

namespace axial::detail {

/// `visit(f, x, others...)` calls `f(name, x.member, others.member...)` for each member.
template <class X>
struct Members {
  static constexpr bool exist = boost::hana::Struct<X>::value;

  template <class F, class... Xs>
  static void visit(const F& f, Xs&... xs) {
    mp_for_each<mp_iota_c<decltype(boost::hana::length(boost::hana::accessors<X>()))::value>>([&](auto place) {
      const auto accessor = [](auto& x) {
        return boost::hana::at_c<decltype(place)::value>(boost::hana::accessors<Plain<decltype(x)>>());
      };
      f(boost::hana::first(boost::hana::at_c<decltype(place)::value>(boost::hana::accessors<X>())).c_str(),
        boost::hana::second(accessor(xs))(xs)...);
    });
  }
};

template <class Cell, class In, class Hidden, class T, class Space>
struct Members<nn::Recurrent<Cell, In, Hidden, T, Space>> {
  static constexpr bool exist = true;

  template <class F, class... Xs>
  static void visit(const F& f, Xs&... xs) {
    f("input", xs.input_...);
    f("hidden", xs.hidden_...);
  }
};

template <class Layer>
struct Members<nn::Bidirectional<Layer>> {
  static constexpr bool exist = true;

  template <class F, class... Xs>
  static void visit(const F& f, Xs&... xs) {
    f("forward", xs.forward_...);
    f("backward", xs.backward_...);
  }
};

template <class Layer>
struct Members<nn::Stacked<Layer>> {
  static constexpr bool exist = true;

  template <class F, class... Xs>
  static void visit(const F& f, Xs&... xs) {
    f("first", xs.first_...);
    f("upper", xs.upper_...);
  }
};

/// Whether `X` has tensors that files hold, but that are not trained. Its `Members` then have a `visit_state` like
/// `visit`, and `reset_state(x)`.
template <class X>
inline constexpr bool has_state_v = false;

template <class X>
struct ListOf {
  static constexpr bool exists = false;
  using Item = void;
};
template <class X, std::size_t N>
struct ListOf<X[N]> {
  static constexpr bool exists = true;
  using Item = X;
};
template <class X, std::size_t N>
struct ListOf<std::array<X, N>> : ListOf<X[1]> {};
template <class X, class Allocator>
struct ListOf<std::vector<X, Allocator>> : ListOf<X[1]> {};

template <class X>
inline constexpr bool is_vector_v = mp_similar<X, std::vector<int>>::value;

/// Whether `X` is, or may hold, parameters.
template <class X>
constexpr bool is_model() {
  if constexpr (ListOf<X>::exists)
    return is_model<typename ListOf<X>::Item>();
  else
    return is_tensor_v<X> || LinearParts<X>::exist || Members<X>::exist;
}

template <class X>
using Reflects = mp_if_c<is_error_v<X>, X, Require<is_model<X>(), errors::NotAModel<X>>>;

/// A model whose parameters can be replaced.
template <class X>
using ReflectsWritably =
    FirstError<Reflects<std::remove_const_t<X>>, Require<!std::is_const_v<X>, errors::ConstModel<X>>>;

/// What `walk` asks of a visitor besides its call.
struct Visitor {
  /// Comes before a `std::vector` of parameters, and says whether to go into it.
  template <class... Lists>
  static bool enter(const std::string& /*path*/, const Lists&... /*lists*/) {
    return true;
  }

  /// Comes before each const part that is or holds parameters.
  static void meet_const(const std::string& /*path*/) {}

  /// `visit()` goes through a recurrent layer, or a pair or stack of those.
  template <class Layer, class Visit>
  static void within_recurrent(const Layer& /*layer*/, const Visit& visit) {
    visit();
  }

  /// `visit()` goes through the state of the `layers`.
  template <class Visit, class... Layers>
  static void within_state(const Visit& visit, const Layers&... /*layers*/) {
    visit();
  }
};

/// Calls `f(path, x, others...)` for each tensor, linear layer and other field, in step in all the models.
template <class F, class X, class... Others>
void walk(F& f, const std::string& path, X& x, Others&... others) {
  using Type = std::remove_const_t<X>;
  [[maybe_unused]] const auto walk_part = [&](const std::string& name, auto&... parts) {
    detail::walk(f, join_path(path, name), parts...);
  };
  if constexpr (std::is_const_v<X> && is_model<Type>()) f.meet_const(path);
  if constexpr (ListOf<Type>::exists && (is_model<Type>() || std::is_array_v<Type>)) {
    if constexpr (is_vector_v<Type>) {
      if (!f.enter(path, x, others...)) return;
    }
    for (std::size_t i = 0; i < std::size(x); ++i) walk_part(std::to_string(i), x[i], others[i]...);
  } else if constexpr (!Members<Type>::exist) {
    f(path, x, others...);
  } else if constexpr (std::is_base_of_v<Unrolling<Type>, Type>) {
    f.within_recurrent(x, [&] { Members<Type>::visit(walk_part, x, others...); });
  } else {
    Members<Type>::visit(walk_part, x, others...);
    if constexpr (has_state_v<Type>)
      f.within_state([&] { Members<Type>::visit_state(walk_part, x, others...); }, x, others...);
  }
}

struct BiasFinder : Visitor {
  template <class Layer>
  void operator()(const std::string& /*path*/, const Layer& layer) {
    has_any = has_any || !LinearParts<Layer>::lacks_bias(layer);
  }

  bool has_any = false;
};

/// How an `nn::QuantizedLinear` keeps its weight.
struct KeptBlocks {
  WeightFormat format;
  /// Writes all of them.
  std::function<void(void*)> copy_to;
};

template <class Visit>
class Reading : public Visitor {
 public:
  explicit Reading(const Visit& visit) : visit_(visit) {}

  /// As in PyTorch, a recurrent layer has all its biases or none, in both directions and in the whole stack.
  template <class Layer, class Inner>
  void within_recurrent(const Layer& layer, const Inner& visit) {
    if (omits_biases_.has_value()) return visit();
    BiasFinder finder;
    detail::walk(finder, "", layer);
    omits_biases_ = !finder.has_any;
    visit();
    omits_biases_.reset();
  }

  template <class X>
  void operator()([[maybe_unused]] const std::string& path, [[maybe_unused]] const X& x) const {
    if constexpr (is_tensor_v<X>) {
      visit_(
          path, x.shape(), [&x]() -> const X& { return x; }, nullptr);
    } else if constexpr (LinearParts<X>::exist) {
      const auto fetch = [&x, path] {
        detail::check_has_weight(path, x);
        return x.weight();
      };
      if constexpr (LinearParts<X>::is_quantized) {
        const KeptBlocks blocks{x.format(), [&x, path](void* out) {
                                  detail::check_has_weight(path, x);
                                  LayerBlocks::unpack(x, 0, x.byte_count() > 0 ? detail::dims(x.shape()).size(0) : 0,
                                                      out);
                                }};
        visit_(join_path(path, "weight"), x.shape(), fetch, &blocks);
      } else {
        visit_(join_path(path, "weight"), x.shape(), fetch, nullptr);
      }
      if constexpr (LinearParts<X>::has_bias) {
        if (omits_biases_.value_or(LinearParts<X>::lacks_bias(x))) return;
        visit_(
            join_path(path, "bias"), shape_t<typename LinearParts<X>::Bias>{x.shape()}, [&x] { return x.bias(); },
            nullptr);
      }
    }
  }

 private:
  const Visit& visit_;
  /// It has a value within a recurrent layer.
  std::optional<bool> omits_biases_;
};

/// Calls `visit(path, shape, fetch, blocks)` for each parameter, which `fetch()` gives. `blocks` is a pointer to its
/// `KeptBlocks`, or null.
template <class Model, class Visit>
void read_parameters(const Model& model, const Visit& visit) {
  Reading<Visit> reading(visit);
  detail::walk(reading, "", model);
}

}  // namespace axial::detail
