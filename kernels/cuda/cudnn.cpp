// Convolutions through cuDNN.
#include <cudnn.h>

#include <axial/backend/cuda/compiled.hpp>
#include <tuple>

#include "arithmetic.hpp"
#include "handles.hpp"
#include "images.hpp"
#include "pack_rows.hpp"

namespace axial::detail::kernels::cuda {
namespace {

// A new float type does not compile until it has a line here.
template <class T>
cudnnDataType_t cudnn_type(T zero) = delete;
cudnnDataType_t cudnn_type(float /*zero*/) { return CUDNN_DATA_FLOAT; }
cudnnDataType_t cudnn_type(double /*zero*/) { return CUDNN_DATA_DOUBLE; }
cudnnDataType_t cudnn_type(Half /*zero*/) { return CUDNN_DATA_HALF; }
cudnnDataType_t cudnn_type(BFloat16 /*zero*/) { return CUDNN_DATA_BFLOAT16; }

cudnnDataType_t cudnn_type_of(Type type) {
  cudnnDataType_t found{};
  with_float(type, [&](auto zero) { found = cudnn_type(zero); });
  return found;
}

constexpr std::size_t most_plans = 1024;
constexpr std::size_t most_cudnn_workspace = std::size_t{1} << 30;

void check_cudnn(cudnnStatus_t status, const char* call) {
  if (status != CUDNN_STATUS_SUCCESS) throw Failure{std::string(call) + " failed: " + cudnnGetErrorString(status)};
}

/// False if cuDNN lacks what was asked for.
bool is_supported(cudnnStatus_t status, const char* call) {
  if (CUDNN_STATUS_CATEGORY(status) == CUDNN_STATUS_NOT_SUPPORTED) return false;
  check_cudnn(status, call);
  return true;
}

cudnnHandle_t new_cudnn_handle() {
  cudnnHandle_t handle = nullptr;
  check_cudnn(cudnnCreate(&handle), "cudnnCreate");
  return handle;
}

template <class Struct>
using Descriptor = std::unique_ptr<Struct, cudnnStatus_t (*)(Struct*)>;

template <class Struct>
Descriptor<Struct> make_descriptor(cudnnStatus_t (*create)(Struct**), cudnnStatus_t (*destroy)(Struct*)) {
  Struct* made = nullptr;
  check_cudnn(create(&made), "making a descriptor of cuDNN");
  return {made, destroy};
}

/// The other algorithms transform tiles, which costs digits and spreads a NaN beyond its windows.
bool sums_directly(cudnnConvolutionFwdAlgo_t algorithm) {
  return algorithm == CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM ||
         algorithm == CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM || algorithm == CUDNN_CONVOLUTION_FWD_ALGO_GEMM;
}

/// The descriptors of one convolution, and the algorithm that cuDNN expects to be fastest, if it has any.
struct ConvolutionPlan {
  ConvolutionPlan(cudnnHandle_t handle, const ImageConvolution& is, Type type) {
    const cudnnTensorFormat_t format = is.has_channels_last ? CUDNN_TENSOR_NHWC : CUDNN_TENSOR_NCHW;
    const cudnnDataType_t sums = cudnn_type_of(computed_as(type));
    const cudnnDataType_t data = cudnn_type_of(type);
    // For `float`, cuDNN's default is TF32.
    const cudnnMathType_t math = is_short_float(type)                              ? CUDNN_TENSOR_OP_MATH
                                 : type == Type::f32 && !preferences().allows_tf32 ? CUDNN_FMA_MATH
                                                                                   : CUDNN_DEFAULT_MATH;
    const char* const call = "describing a convolution to cuDNN";
    check_cudnn(cudnnSetTensor4dDescriptor(in.get(), format, data, is.batch, is.groups * is.inputs, is.in_size[0],
                                           is.in_size[1]),
                call);
    check_cudnn(cudnnSetTensor4dDescriptor(out.get(), format, data, is.batch, is.groups * is.outputs, is.out_size[0],
                                           is.out_size[1]),
                call);
    check_cudnn(cudnnSetFilter4dDescriptor(weight.get(), data, format, is.groups * is.outputs, is.inputs, is.taps[0],
                                           is.taps[1]),
                call);
    check_cudnn(cudnnSetConvolution2dDescriptor(form.get(), is.padding[0], is.padding[1], is.stride[0], is.stride[1],
                                                is.dilation[0], is.dilation[1], CUDNN_CROSS_CORRELATION, sums),
                call);
    check_cudnn(cudnnSetConvolutionGroupCount(form.get(), is.groups), call);
    check_cudnn(cudnnSetConvolutionMathType(form.get(), math), call);
    choose(handle);
  }

  void choose(cudnnHandle_t handle) {
    constexpr int most_choices = 2 * CUDNN_CONVOLUTION_FWD_ALGO_COUNT;
    cudnnConvolutionFwdAlgoPerf_t choices[most_choices];
    int found = 0;
    if (!is_supported(cudnnGetConvolutionForwardAlgorithm_v7(handle, in.get(), weight.get(), form.get(), out.get(),
                                                             most_choices, &found, choices),
                      "cudnnGetConvolutionForwardAlgorithm"))
      return;
    for (int i = 0; i < found && !algorithm; ++i) {
      if (choices[i].status == CUDNN_STATUS_SUCCESS && sums_directly(choices[i].algo) &&
          is_supported(cudnnGetConvolutionForwardWorkspaceSize(handle, in.get(), weight.get(), form.get(), out.get(),
                                                               choices[i].algo, &workspace),
                       "cudnnGetConvolutionForwardWorkspaceSize") &&
          workspace <= most_cudnn_workspace)
        algorithm = choices[i].algo;
    }
  }

  Descriptor<cudnnTensorStruct> in = make_descriptor(cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor);
  Descriptor<cudnnTensorStruct> out = make_descriptor(cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor);
  Descriptor<cudnnFilterStruct> weight = make_descriptor(cudnnCreateFilterDescriptor, cudnnDestroyFilterDescriptor);
  Descriptor<cudnnConvolutionStruct> form =
      make_descriptor(cudnnCreateConvolutionDescriptor, cudnnDestroyConvolutionDescriptor);
  std::optional<cudnnConvolutionFwdAlgo_t> algorithm;
  std::size_t workspace = 0;
};

std::shared_ptr<const ConvolutionPlan> plan_for(cudnnHandle_t handle, const ImageConvolution& is, Type type) {
  const auto key =
      std::make_tuple(target().device, type, preferences().allows_tf32, is.has_channels_last, is.batch, is.groups,
                      is.inputs, is.outputs, is.in_size, is.taps, is.stride, is.dilation, is.padding);
  static std::mutex mutex;
  static auto& plans = *new std::map<std::remove_const_t<decltype(key)>, std::shared_ptr<const ConvolutionPlan>>;
  const std::lock_guard<std::mutex> lock(mutex);
  if (plans.size() > most_plans) plans.clear();
  std::shared_ptr<const ConvolutionPlan>& plan = plans[key];
  if (!plan) plan = std::make_shared<const ConvolutionPlan>(handle, is, type);
  return plan;
}

bool is_aligned_for_cudnn(const void* data) { return reinterpret_cast<std::uintptr_t>(data) % 16 == 0; }

}  // namespace

void make_cudnn_handle() { const Borrowed<cudnnHandle_t> handle(new_cudnn_handle); }

bool run(const Convolve& call) {
  if (preferences().avoids_cudnn || !is_aligned_for_cudnn(call.in.data)) return false;
  const std::optional<ImageConvolution> images = as_images(call);
  if (!images) return false;
  const Type type = call.out.type;
  const Borrowed<cudnnHandle_t> handle(new_cudnn_handle);
  check_cudnn(cudnnSetStream(handle.get(), target().stream), "cudnnSetStream");
  const auto plan = plan_for(handle.get(), *images, type);
  if (!plan->algorithm) return false;

  Buffer reordered;
  if (images->weight.even_stride() != 1 || !is_aligned_for_cudnn(call.weight.data)) {
    reordered = Buffer(static_cast<std::size_t>(pitch_of(images->weight.count, type) * size_of(type)));
    pack_rows(reordered.data(), type, {call.weight.data, type, even_walk(1, 0), images->weight});
  }
  const Buffer workspace = plan->workspace > 0 ? Buffer(plan->workspace) : Buffer();
  const Arithmetic is = arithmetic_of(type);
  return is_supported(cudnnConvolutionForward(handle.get(), is.one, plan->in.get(), call.in.data, plan->weight.get(),
                                              reordered.data() ? reordered.data() : call.weight.data, plan->form.get(),
                                              *plan->algorithm, workspace.data(), plan->workspace, is.zero,
                                              plan->out.get(), call.out.data),
                      "cudnnConvolutionForward");
}

}  // namespace axial::detail::kernels::cuda
