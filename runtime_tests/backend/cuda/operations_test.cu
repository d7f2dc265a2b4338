#include "support/cuda/compare.cuh"
#include "support/operation_tables.hpp"

TEST_SUITE_BEGIN("operations");

TEST_CASE("every operation agrees with the host, with NaN and invalid ids in the padding") {
  const auto on_device = all_operations<Cuda, AsTable>();
  for (const auto& [sequence_lengths, channels] : {std::pair{Ints{9, 1, 4}, 6}, std::pair{Ints{3, 0, 2}, 3}}) {
    const auto x = frames(sequence_lengths, channels, 1);
    const auto y = frames(sequence_lengths, channels, 2);
    const auto ids = poisoned(argmax<Channel>(frames(sequence_lengths, channels, 3)), -(1LL << 40));
    const OperandsIn<Cuda> moved{to<Cuda>(x), to<Cuda>(y), to<Cuda>(ids)};
    for (std::size_t row = 0; row < on_device.size(); ++row) {
      if ((on_device[row].needs & no_empty) != 0 && sequence_lengths[1] == 0) continue;
      INFO(std::string(on_device[row].name));
      CHECK(reference::difference(on_device[row].run(moved), host_operations()[row].run({x, y, ids}),
                                  tolerance_of<float>) == "");
    }
  }
}

TEST_SUITE_END();
