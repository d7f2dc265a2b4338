// cuDNN's forward convolution, by its documentation.
#include <cudnn.h>

#include <axial/element/table.hpp>

#include "emulator.hpp"

struct cudnnContext {
  int device;
  cudaStream_t stream;
};

struct cudnnTensorStruct {
  cudnnTensorFormat_t format;
  cudnnDataType_t type;
  std::int64_t n, c, h, w;

  std::int64_t offset(std::int64_t image, std::int64_t channel, std::int64_t row, std::int64_t column) const {
    return format == CUDNN_TENSOR_NHWC ? ((image * h + row) * w + column) * c + channel
                                       : ((image * c + channel) * h + row) * w + column;
  }
};

struct cudnnFilterStruct : cudnnTensorStruct {};

struct cudnnConvolutionStruct {
  int padding[2], stride[2], dilation[2];
  cudnnDataType_t sums;
  int groups;
  cudnnMathType_t math;
};

namespace {

using namespace emulator;

constexpr std::size_t needed_workspace = 768;

cudnnStatus_t outcome_of(bool is_good) {
  return Call().must_fail() || !is_good ? CUDNN_STATUS_BAD_PARAM : CUDNN_STATUS_SUCCESS;
}

template <class Struct>
cudnnStatus_t create(Struct** made) {
  const cudnnStatus_t status = outcome_of(true);
  if (status == CUDNN_STATUS_SUCCESS) *made = new Struct{};
  return status;
}

template <class Struct>
cudnnStatus_t destroy(Struct* made) {
  delete made;
  return CUDNN_STATUS_SUCCESS;
}

struct Convolution {
  cudnnTensorStruct x, w, y;
  cudnnConvolutionStruct form;
  int device;

  bool is_consistent() const {
    const auto size_after = [&](int side, std::int64_t size, std::int64_t taps) {
      return 1 + (size + 2 * form.padding[side] - (taps - 1) * form.dilation[side] - 1) / form.stride[side];
    };
    return x.n == y.n && x.c == w.c * form.groups && y.c == w.n && w.n % form.groups == 0 &&
           y.h == size_after(0, x.h, w.h) && y.w == size_after(1, x.w, w.w) && x.type == w.type && x.type == y.type &&
           x.format == w.format && x.format == y.format &&
           form.sums == (x.type == CUDNN_DATA_DOUBLE ? CUDNN_DATA_DOUBLE : CUDNN_DATA_FLOAT);
  }

  /// The element number `i` of the result, counted with its channels last.
  template <class T>
  void compute(const T* in, const T* weight, T* out, std::int64_t i) const {
    const std::int64_t channel = i % y.c, column = i / y.c % y.w, row = i / y.c / y.w % y.h,
                       image = i / y.c / y.w / y.h;
    const std::int64_t first_input = channel / (y.c / form.groups) * w.c;
    double sum = 0;
    for (std::int64_t tap = 0; tap < w.h * w.w; ++tap) {
      const std::int64_t down = row * form.stride[0] + tap / w.w * form.dilation[0] - form.padding[0];
      const std::int64_t across = column * form.stride[1] + tap % w.w * form.dilation[1] - form.padding[1];
      if (down < 0 || down >= x.h || across < 0 || across >= x.w) continue;
      for (std::int64_t input = 0; input < w.c; ++input) {
        sum += static_cast<double>(in[x.offset(image, first_input + input, down, across)]) *
               static_cast<double>(weight[w.offset(channel, input, tap / w.w, tap % w.w)]);
      }
    }
    out[y.offset(image, channel, row, column)] = static_cast<T>(sum);
  }

  template <class T>
  bool run(const void* in, const void* weight, void* out) const {
    const auto holds = [&](const void* data, const cudnnTensorStruct& is) {
      return reinterpret_cast<std::uintptr_t>(data) % 16 == 0 &&
             device_of(data, static_cast<std::size_t>(is.n * is.c * is.h * is.w) * sizeof(T)) == device;
    };
    if (!holds(in, x) || !holds(weight, w) || !holds(out, y)) return false;
    for (std::int64_t i = 0; i < y.n * y.c * y.h * y.w; ++i)
      compute(static_cast<const T*>(in), static_cast<const T*>(weight), static_cast<T*>(out), i);
    return true;
  }
};

}  // namespace

const char* cudnnGetErrorString(cudnnStatus_t /*status*/) { return "the emulator refused"; }

cudnnStatus_t cudnnCreate(cudnnHandle_t* handle) {
  const Call call;
  if (call.must_fail() || spoils_capture()) return CUDNN_STATUS_BAD_PARAM;
  ++record().handles;
  *handle = new cudnnContext{current_device(), nullptr};
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return outcome_of(true);
}

cudnnStatus_t cudnnCreateTensorDescriptor(cudnnTensorDescriptor_t* tensor) { return create(tensor); }
cudnnStatus_t cudnnDestroyTensorDescriptor(cudnnTensorDescriptor_t tensor) { return destroy(tensor); }
cudnnStatus_t cudnnCreateFilterDescriptor(cudnnFilterDescriptor_t* filter) { return create(filter); }
cudnnStatus_t cudnnDestroyFilterDescriptor(cudnnFilterDescriptor_t filter) { return destroy(filter); }
cudnnStatus_t cudnnCreateConvolutionDescriptor(cudnnConvolutionDescriptor_t* form) { return create(form); }
cudnnStatus_t cudnnDestroyConvolutionDescriptor(cudnnConvolutionDescriptor_t form) { return destroy(form); }

cudnnStatus_t cudnnSetTensor4dDescriptor(cudnnTensorDescriptor_t tensor, cudnnTensorFormat_t format,
                                         cudnnDataType_t type, int n, int c, int h, int w) {
  *tensor = {format, type, n, c, h, w};
  return outcome_of(n > 0 && c > 0 && h > 0 && w > 0);
}

cudnnStatus_t cudnnSetFilter4dDescriptor(cudnnFilterDescriptor_t filter, cudnnDataType_t type,
                                         cudnnTensorFormat_t format, int k, int c, int h, int w) {
  return cudnnSetTensor4dDescriptor(filter, format, type, k, c, h, w);
}

cudnnStatus_t cudnnSetConvolution2dDescriptor(cudnnConvolutionDescriptor_t form, int pad_h, int pad_w, int stride_h,
                                              int stride_w, int dilation_h, int dilation_w,
                                              cudnnConvolutionMode_t /*mode*/, cudnnDataType_t sums) {
  *form = {{pad_h, pad_w}, {stride_h, stride_w}, {dilation_h, dilation_w}, sums, 1, CUDNN_DEFAULT_MATH};
  return outcome_of(pad_h >= 0 && pad_w >= 0 && stride_h > 0 && stride_w > 0 && dilation_h > 0 && dilation_w > 0);
}

cudnnStatus_t cudnnSetConvolutionGroupCount(cudnnConvolutionDescriptor_t form, int groups) {
  form->groups = groups;
  return outcome_of(groups > 0);
}

cudnnStatus_t cudnnSetConvolutionMathType(cudnnConvolutionDescriptor_t form, cudnnMathType_t math) {
  form->math = math;
  return outcome_of(true);
}

cudnnStatus_t cudnnGetConvolutionForwardAlgorithm_v7(cudnnHandle_t handle, cudnnTensorDescriptor_t x,
                                                     cudnnFilterDescriptor_t w, cudnnConvolutionDescriptor_t form,
                                                     cudnnTensorDescriptor_t y, int wanted, int* found,
                                                     cudnnConvolutionFwdAlgoPerf_t* choices) {
  // Only the last of these will run.
  choices[0] = {CUDNN_CONVOLUTION_FWD_ALGO_WINOGRAD, CUDNN_STATUS_SUCCESS};
  choices[1] = {CUDNN_CONVOLUTION_FWD_ALGO_GEMM, CUDNN_STATUS_NOT_SUPPORTED};
  choices[2] = {CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM, CUDNN_STATUS_SUCCESS};
  *found = 3;
  return outcome_of(wanted >= 3 && Convolution{*x, *w, *y, *form, handle->device}.is_consistent());
}

cudnnStatus_t cudnnGetConvolutionForwardWorkspaceSize(cudnnHandle_t /*handle*/, cudnnTensorDescriptor_t /*x*/,
                                                      cudnnFilterDescriptor_t /*w*/,
                                                      cudnnConvolutionDescriptor_t /*form*/,
                                                      cudnnTensorDescriptor_t /*y*/,
                                                      cudnnConvolutionFwdAlgo_t /*algorithm*/, std::size_t* bytes) {
  *bytes = needed_workspace;
  return outcome_of(true);
}

cudnnStatus_t cudnnConvolutionForward(cudnnHandle_t handle, const void* /*alpha*/, cudnnTensorDescriptor_t x_is,
                                      const void* x, cudnnFilterDescriptor_t w_is, const void* w,
                                      cudnnConvolutionDescriptor_t form, cudnnConvolutionFwdAlgo_t algorithm,
                                      void* workspace, std::size_t workspace_bytes, const void* /*beta*/,
                                      cudnnTensorDescriptor_t y_is, void* y) {
  const Call call;
  const Convolution is{*x_is, *w_is, *y_is, *form, handle->device};
  if (call.must_fail() || !is.is_consistent() || algorithm != CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM ||
      workspace_bytes < needed_workspace || device_of(workspace, workspace_bytes) != current_device())
    return CUDNN_STATUS_BAD_PARAM;
  if (settings().lacks_library_kernels) return CUDNN_STATUS_NOT_SUPPORTED;
  record().rounded += is.x.type == CUDNN_DATA_FLOAT && form->math != CUDNN_FMA_MATH ? 1 : 0;
  const auto work = [=] {
    if (is.x.type == CUDNN_DATA_HALF) return is.run<axial::Half>(x, w, y);
    if (is.x.type == CUDNN_DATA_BFLOAT16) return is.run<axial::BFloat16>(x, w, y);
    return is.x.type == CUDNN_DATA_FLOAT ? is.run<float>(x, w, y) : is.run<double>(x, w, y);
  };
  return enqueue(handle->stream, work, &Record::convolutions) == cudaSuccess ? CUDNN_STATUS_SUCCESS
                                                                             : CUDNN_STATUS_BAD_PARAM;
}
