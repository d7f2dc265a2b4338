// Softmax and the norms for many lines at once, each in a lane of the vectors.
#pragma once

#include <axial/backend/calls.hpp>

#include "common/nest.hpp"

namespace axial::detail::kernels::cpu {

namespace normalize_slots {
/// The operands of the nest over the lines. The offset of the last is the number of a line's length.
enum Slot { out_slot, in_slot, gain_slot, bias_slot, length_slot, slot_count };
}  // namespace normalize_slots

/// Whether the lines are short, or else lie side by side and are not too long for the cache.
bool suits_tiles(const Normalize& call, const Nest& nest);

/// The valid elements of each line must be a prefix.
void normalize_in_tiles(const Normalize& call, const Nest& nest, const Window& window);

}  // namespace axial::detail::kernels::cpu
