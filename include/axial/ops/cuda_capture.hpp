// A function's work on the GPU as a CUDA graph, which costs one launch however many kernels it has.
#pragma once

#include <axial/backend/cuda/graph.hpp>
#include <axial/backend/cuda/scope.hpp>
#include <axial/backend/cuda/space.hpp>
#include <axial/backend/replay.hpp>
#include <axial/tensor/transfer.hpp>
#include <optional>
#include <tuple>

namespace axial {
namespace detail {

/// A graph, and the state on the host that follows it.
class CapturedWork {
 public:
  /// The thread's work is captured from now until `finish()`.
  CapturedWork();
  CapturedWork(const CapturedWork&) = delete;
  CapturedWork& operator=(const CapturedWork&) = delete;
  ~CapturedWork();

  void finish();

  /// Throws if a copy of `result` would share a layer's weight with the graph, whose next replay would change it.
  template <class Result>
  void check_result(const Result& result) const {
    if (const std::int64_t before = graph_->weight_owners(); before > 0) check_owners(before, Result(result));
  }

  /// Throws unless `launch()` may follow.
  void prepare() const;
  void launch() const;

 private:
  template <class Result>
  void check_owners(std::int64_t before, const Result& /*copy*/) const {
    if (graph_->weight_owners() > before) fail_on_layer();
  }
  [[noreturn]] static void fail_on_layer();
  void rewind();

  /// These outlive the graph, as a communicator must.
  Replays replays_;
  std::unique_ptr<kernels::cuda::Graph> graph_;
};

/// Throws `ShapeError` unless the input number `place` has the shape that was captured.
void check_captured_shape(int place, const Dims& captured, const Dims& given);

/// Throws `ShapeError` unless the `given` inputs are of one search step wherever the `captured` ones were, and likewise
/// for the step that `src_beams` come from.
void check_captured_steps(const std::vector<BeamMark>& captured, const std::vector<BeamMark>& given);

/// A copy of `x` that is of no search step, as a graph's input stands for those of all its replays.
template <class X>
TensorLike<X, shape_t<X>> captured_input(const X& x) {
  if constexpr (beam_place<AxesOf<X>> >= 0)
    return detail::view_of(x, detail::marked(x.shape(), {}), detail::strides_of(x));
  else
    return x;
}

/// `out = in` for tensors of one shape, without a kernel.
template <class X>
void copy_whole(X& out, const X& in) {
  if (!in.data()) fail_on_moved_from("CudaGraph");
  const auto bytes = static_cast<std::size_t>(detail::element_count(in.shape())) * sizeof(element_t<X>);
  if (bytes == 0) return;
  detail::on_cuda("CudaGraph", [&] {
    kernels::cuda::check_reachable(in.data());
    kernels::cuda::copy_on_device(out.data(), in.data(), bytes);
  });
}

template <class X>
using CapturedInput = FirstError<Dense<X>, SameSpace<Tensor<float, Cuda>, X>>;

template <class R, class = void>
struct CapturedResultImpl {
  using type = R;
};

/// What a graph gives for a function's result of the type `R`, or an error. A view or an expression would read the
/// graph's own memory, which the next replay changes. So views become tensors, and expressions are refused.
template <class R>
using CapturedResult = typename CapturedResultImpl<Plain<R>>::type;

template <class R>
struct CapturedResultImpl<R, std::enable_if_t<is_operand_v<R>>> {
  using type = FirstError<CapturedInput<R>, TensorLike<R, shape_t<R>>>;
};
template <class... Rs>
struct CapturedResultImpl<std::tuple<Rs...>> {
  using type = FirstError<CapturedResult<Rs>..., std::tuple<CapturedResult<Rs>...>>;
};
template <class A, class B>
struct CapturedResultImpl<std::pair<A, B>> {
  using type = FirstError<CapturedResult<A>, CapturedResult<B>, std::pair<CapturedResult<A>, CapturedResult<B>>>;
};

/// Gives the error, and a graph that adds none.
template <class Error>
auto refused_capture() {
  (void)sizeof(Error);
  return [](const auto&... /*inputs*/) { return Invalid{}; };
}

}  // namespace detail

/// What `cuda_capture` gives. One thread at a time may call it.
template <class Result, class... Inputs>
class CudaGraph {
 public:
  /// Replays the function on `inputs`, which are tensors or views with the captured types, sizes and lengths. The
  /// result is a copy, so the next call leaves it alone. If this throws, nothing has run.
  Result operator()(const Inputs&... inputs) {
    if (!work_) detail::fail_on_moved_from("CudaGraph");
    std::apply(
        [&](Inputs&... own) {
          [[maybe_unused]] int place = 0;
          (detail::check_captured_shape(++place, detail::dims(own.shape()), detail::dims(inputs.shape())), ...);
          if constexpr (((detail::beam_place<detail::AxesOf<Inputs>> >= 0) || ...))
            detail::check_captured_steps(marks_, {detail::beam_mark(inputs.shape())...});
          work_->prepare();
          (detail::copy_whole(own, inputs), ...);
        },
        inputs_);
    if constexpr (detail::is_tensor_v<Result>) {
      auto out = detail::uninitialized<element_t<Result>, space_t<Result>>("CudaGraph", result_->shape());
      work_->launch();
      detail::copy_whole(out, *result_);
      return out;
    } else {
      work_->launch();
      if constexpr (!std::is_void_v<Result>) return *result_;
    }
  }

 private:
  friend struct detail::Access;

  template <class Function, class... Given>
  CudaGraph(detail::Unset /*unset*/, Function& function, const Given&... given)
      : inputs_(detail::captured_input(given)...),
        marks_{detail::beam_mark(given.shape())...},
        work_(std::make_unique<detail::CapturedWork>()) {
    if constexpr (std::is_void_v<Result>) {
      std::apply(function, std::as_const(inputs_));
    } else {
      result_.emplace(std::apply(function, std::as_const(inputs_)));
    }
    work_->finish();
    if constexpr (!std::is_void_v<Result>) work_->check_result(*result_);
  }

  std::tuple<Inputs...> inputs_;
  std::vector<detail::BeamMark> marks_;
  std::optional<detail::mp_if<std::is_void<Result>, int, Result>> result_;
  std::unique_ptr<detail::CapturedWork> work_;
};

/// Records the work of `function(inputs...)` on the GPU, and runs none of it. The result replays that work for other
/// inputs of the same shapes, and gives what `function` does: nothing, a tensor, or a struct or tuple of tensors.
template <class Function, class... Inputs>
auto cuda_capture([[maybe_unused]] Function&& function, [[maybe_unused]] const Inputs&... inputs) {
  using Rule = detail::FirstError<detail::Runs<detail::mp_first<detail::mp_list<Cuda, Function>>>,
                                  detail::CapturedInput<Inputs>..., int>;
  if constexpr (is_error_v<Rule>) {
    return detail::refused_capture<Rule>();
  } else {
    using Result = detail::CapturedResult<decltype(function(
        std::declval<const detail::TensorLike<Inputs, shape_t<Inputs>>&>()...))>;
    if constexpr (is_error_v<Result>)
      return detail::refused_capture<Result>();
    else
      return detail::Access::make<CudaGraph<Result, detail::TensorLike<Inputs, shape_t<Inputs>>...>>(function,
                                                                                                     inputs...);
  }
}

}  // namespace axial
