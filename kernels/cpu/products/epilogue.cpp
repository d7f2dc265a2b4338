#include "epilogue.hpp"

#include <axial/backend/host/evaluator.hpp>

namespace axial::detail::kernels::cpu {

template <class T>
RowFunction activation_function(Activation activation) {
  switch (activation) {
    case Activation::relu: return row_function<Apply<fn::Relu, Input<T>>>();
    case Activation::gelu: return row_function<Apply<fn::Gelu, Input<T>>>();
    case Activation::gelu_tanh: return row_function<Apply<fn::GeluTanh, Input<T>>>();
    case Activation::silu: return row_function<Apply<fn::Silu, Input<T>>>();
    case Activation::sigmoid: return row_function<Apply<fn::Sigmoid, Input<T>>>();
    case Activation::tanh: return row_function<Apply<fn::Tanh, Input<T>>>();
    default: return nullptr;
  }
}
template RowFunction activation_function<float>(Activation activation);
template RowFunction activation_function<double>(Activation activation);

}  // namespace axial::detail::kernels::cpu
