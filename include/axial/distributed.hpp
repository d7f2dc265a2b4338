// Shards: axes that are split over the processes of a job. Only `dist::World` needs the target axial::distributed.
#pragma once

// First, because compilers print every include level above an error.
#include <axial/rules/errors.hpp>

#include <axial/distributed/errors.hpp>
#include <axial/grad/errors.hpp>

#include <axial/grad.hpp>

#include <axial/distributed/files.hpp>
#include <axial/distributed/layers.hpp>
#include <axial/distributed/misfits.hpp>
#include <axial/distributed/models.hpp>
#include <axial/distributed/norms.hpp>
#include <axial/distributed/randomize.hpp>
#include <axial/distributed/save.hpp>
#include <axial/distributed/softmax.hpp>

namespace axial {

// These have no ordinary form, and so need no `dist::`.
using dist::all_gather;
using dist::all_reduce;
using dist::as_shard;
using dist::broadcast;
using dist::reduce_scatter;
using dist::shard;

}  // namespace axial
