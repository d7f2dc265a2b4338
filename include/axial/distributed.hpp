// Shards: axes that are split over the processes of a job. Only `dist::World` needs the target axial::distributed.
#pragma once

// First, because compilers print every include level above an error.
#include <axial/rules/errors.hpp>

#include <axial/distributed/errors.hpp>
#include <axial/grad/errors.hpp>

#include <axial/grad.hpp>

#include <axial/distributed/files.hpp>
#include <axial/distributed/layers.hpp>
#include <axial/distributed/softmax.hpp>
