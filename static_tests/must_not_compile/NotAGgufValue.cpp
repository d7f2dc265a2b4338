// A key holds a bool, a number, a string, or an array of those.
// shows: Half
#include <axial/gguf.hpp>

#include "axes.hpp"

auto example(const Gguf& file) {
#ifndef FIXED
  return file.value<Half>("llama.rope.freq_base");  // mistake
#else
  return file.value<float>("llama.rope.freq_base");
#endif
}
