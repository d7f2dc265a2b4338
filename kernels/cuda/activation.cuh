// What a layer applies to its sums.
#pragma once

#include <axial/backend/cuda/loops.cuh>
#include <axial/backend/functions.hpp>

namespace axial::detail::kernels::cuda {

template <class Function, class Real, int Count>
AXIAL_DEVICE void apply_to(Real (&values)[Count]) {
  AXIAL_UNROLL
  for (Real& value : values) value = Function::scalar(value);
}

template <class Real, int Count>
AXIAL_DEVICE void activate(Activation activation, Real (&values)[Count]) {
  switch (activation) {
    case Activation::none: return;
    case Activation::relu: return apply_to<fn::Relu>(values);
    case Activation::gelu: return apply_to<fn::Gelu>(values);
    case Activation::gelu_tanh: return apply_to<fn::GeluTanh>(values);
    case Activation::silu: return apply_to<fn::Silu>(values);
    case Activation::sigmoid: return apply_to<fn::Sigmoid>(values);
    case Activation::tanh: return apply_to<fn::Tanh>(values);
  }
}

}  // namespace axial::detail::kernels::cuda
