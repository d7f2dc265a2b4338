// Tensors and their operations. Layers are in <axial/nn.hpp>, and files in <axial/io.hpp>.
#pragma once

// First, because compilers print every include level above an error.
#include <axial/rules/errors.hpp>

#include <axial/backend/cuda/space.hpp>
#include <axial/backend/trace/space.hpp>
#include <axial/nn/search.hpp>
#include <axial/ops/create.hpp>
#include <axial/ops/image/conv.hpp>
#include <axial/ops/image/image.hpp>
#include <axial/ops/image/pool.hpp>
#include <axial/ops/image/resize.hpp>
#include <axial/ops/index/diagonal.hpp>
#include <axial/ops/index/filter.hpp>
#include <axial/ops/index/gather.hpp>
#include <axial/ops/index/scatter.hpp>
#include <axial/ops/layout/extend.hpp>
#include <axial/ops/layout/join.hpp>
#include <axial/ops/layout/parts.hpp>
#include <axial/ops/layout/regroup.hpp>
#include <axial/ops/layout/slice.hpp>
#include <axial/ops/layout/sum_to.hpp>
#include <axial/ops/math/dot.hpp>
#include <axial/ops/math/elementwise.hpp>
#include <axial/ops/math/normalize.hpp>
#include <axial/ops/math/numerics.hpp>
#include <axial/ops/math/operators.hpp>
#include <axial/ops/math/reduce.hpp>
#include <axial/ops/math/regularize.hpp>
#include <axial/ops/math/scan.hpp>
#include <axial/ops/sequence/attention.hpp>
#include <axial/ops/sequence/labels.hpp>
#include <axial/ops/sequence/lengths.hpp>
#include <axial/ops/sequence/loss.hpp>
#include <axial/ops/sequence/pack.hpp>
#include <axial/ops/sequence/position.hpp>
#include <axial/ops/sequence/window.hpp>
#include <axial/shape.hpp>
#include <axial/tensor/name_scope.hpp>
