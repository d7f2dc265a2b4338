# The target axial::distributed, where there is MPI.
set(AXIAL_DISTRIBUTED AUTO CACHE STRING "Build axial::distributed: ON, OFF, or AUTO for where MPI is installed")
if(NOT AXIAL_DISTRIBUTED)
  return()
endif()

# MPI's own C++ classes have left its standard.
set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out the C++ classes of MPI-2")
find_package(MPI 3.0 QUIET COMPONENTS CXX)
if(NOT MPI_CXX_FOUND)
  if(NOT AXIAL_DISTRIBUTED STREQUAL AUTO)
    message(FATAL_ERROR "axial::distributed needs MPI 3 or later. On Debian and Ubuntu, install libopenmpi-dev.")
  endif()
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS src/distributed/mpi/*.cpp)
add_library(axial_distributed ${sources})
always_join_sources(axial_distributed mpi src/distributed/mpi/*.cpp)
add_library(axial::distributed ALIAS axial_distributed)
set_target_properties(axial_distributed PROPERTIES EXPORT_NAME distributed POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION})
target_link_libraries(axial_distributed PUBLIC axial::axial MPI::MPI_CXX)
axial_library(axial_distributed)
