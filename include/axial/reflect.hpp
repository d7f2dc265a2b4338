// A model as a whole: loading, saving, moving and listing its parameters, by Boost.Hana's reflection.
#pragma once

// First, because compilers print every include level above an error.
#include <axial/rules/errors.hpp>
#include <axial/rules/usage.hpp>
#include <axial/shape/methods.hpp>

#include <axial/io.hpp>
#include <axial/nn.hpp>
#include <axial/reflect/files.hpp>
#include <axial/reflect/parameters.hpp>
#include <axial/reflect/shape_map.hpp>
#include <boost/hana/adapt_struct.hpp>
#include <boost/hana/define_struct.hpp>
