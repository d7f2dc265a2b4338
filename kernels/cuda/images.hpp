// A convolution in the terms of cuDNN: dense batches of images, with their channels first or last.
#pragma once

#include <axial/backend/calls.hpp>

#include "numbering.hpp"

namespace axial::detail::kernels::cuda {

/// Each pair is for the height and then the width. A convolution along one axis has a height of 1.
struct ImageConvolution {
  using Pair = std::array<int, 2>;

  bool has_channels_last = true;
  int batch = 1;
  int groups = 1;
  /// The channels of one group.
  int inputs = 1;
  int outputs = 1;
  Pair in_size{1, 1};
  Pair out_size{1, 1};
  Pair taps{1, 1};
  Pair stride{1, 1};
  Pair dilation{1, 1};
  Pair padding{0, 0};
  /// The elements of the weight, in the order that goes with that of the images.
  Walk weight{};
};

/// None if the call is ragged, padded unevenly, or stored in another way.
std::optional<ImageConvolution> as_images(const Convolve& call);

}  // namespace axial::detail::kernels::cuda
