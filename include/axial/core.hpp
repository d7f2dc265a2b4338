// Tensors, creation, layouts, elementwise operations, reductions, `dot` and the norms. It compiles faster than
// <axial/axial.hpp>, which has all operations.
#pragma once

// First, because compilers print every include level above an error.
#include <axial/rules/errors.hpp>
#include <axial/rules/usage.hpp>
#include <axial/shape/methods.hpp>
#include <axial/tensor/tensor.hpp>
#include <axial/tensor/view.hpp>

#include <axial/backend/cuda/space.hpp>
#include <axial/ops/create.hpp>
#include <axial/ops/layout/reshape.hpp>
#include <axial/ops/layout/slice.hpp>
#include <axial/ops/math/dot.hpp>
#include <axial/ops/math/dot_of_many.hpp>
#include <axial/ops/math/elementwise.hpp>
#include <axial/ops/math/normalize.hpp>
#include <axial/ops/math/operators.hpp>
#include <axial/ops/math/reduce.hpp>
#include <axial/ops/misfit.hpp>
#include <axial/shape/add_axes.hpp>
#include <axial/tensor/print.hpp>
