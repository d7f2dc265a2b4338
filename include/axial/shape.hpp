// Axes, shape rules and run-time shapes, without tensors. Header-only.
#pragma once

// First, because compilers print every include level above an error.
#include <axial/rules/errors.hpp>

#include <axial/rules/contract.hpp>
#include <axial/rules/join.hpp>
#include <axial/rules/sequence.hpp>
#include <axial/rules/window.hpp>
#include <axial/shape/add_axes.hpp>
#include <axial/shape/description.hpp>
#include <axial/shape/print.hpp>
#include <axial/shape/queries.hpp>
#include <axial/shape/templates.hpp>

// Programs may count on getting it from here.
#include <iterator>
