// Collectives on `Cuda`. The suite "alone" needs one GPU and no MPI, "crowded" one GPU and several ranks, "ranks" a GPU
// for each of two or three, and "square" four ranks. The emulator also shows what NCCL was asked.
#include <axial/distributed.hpp>

#include "support/cuda/compare.cuh"
#include "support/cuda/stream.cuh"

#ifdef AXIAL_EMULATED
#include "support/cuda/emulated.cuh"
#endif

namespace {

struct Ranks : Dynamic {};

using Device = Tensor<float, Cuda, Row>;

#define CHECK_THROWS_SAYING(Exception, words, ...)                                \
  do {                                                                            \
    const std::string said = message_of<Exception>([&] { (void)(__VA_ARGS__); }); \
    CHECK_MESSAGE(said.find(words) != std::string::npos, said);                   \
  } while (false)

/// A mesh of one rank skips its transport. This job has one, so that NCCL can be tried on one GPU.
class LoneJob : public detail::ranks::Job {
 public:
  LoneJob() : Job(0, 1) {}

  std::vector<Ints> exchange(const char* /*operation*/, const Ints& own) override { return {own}; }
  detail::ranks::Link& link(const char* /*operation*/, int /*stride*/, int /*size*/) override { return link_; }

 private:
  detail::ranks::Link link_;
};

struct Alone {
  detail::ranks::Transport& wire() const { return detail::ranks::Wire<Cuda>::of("test", alone); }
  void end() const { alone.link("test").device.reset(); }

  detail::ranks::Line alone{std::make_shared<LoneJob>(), &detail::signature_of<Ranks>};
  Device in = to<Cuda>(line<float>({1, 2, 3}));
  Device out = to<Cuda>(line<float>({0, 0, 0}));
};

constexpr auto f32 = detail::kernels::Type::f32;

}  // namespace

TEST_SUITE_BEGIN("alone");

TEST_CASE_FIXTURE(Alone, "each collective of one rank is a copy, in any stream") {
  const Stream stream;
  wire().sum("test", in.data(), out.data(), 1, f32);
  {
    const CudaScope scope{0, stream};
    wire().gather("test", out.data(), out.data() + 1, {4});
  }
  wire().scatter_sum("test", in.data() + 2, out.data() + 2, {1}, f32);
  wire().broadcast("test", out.data(), 12, 0);
  wire().sum("test", out.data(), out.data(), 3, f32);
  wire().sum("test", nullptr, nullptr, 0, f32);
  CHECK(to_vector(out) == Floats{1, 1, 3});
}

TEST_CASE_FIXTURE(Alone, "a graph replays a collective, and keeps its communicator") {
  const auto copy = [&](const Device& x) {
    Device y = x;
    wire().sum("test", x.data(), y.data() + 1, 2, f32);
    return y;
  };
  CHECK_THROWS_SAYING(CudaError, "Run one before the capture", cuda_capture(copy, in));
  wire();
  {
    auto graph = cuda_capture(copy, out);
    end();
    CHECK(to_vector(graph(in)) == Floats{1, 1, 2});
  }
  CHECK_NOTHROW(cuda_synchronize());
}

TEST_CASE_FIXTURE(Alone, "no collective follows one that has failed") {
  Floats on_host(1);
  CHECK_THROWS_SAYING(CudaError, "host memory", wire().broadcast("test", on_host.data(), 4, 0));
  CHECK_THROWS_SAYING(CudaError, "an earlier collective has failed", wire());
}

#ifdef AXIAL_EMULATED
TEST_CASE_FIXTURE(Alone, "a communicator is destroyed, or aborted after a failure here or on another rank") {
  const emulator::Record record = record_of([&] {
    wire();
    end();
    wire().abandon();
    end();
    detail::ranks::Transport& failing = wire();
    // Each call of CUDA or NCCL fails in turn.
    for (int call = 1; emulator::settings().failing_call == 0; ++call) {
      emulator::settings().failing_call = call;
      const std::string said = message_of<CudaError>([&] { failing.broadcast("test", in.data(), 4, 0); });
      CHECK((said == "nothing was thrown") == (emulator::settings().failing_call > 0));
    }
    emulator::settings().failing_call = 0;
    end();
  });
  CHECK(Ints{record.communicators, record.destroyed, record.aborted} == Ints{3, 1, 2});
}

TEST_CASE_FIXTURE(Alone, "counts past 2^31 reach NCCL whole") {
  const Emulating counting(&emulator::Settings::only_counts);
  const std::int64_t count = 5'000'000'000;
  const detail::kernels::cuda::Buffer buffer(4 * count);
  const emulator::Record record = record_of([&] {
    wire().sum("test", buffer.data(), buffer.data(), count, f32);
    wire().scatter_sum("test", buffer.data(), buffer.data(), {count}, f32);
    wire().gather("test", buffer.data(), buffer.data(), {count});
    wire().broadcast("test", buffer.data(), count, 0);
  });
  CHECK(record.collectives ==
        "AllReduce 20000000000; ReduceScatter 20000000000; AllGather 5000000000; Broadcast 5000000000");
}
#endif

#ifdef AXIAL_WITH_MPI
namespace {

template <class A>
using Of = dist::Shard<A, Ranks>;

/// Each test has a world of its own, and so new communicators. The first keeps MPI running.
struct Crowded {
  static int count_ranks() {
    static const dist::World first;
    return first.size();
  }

  int count = count_ranks();
  dist::World world;
  dist::Mesh<Ranks> mesh{world};
  /// What each rank adds differs.
  float own = static_cast<float>(world.rank() + 1);
  float ranks = static_cast<float>(count);
  float all = ranks * (ranks + 1) / 2;

  Device mine() const { return to<Cuda>(line<float>({own, -own})); }
};

struct OwnGpus : Crowded {
  /// On the emulator, `work` must ask NCCL for these `collectives`, and wait so often.
  template <class Work>
  auto asking([[maybe_unused]] const std::string& collectives, [[maybe_unused]] int waits, const Work& work) const {
#ifdef AXIAL_EMULATED
    emulator::record() = {};
    auto result = work();
    CHECK(emulator::record().collectives == collectives);
    // The third device has no pool, and waits to free memory.
    if (world.local_rank() < 2) CHECK(emulator::record().waits == waits);
    return to<Host>(result);
#else
    return to<Host>(work());
#endif
  }

  /// Each rank's part of the `whole`, on its GPU.
  template <class A, class X>
  auto part(const X& whole) const {
    return to<Cuda>(shard<A>(mesh, whole));
  }

  CudaScope scope{world.local_rank()};
};

template <class X>
std::string unlike(const X& found, const X& expected, double tolerance = 2e-5) {
  if (found.shape() != expected.shape()) return to_string(found.shape()) + " for " + to_string(expected.shape());
  return reference::difference(table(found), table(expected), tolerance);
}

#define ASKING(collectives, waits, ...) asking(collectives, waits, [&] { return __VA_ARGS__; })

}  // namespace

TEST_SUITE_BEGIN("crowded");

TEST_CASE_FIXTURE(Crowded, "ranks on one GPU all throw, and say how to choose another") {
  CHECK_THROWS_SAYING(dist::RankError,
                      "ranks 0 and 1 use the same GPU, which NCCL refuses. Give each its own with "
                      "CudaScope(world.local_rank())",
                      all_reduce(mesh, mine()));
}

TEST_SUITE_BEGIN("ranks");

TEST_CASE_FIXTURE(OwnGpus, "sums and broadcasts are one call each, and do not wait") {
  const Device x = mine();
  CHECK(to_vector(ASKING("AllReduce 8", 0, all_reduce(mesh, x))) == Floats{all, -all});
  CHECK(to_vector(ASKING("AllReduce 8", 0, all_reduce(mesh, mine()))) == Floats{all, -all});
  CHECK(to_vector(ASKING("Broadcast 8", 0, broadcast(mesh, x, 1))) == Floats{2, -2});
  const Stream stream;
  const CudaScope other{world.local_rank(), stream};
  CHECK(to_vector(all_reduce(mesh, all_reduce(mesh, x))) == Floats{all * ranks, -all * ranks});
}

TEST_CASE_FIXTURE(OwnGpus, "even parts take one call, uneven ones a group, and empty ones none") {
  struct Case {
    int size;
    std::string gathering, scattering;
  };
  const Case uneven = count == 2 ? Case{5, "Broadcast 12, Broadcast 8", "Reduce 12, Reduce 8"}
                                 : Case{5, "Broadcast 8, Broadcast 8, Broadcast 4", "Reduce 8, Reduce 8, Reduce 4"};
  for (const Case& each : {Case{2 * count, "AllGather 8", "ReduceScatter 8"}, uneven,
                           Case{1, "Broadcast 4", "Reduce 4"}, Case{0, "", ""}}) {
    CAPTURE(each.size);
    const auto whole = sample(rows(each.size), 1);
    const auto x = part<Row>(whole);
    const auto term = to<Cuda>(whole * own);
    CHECK(unlike(ASKING(each.gathering, 0, all_gather<Row>(mesh, x)), whole, 0) == "");
    CHECK(unlike(ASKING(each.scattering, 0, reduce_scatter<Row>(mesh, term)), shard<Row>(mesh, whole * all)) == "");
  }
}

TEST_CASE_FIXTURE(OwnGpus, "the forms equal the ordinary operations on the host") {
  const auto x = sample(grid(2, 6), 1);
  const auto y = part<Column>(x);
  CHECK(unlike(ASKING("AllReduce 8", 0, dist::dot<Column>(mesh, y, y)), dot<Column>(x, x)) == "");
  CHECK(unlike(ASKING("AllGather 8; AllReduce 8", 0, dist::softmax<Column>(mesh, y)),
               shard<Column>(mesh, softmax<Column>(x))) == "");
  CHECK(unlike(ASKING("AllGather 8; AllGather 16", 0, dist::argmax<Column>(mesh, y)), argmax<Column>(x), 0) == "");

  const auto weight = sample(Shape<Column, Vocab>{Size<Column>{6}, Size<Vocab>{3}}, 2);
  const auto bias = sample(Shape<Vocab>{weight.shape()}, 3);
  const nn::Linear<Of<Column>, Vocab, float, Cuda> layer(part<Column>(weight), to<Cuda>(bias));
  CHECK(unlike(ASKING("AllReduce 24", 0, dist::linear(mesh, layer, y)), dot<Column>(x, weight) + bias) == "");

  const auto ids = to<Cuda>(from_values<Index<Column>>(rows(2), {5, 0}));
  const auto picked = line<float>({x.data()[5], x.data()[6]});
  CHECK(unlike(ASKING("AllReduce 8", 1, dist::gather(mesh, y, ids)), picked, 0) == "");
  const CudaDeferredChecks deferred;
  CHECK(unlike(ASKING("AllReduce 8", 0, dist::gather(mesh, y, ids)), picked, 0) == "");
  const auto bad = dist::gather(mesh, y, to<Cuda>(from_values<Index<Column>>(rows(2), {0, 6})));
  CHECK_THROWS_SAYING(IndexError, "dist::gather", cuda_synchronize());
}

TEST_CASE_FIXTURE(OwnGpus, "the mean of a ragged batch and its gradient are over the valid entries of all ranks") {
  // With three ranks, one has no sequence.
  const auto x = part<Batch>(three_and_two());
  const auto loss = [&](const auto& y) { return dist::mean<AllAxes>(mesh, y); };
  CHECK(item(ASKING("AllReduce 8; AllReduce 4", 0, loss(x))) == doctest::Approx(3));
  const auto gradient = ASKING("AllReduce 8; AllReduce 4; AllReduce 4", 0, grad(loss, x));
  CHECK(unlike(gradient, shard<Batch>(mesh, full(batch_of({3, 2}), 0.2F))) == "");
}

TEST_CASE_FIXTURE(OwnGpus, "a graph replays its collectives, and ranks at different graphs all throw") {
  const auto twice = [&](const Device& x) { return all_reduce(mesh, all_reduce(mesh, x)); };
  const Device x = mine();
  CHECK_THROWS_SAYING(CudaError, "Run one before the capture", cuda_capture(twice, x));
  const Device sum = all_reduce(mesh, x);
  auto graph = cuda_capture(twice, x);
  auto other = cuda_capture(twice, x);
  CHECK(to_vector(ASKING("", 0, graph(x))) == Floats{all * ranks, -all * ranks});
  CHECK(to_vector(graph(sum))[0] == all * ranks * ranks);
  CHECK_THROWS_SAYING(dist::RankError, "at a replay of graph 1 over", world.rank() == 0 ? graph(x) : other(x));
  CHECK_THROWS_SAYING(dist::RankError, "in a capture", world.rank() == 0 ? twice(x) : cuda_capture(twice, x)(x));
  CHECK(to_vector(other(x))[0] == all * ranks);
}

TEST_CASE_FIXTURE(OwnGpus, "all ranks throw if one has changed its space or its device, and can go on") {
  CHECK(to_vector(all_reduce(mesh, mine()))[0] == all);
  CHECK_THROWS_SAYING(dist::RankError, " on Cuda, and rank 1",
                      world.rank() == 0 ? to<Host>(all_reduce(mesh, mine())) : all_reduce(mesh, line<float>({1, 2})));
  {
    const CudaScope first{0};
    CHECK_THROWS_SAYING(dist::RankError, "the current device is 0, but the first collective ran on device 1",
                        all_reduce(mesh, mine()));
  }
  CHECK(to_vector(all_reduce(mesh, mine()))[0] == all);
}

#ifdef AXIAL_EMULATED
TEST_SUITE_BEGIN("square");

TEST_CASE_FIXTURE(Crowded, "each line of a mesh of two by two has its own communicator") {
  const dist::Mesh<Row, Ranks> square(world, Size<Row>{2});
  // Only ranks in one line need different GPUs.
  const CudaScope scope{square.rank<Row>() + square.rank<Ranks>()};
  emulator::record() = {};
  CHECK(to_vector(all_reduce<Row>(square, mine()))[0] == (world.rank() % 2 == 0 ? 1 + 3 : 2 + 4));
  CHECK(to_vector(all_reduce(square, mine()))[0] == 10);
  CHECK(emulator::record().communicators == 2);
}
#endif
#endif
