// ResNet-50 (He et al., 2015), with the stride in its 3x3 convolutions as in microsoft/resnet-50.
#pragma once

#include <axial/io.hpp>
#include <axial/nn.hpp>
#include <string>
#include <vector>

namespace resnet {

using namespace axial;
using nn::Activation;

struct Height : Dynamic {};
struct Width : Dynamic {};
struct Channel : Dynamic {};
struct Label : Static<1000> {};
template <int Taps>
struct Down : Static<Taps> {};
template <int Taps>
struct Across : Static<Taps> {};

using Images = Data<Batch, Height, Width, Channel>;

/// A square window, padded so that only its stride shrinks an image.
template <int Taps, int Stride>
struct Square {
  using Vertical = Sliding<Height, Down<Taps>, Stride, SamePadding>;
  using Horizontal = Sliding<Width, Across<Taps>, Stride, SamePadding>;

  /// Its result, whose sides are called `Height` and `Width` again.
  template <class X>
  static Images images(X x) {
    return rename<typename Vertical::Out, Height>(rename<typename Horizontal::Out, Width>(std::move(x)));
  }
};

/// A convolution, with the batch norm that follows it folded in.
template <int Taps, int Stride = 1>
class Conv {
  using Window = Square<Taps, Stride>;

 public:
  Conv(const SafeTensors& file, const std::string& name) {
    const auto norm = [&](const char* part) { return file.load<Data<Channel>>(name + ".normalization." + part); };
    const auto weight =
        file.load<Data<Channel, Prime<Channel>, Down<Taps>, Across<Taps>>>(name + ".convolution.weight");
    const auto scale = norm("weight") / sqrt(norm("running_var") + 1e-5);
    layer_ = {weight * scale, norm("bias") - norm("running_mean") * scale};
  }

  Images operator()(const Images& x, Activation activation = Activation::none) const {
    return Window::images(layer_(x, activation));
  }

 private:
  nn::PreparedConv<Channel, Channel, nn::SlidingWindows<typename Window::Vertical, typename Window::Horizontal>> layer_;
};

/// The residual branch of a block.
template <int Stride>
struct Bottleneck {
  Conv<1> reduce;
  Conv<3, Stride> mix;
  Conv<1> expand;

  Bottleneck(const SafeTensors& file, const std::string& name)
      : reduce(file, name + ".layer.0"), mix(file, name + ".layer.1"), expand(file, name + ".layer.2") {}

  Images operator()(const Images& x, const Images& shortcut) const {
    Images y = expand(mix(reduce(x, Activation::relu), Activation::relu));
    assign(y, relu(lazy(y) + shortcut));
    return y;
  }
};

/// Blocks with one size of image. The first changes the size and the channels, so its shortcut is a projection.
template <int Stride>
struct Stage {
  Conv<1, Stride> projection;
  Bottleneck<Stride> first;
  std::vector<Bottleneck<1>> others;

  Stage(const SafeTensors& file, const std::string& name, int blocks)
      : projection(file, name + ".layers.0.shortcut"), first(file, name + ".layers.0") {
    for (int i = 1; i < blocks; ++i) others.emplace_back(file, name + ".layers." + std::to_string(i));
  }

  Images operator()(Images x) const {
    x = first(x, projection(x));
    for (const auto& block : others) x = block(x, x);
    return x;
  }
};

struct ResNet50 {
  Conv<7, 2> stem;
  Stage<1> conv2;
  Stage<2> conv3, conv4, conv5;
  nn::Linear<Channel, Label> classifier;

  explicit ResNet50(const SafeTensors& file)
      : stem(file, "resnet.embedder.embedder"),
        conv2(file, "resnet.encoder.stages.0", 3),
        conv3(file, "resnet.encoder.stages.1", 4),
        conv4(file, "resnet.encoder.stages.2", 6),
        conv5(file, "resnet.encoder.stages.3", 3),
        classifier(file.load<Data<Label, Channel>>("classifier.1.weight"),
                   file.load<Data<Label>>("classifier.1.bias")) {}

  /// The logits.
  Data<Batch, Label> operator()(const Images& pixels) const {
    using Pool = Square<3, 2>;
    Images x = Pool::images(max_pool<Pool::Vertical, Pool::Horizontal>(stem(pixels, Activation::relu)));
    return classifier(mean<Height, Width>(conv5(conv4(conv3(conv2(std::move(x)))))));
  }
};

}  // namespace resnet
