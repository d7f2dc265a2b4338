// What a warm step of the chat example asks of CUDA, on the emulator. $AXIAL_TINY is a folder of tiny_models.py.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <cstdlib>

#include "chat/decoder.hpp"
#include "emulator.hpp"

TEST_CASE("a warm step is one launch and one wait, also after the batch has changed, and agrees with the host") {
  const char* const folder = std::getenv("AXIAL_TINY");
  REQUIRE(folder);
  const chat::Checkpoint checkpoint = chat::open_checkpoint(std::string(folder) + "/mistral");
  chat::DecoderOptions exact, small;
  small.format = axial::nn::WeightFormat::q8_0;
  small.has_short_cache = true;
  small.repetition_penalty = 1.5;
  axial::SampleOptions greedy, drawn;
  greedy.temperature = 0;
  drawn.top_k = 3;

  for (const chat::DecoderOptions& options : {exact, small}) {
    const auto gpu = chat::cuda_decoder(checkpoint, options), host = chat::host_decoder(checkpoint, options);
    const auto join = [&](const chat::Tokens& prompt, const axial::SampleOptions& sampling) {
      CHECK(gpu->join(prompt, sampling) == host->join(prompt, sampling));
    };
    const auto check_steps = [&] {
      CHECK(gpu->step() == host->step());
      emulator::record() = {};
      CHECK(gpu->step() == host->step());
      const emulator::Record warm = emulator::record();
      CHECK(warm.launches == 1);
      CHECK(warm.copies + warm.products + warm.uploads == 0);
      CHECK(warm.waits == 1);
    };
    join({5, 6, 7}, greedy);
    check_steps();
    join({8}, drawn);
    check_steps();
    gpu->leave({0});
    host->leave({0});
    check_steps();
  }
}
