// What warm models ask of CUDA, at their real sizes. The emulator only counts.
#include <future>

#include "models/bert.hpp"
#include "models/inputs.hpp"
#include "models/llama.hpp"
#include "support/cuda/emulated.cuh"

TEST_SUITE_BEGIN("model calls");

namespace {

template <class Work>
emulator::Record warm_record_of(Work work) {
  work();
  return record_of(work);
}

/// Runs `work` in a thread of its own, as a thread keeps some memory, and what is only counted cannot be used later.
template <class Work>
void only_counting(Work work) {
  const Emulating counting(&emulator::Settings::only_counts);
  std::async(std::launch::async, work).get();
}

}  // namespace

TEST_CASE("a BERT layer on a ragged batch of 64 takes 6 products, and few launches") {
  only_counting([] {
    const auto shallow = bench::random_model<bert::Model<Cuda>>(0);
    const auto deep = bench::random_model<bert::Model<Cuda>>(12);
    for (const bool packs : {false, true}) {
      CAPTURE(packs);
      const auto calls_of = [&](const bert::Model<Cuda>& model) {
        return warm_record_of([&] {
          // Each batch has lengths that the device has not seen.
          const auto ids = to<Cuda>(bench::some_ids<bert::Vocab>(bench::ragged_lines(64, 512)));
          packs ? model.packed(ids) : model.padded(ids);
        });
      };
      const emulator::Record whole = calls_of(deep);
      CHECK(whole.products == 6 * 12);
      CHECK(all_launches(whole) - all_launches(calls_of(shallow)) <= (packs ? 13 : 24) * 12);
      CHECK(whole.uploads <= 2);
    }
  });
}

TEST_CASE("a Llama layer takes at most 20 launches for a token, and the captured model one") {
  only_counting([] {
    const auto token = bench::some_ids<llama::Vocab>(bench::full_lines(1, 1));
    const auto prompt = to<Cuda>(bench::some_ids<llama::Vocab>(bench::full_lines(1, 512)));
    int launches[2] = {};
    for (const std::size_t layers : {1, 16}) {
      const auto model = bench::random_model<llama::Model<Cuda>>(layers);
      auto caches = model.make_caches(1, 1024);
      const auto decode = [&](const auto& ids) { return model(ids, caches); };
      decode(prompt);
      const CudaDeferredChecks deferred;
      const emulator::Record eager = warm_record_of([&] { to<Host>(decode(to<Cuda>(token))); });
      launches[layers / 16] = all_launches(eager);
      CHECK(eager.uploads <= 3);
      CHECK(eager.waits == 1);

      const auto ids = to<Cuda>(token);
      auto step = cuda_capture(decode, ids);
      const emulator::Record captured = warm_record_of([&] { step(ids); });
      CHECK(captured.launches == 1);
      CHECK(captured.products + captured.uploads + captured.waits == 0);
    }
    CHECK(launches[1] - launches[0] <= 20 * 15);
  });
}

TEST_SUITE_END();
