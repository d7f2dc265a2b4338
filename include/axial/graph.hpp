// Pictures of models and of small tensors, for Graphviz.
#pragma once

// First, because compilers print every include level above an error.
#include <axial/rules/errors.hpp>
#include <axial/rules/usage.hpp>
#include <axial/shape/methods.hpp>

#include <axial/axial.hpp>
#include <axial/graph/graph.hpp>
#include <axial/graph/picture.hpp>
