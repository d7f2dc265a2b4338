// Files, and where its header is installed, DLPack.
#pragma once

// First, because compilers print every include level above an error.
#include <axial/rules/errors.hpp>
#include <axial/rules/usage.hpp>
#include <axial/shape/methods.hpp>

#include <axial/axial.hpp>
#include <axial/io/save.hpp>
#include <axial/io/tensor_file.hpp>

#if __has_include(<dlpack/dlpack.h>)
#include <axial/io/dlpack.hpp>
#endif
