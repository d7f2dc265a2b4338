#pragma once

#include <axial/axial.hpp>

#include "samples.hpp"

namespace whisper {

using namespace axial;

/// The model hears 30 seconds at a time: as samples, as frames of 10 ms, and as the encoder's frames of 20 ms.
struct Sample : Static<30 * sample_rate> {};
struct Frame : Static<3000> {};
struct Audio : Static<1500> {};

struct Mel : Static<80>, FeatureRole {};
struct Taps : Static<3> {};
struct Hidden : Static<384>, FeatureRole {};
struct Heads : Static<6> {};
struct Depth : Static<64> {};
struct Inner : Static<1536>, FeatureRole {};
struct Vocab : Dynamic {};
struct Position : Static<448> {};

}  // namespace whisper
