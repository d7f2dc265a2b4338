// Takes the place of mpi.cpp in the programs that run as one process, and so need no MPI.
#include "common/ranks.hpp"

void examples::with_ranks(const std::function<void(const Job&)>& work) { work({}); }
