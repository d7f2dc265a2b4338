// What a backward pass tells the cache of blocks.
#pragma once

namespace axial::detail::kernels::cpu {

/// From now on, each new block that this thread needs makes the cache give back as many bytes of the blocks that it
/// holds now. A tape keeps dozens of tensors whose size follows the batch's padding. Without this, the cache would
/// fill up with one set of them for each padded length.
void start_replacing_blocks();
void stop_replacing_blocks();

}  // namespace axial::detail::kernels::cpu
