// Tensors and their operations. Layers are in <axial/nn.hpp>, and files in <axial/io.hpp>.
#pragma once

// First, because compilers print every include level above an error.
#include <axial/rules/errors.hpp>

#include <axial/nn/search.hpp>
#include <axial/ops/attention.hpp>
#include <axial/ops/conv.hpp>
#include <axial/ops/create.hpp>
#include <axial/ops/diagonal.hpp>
#include <axial/ops/dot.hpp>
#include <axial/ops/elementwise.hpp>
#include <axial/ops/extend.hpp>
#include <axial/ops/filter.hpp>
#include <axial/ops/gather.hpp>
#include <axial/ops/image.hpp>
#include <axial/ops/join.hpp>
#include <axial/ops/labels.hpp>
#include <axial/ops/lengths.hpp>
#include <axial/ops/loss.hpp>
#include <axial/ops/normalize.hpp>
#include <axial/ops/numerics.hpp>
#include <axial/ops/operators.hpp>
#include <axial/ops/pack.hpp>
#include <axial/ops/parts.hpp>
#include <axial/ops/pool.hpp>
#include <axial/ops/position.hpp>
#include <axial/ops/reduce.hpp>
#include <axial/ops/regroup.hpp>
#include <axial/ops/regularize.hpp>
#include <axial/ops/resize.hpp>
#include <axial/ops/scan.hpp>
#include <axial/ops/scatter.hpp>
#include <axial/ops/slice.hpp>
#include <axial/ops/sum_to.hpp>
#include <axial/ops/window.hpp>
#include <axial/shape.hpp>
