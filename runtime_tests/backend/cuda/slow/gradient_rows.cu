// The gradient of every row of operations.inc, on the GPU and on the host. It takes minutes to compile.
#include "grad/row_losses.hpp"
#include "support/cuda/gradients.cuh"

namespace {

template <class... Order>
void check_rows(const Ints& sequence_lengths, int channels, bool copies) {
  CAPTURE(sequence_lengths);
  CAPTURE(channels);
  const auto on_host = all_row_losses<float, Host>();
  const auto on_device = all_row_losses<float, Cuda>();
  const auto [variables, ids] = row_variables<float, Order...>(sequence_lengths, channels, 1);
  const bool has_empty = std::count(sequence_lengths.begin(), sequence_lengths.end(), 0) > 0;
  for (std::size_t row = 0; row < on_host.size(); ++row) {
    if ((on_host[row].needs & no_empty) != 0 && has_empty) continue;
    INFO(std::string(on_host[row].name));
    const auto loss = [&](const auto& at, const auto& labels) {
      if constexpr (std::is_same_v<space_t<decltype(labels)>, Grad<Host>>)
        return on_host[row](at, labels, copies);
      else
        return on_device[row](at, labels, copies);
    };
    CHECK_SAME_GRADIENT(3e-4, loss, variables, ids);
  }
}

}  // namespace

TEST_CASE("the gradient of every operation agrees with the host, with NaN and invalid ids in the padding") {
  check_rows<Batch, Time, Channel>({9, 1, 4}, 6, false);
  check_rows<Batch, Time, Channel>({3, 0, 2}, 4, true);
  check_rows<Batch, Time, Channel>({4}, 1, true);
}

TEST_CASE("the same in another storage order") {
  check_rows<Channel, Time, Batch>({5, 2, 3}, 3, false);
  check_rows<Channel, Time, Batch>({3, 3}, 8, true);
}
