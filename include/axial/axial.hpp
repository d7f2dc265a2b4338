// Tensors and their operations. Layers are in <axial/nn.hpp>, and files in <axial/io.hpp>.
#pragma once

// First, because compilers print every include level above an error.
#include <axial/rules/errors.hpp>
#include <axial/rules/usage.hpp>
#include <axial/shape/methods.hpp>

#include <axial/backend/trace/space.hpp>
#include <axial/core.hpp>
#include <axial/nn/beam_search.hpp>
#include <axial/ops/image/blur.hpp>
#include <axial/ops/image/conv.hpp>
#include <axial/ops/image/pool.hpp>
#include <axial/ops/image/resize.hpp>
#include <axial/ops/image/warp.hpp>
#include <axial/ops/index/diagonal.hpp>
#include <axial/ops/index/filter.hpp>
#include <axial/ops/index/gather.hpp>
#include <axial/ops/index/scatter.hpp>
#include <axial/ops/index/sort.hpp>
#include <axial/ops/index/top_k.hpp>
#include <axial/ops/index/unique.hpp>
#include <axial/ops/layout/concat.hpp>
#include <axial/ops/layout/pad.hpp>
#include <axial/ops/layout/reverse.hpp>
#include <axial/ops/layout/squeeze.hpp>
#include <axial/ops/layout/sum_to.hpp>
#include <axial/ops/layout/tile.hpp>
#include <axial/ops/layout/unstack.hpp>
#include <axial/ops/math/batch_norm.hpp>
#include <axial/ops/math/check_numerics.hpp>
#include <axial/ops/math/cumsum.hpp>
#include <axial/ops/math/dropout.hpp>
#include <axial/ops/math/map_elements.hpp>
#include <axial/ops/math/quantize.hpp>
#include <axial/ops/more_misfits.hpp>
#include <axial/ops/sequence/attention.hpp>
#include <axial/ops/sequence/edit_distance.hpp>
#include <axial/ops/sequence/labels.hpp>
#include <axial/ops/sequence/lengths.hpp>
#include <axial/ops/sequence/loss.hpp>
#include <axial/ops/sequence/pack.hpp>
#include <axial/ops/sequence/position_encoding.hpp>
#include <axial/ops/sequence/window.hpp>
#include <axial/shape.hpp>
#include <axial/tensor/named.hpp>

// Programs may count on getting it from here.
#include <cmath>
