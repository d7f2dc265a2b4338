// What a long-running program needs. This counts all allocations, so it is a program of its own.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>
#include <malloc.h>

#include <axial/reflect.hpp>
#include <future>
#include <set>

#include "support/axes.hpp"
#include "support/temporary_file.hpp"

// The tests of threads find a large machine, wherever they run.
extern "C" int omp_get_num_procs() { return 16; }
extern "C" void omp_set_num_threads(int count);

namespace {

using Wide = Feature<64>;

struct Model {
  BOOST_HANA_DEFINE_STRUCT(Model, (Data<Vocab, Wide>, words), (nn::Linear<Wide, Wide>, mix));

  Floats operator()(std::int64_t request, std::int64_t scale = 1) const {
    Ints counts;
    for (std::int64_t i = 0; i <= request % 7; ++i) counts.push_back(scale * ((request * 31 + i * 17) % 41));
    const auto x = mix(gather(words, iota_ids(counts)), nn::Activation::gelu);
    const auto keys = rename<Time, Key>(x);
    return to_vector(mean<Time>(layer_norm<Wide>(x + attention<Key, Wide>(x, keys, keys))));
  }

  static Labels<Vocab, Batch, Time> iota_ids(const Ints& counts) {
    return cast<Index<Vocab>>(cast<int>(iota<Time>(batch_of(counts))));
  }
};

Model random_model() {
  Model model;
  randomize_parameters(model, 1, 0.3, Shape<Vocab>{Size<Vocab>{400}});
  return model;
}

std::set<std::filesystem::path> thread_ids() { return {std::filesystem::directory_iterator("/proc/self/task"), {}}; }

std::ptrdiff_t thread_count() { return static_cast<std::ptrdiff_t>(thread_ids().size()); }

}  // namespace

TEST_CASE("an operation starts threads only within its thread's limit") {
  const Model model = random_model();
  const auto started = [&](int most) {
    const ThreadLimit limit(most);
    const ThreadLimit cannot_raise(8);
    const std::ptrdiff_t before = thread_count();
    model(6, 8);
    return thread_count() - before;
  };
  std::async(std::launch::async, [&] {
    const std::ptrdiff_t at_first = thread_count();
    model(1);
    CHECK_MESSAGE(thread_count() == at_first, "small tensors need none");
    CHECK(started(1) == 0);
    CHECK(started(2) == 1);
  }).get();
}

TEST_CASE("a warm model starts no thread, though its operations deserve different numbers of them") {
  const Model model = random_model();
  const Floats alone = (ThreadLimit(1), model(6, 8));
  std::async(std::launch::async, [&] {
    omp_set_num_threads(16);
    model(6, 8);
    const auto warm = thread_ids();
    CHECK(warm.size() > 16);
    for (const std::int64_t scale : {2, 9, 4}) {
      model(6, scale);
      const auto now = thread_ids();
      CHECK(std::includes(warm.begin(), warm.end(), now.begin(), now.end()));
    }
    CHECK(model(6, 8) == alone);
  }).get();
}

TEST_CASE("eight threads that share a model and a file get the results of one") {
  const TemporaryFile file("");
  const Model model = random_model();
  save_npz(file.path(), {{"words", model.words}});
  const Npz archive(file.path());
  const auto serve = [&](int most) {
    const ThreadLimit limit(most);
    std::vector<Floats> answers{to_vector(archive.load<Data<Vocab, Wide>>("words"))};
    for (int request = 0; request < 12; ++request) answers.push_back(model(request, request == 2 ? 4 : 1));
    return answers;
  };
  const std::vector<Floats> alone = serve(1);
  std::future<std::vector<Floats>> others[8];
  for (int i = 0; i < 8; ++i) others[i] = std::async(std::launch::async, serve, 1 + i % 2);
  for (auto& other : others) CHECK((other.get() == alone));
}

// ThreadSanitizer has an operator new of its own.
#ifndef AXIAL_SANITIZED
namespace {

std::atomic<std::size_t> live_bytes{0};
std::atomic<long> allocations_left{-1};

/// Makes the first allocation of `action` fail and all after it, then the second, and so on. Gives their number.
template <class Action>
long fail_in_turn(Action action) {
  action();
  for (long allowed = 0;; ++allowed) {
    const std::size_t before = live_bytes;
    bool failed = false;
    allocations_left = allowed;
    try {
      action();
    } catch (const std::bad_alloc&) {
      failed = true;
    }
    allocations_left = -1;
    const std::size_t after = live_bytes;
    CHECK(after == before);
    if (!failed) return allowed;
  }
}

}  // namespace

void* operator new(std::size_t bytes) {
  for (long left = allocations_left; left >= 0;) {
    if (left == 0) throw std::bad_alloc();
    if (allocations_left.compare_exchange_weak(left, left - 1)) break;
  }
  void* block = std::malloc(bytes);
  if (!block) throw std::bad_alloc();
  live_bytes += malloc_usable_size(block);
  return block;
}

void operator delete(void* block) noexcept {
  live_bytes -= malloc_usable_size(block);
  std::free(block);
}

void operator delete(void* block, std::size_t /*bytes*/) noexcept { operator delete(block); }

TEST_CASE("memory stays flat over 10,000 requests of varying shapes") {
  const Model model = random_model();
  const ThreadLimit limit(1);
  for (int request = 0; request < 1000; ++request) model(request);
  const std::size_t warm = live_bytes;
  for (int request = 1000; request < 10'000; ++request) model(request);
  CHECK(live_bytes.load() <= warm);
  set_cache_limit(1 << 20);
  for (int request = 0; request < 40; ++request) model(request, 1 + request % 9);
  CHECK(cached_bytes() <= 1 << 20);
  CHECK(live_bytes.load() <= warm + (2 << 20));
}

TEST_CASE("a failed allocation throws, and leaks nothing") {
  set_cache_limit(0);
  const TemporaryFile file("");
  Model model = random_model();
  const Floats expected = model(3, 4);
  CHECK(fail_in_turn([&] { model(3, 4); }) > 10);
  CHECK(fail_in_turn([&] { save_npy(file.path(), model.words); }) > 3);
  CHECK(fail_in_turn([&] { load_npy<Data<Vocab, Wide>>(file.path()); }) > 3);
  CHECK(fail_in_turn([&] { save_parameters(file.path(), model); }) > 10);
  CHECK(fail_in_turn([&] { load_parameters<Model>(SafeTensors(file.path())); }) > 10);
  CHECK_THROWS_AS(zeros(rows(std::int64_t{1} << 50)), std::bad_alloc);
  CHECK((model(3, 4) == expected));
}
#endif
