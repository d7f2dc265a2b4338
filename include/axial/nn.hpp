// Layers, and the operations that serve a model.
#pragma once

// First, because compilers print every include level above an error.
#include <axial/rules/errors.hpp>
#include <axial/rules/usage.hpp>
#include <axial/shape/methods.hpp>

#include <axial/axial.hpp>
#include <axial/nn/grouped_dot.hpp>
#include <axial/nn/kv_cache.hpp>
#include <axial/nn/linear.hpp>
#include <axial/nn/misfits.hpp>
#include <axial/nn/prepared_conv.hpp>
#include <axial/nn/quantized_linear.hpp>
#include <axial/nn/recurrent.hpp>
#include <axial/nn/rope_frequencies.hpp>
#include <axial/nn/sample.hpp>
