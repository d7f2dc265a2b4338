// The axes of the static tests.
#pragma once

#include <axial/shape.hpp>

using namespace axial;

struct Hidden : Static<256>, FeatureRole {};
struct Heads : Static<8> {};
struct Depth : Static<32> {};
struct Vocab : Static<1000> {};
struct Height : Dynamic {};
struct Width : Dynamic {};
struct Target : Ragged<Batch> {};
struct Hyp : Ragged<Batch, Beam> {};
