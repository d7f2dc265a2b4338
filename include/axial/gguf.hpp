// GGUF files, and the quantised layers that they hold.
#pragma once

// First, because compilers print every include level above an error.
#include <axial/rules/errors.hpp>
#include <axial/rules/usage.hpp>
#include <axial/shape/methods.hpp>

#include <axial/io.hpp>
#include <axial/io/gguf_file.hpp>
#include <axial/nn.hpp>
#include <axial/reflect/layer_files.hpp>
