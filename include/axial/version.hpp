// The version of the library. CMake reads it from here.
#pragma once

#define AXIAL_VERSION_MAJOR 0
#define AXIAL_VERSION_MINOR 2
#define AXIAL_VERSION_PATCH 0
