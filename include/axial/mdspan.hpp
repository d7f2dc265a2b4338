// Views to and from `mdspan`: the standard's, or CCCL's if that is on the include path.
#pragma once

// First, because compilers print every include level above an error.
#include <axial/rules/errors.hpp>

#include <axial/io/mdspan.hpp>
