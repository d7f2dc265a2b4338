// Axes, shape rules and run-time shapes, without tensors. Header-only.
#pragma once

// First, because compilers print every include level above an error.
#include <axial/rules/errors.hpp>

#include <axial/rules/contract.hpp>
#include <axial/rules/regroup.hpp>
#include <axial/rules/slice.hpp>
#include <axial/shape/layout_copies.hpp>
#include <axial/shape/print.hpp>
#include <axial/shape/queries.hpp>
