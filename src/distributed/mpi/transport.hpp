// The collectives of the `Host`.
#pragma once

#include <mpi.h>

#include <axial/distributed/job.hpp>

namespace axial::detail::ranks {

/// Throws `RankError` unless `status` is success.
void check_mpi(const char* operation, int status);

/// It takes the `communicator` over.
std::unique_ptr<Transport> mpi_transport(MPI_Comm communicator);

}  // namespace axial::detail::ranks
