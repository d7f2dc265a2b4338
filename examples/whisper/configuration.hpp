#pragma once

#include <axial/io.hpp>

#include "axes.hpp"
#include "common/model_folder.hpp"

namespace whisper {

/// The weights in `folder`. It refuses each setting of the model, its features or its search that would change the
/// result and that this program cannot follow.
SafeTensors checked_weights(const examples::ModelFolder& folder);

}  // namespace whisper
