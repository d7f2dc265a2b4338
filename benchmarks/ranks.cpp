// Each collective beside the bare MPI call, and training on all ranks beside one. mpirun starts it.
#include <mpi.h>

#include <axial/distributed.hpp>
#include <cstdio>
#include <thread>

#include "common/arguments.hpp"
#include "compare.hpp"
#include "train/learner.hpp"

namespace bench {
namespace {

using namespace axial;
using examples::Job;

constexpr const char* usage = "usage: mpirun -n 2 bench_ranks DICTIONARY REGEX\n";

struct Value : Dynamic {};
using Values = Tensor<float, Host, Value>;

/// The ranks start together, and all take the slowest one's time. So all choose the same runs and turns.
template <class Work>
Side on_all(std::string name, Work work) {
  return {std::move(name), [own = side("", work)](int runs) {
            MPI_Barrier(MPI_COMM_WORLD);
            double seconds = own.time(runs);
            MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
            return seconds;
          }};
}

/// The others sleep, as their spinning would slow the first down.
template <class Work>
Side on_first(std::string name, const Job& job, Work work) {
  return {std::move(name), [own = side("", work), &job](int runs) {
            double seconds = job.is_first() ? own.time(runs) : 0;
            MPI_Request request = MPI_REQUEST_NULL;
            MPI_Ibcast(&seconds, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD, &request);
            for (int is_done = 0; MPI_Test(&request, &is_done, MPI_STATUS_IGNORE) == MPI_SUCCESS && is_done == 0;)
              std::this_thread::sleep_for(std::chrono::milliseconds(5));
            return seconds;
          }};
}

/// What the sides of a collective work on. The whole has `count` floats, which start as the number of the rank plus 1.
struct Operands {
  Operands(const Job& job, int mebibytes)
      : mesh(job.mesh),
        count((mebibytes << 18) / mesh.size() * mesh.size()),
        each(count / mesh.size()),
        whole(full(Shape<Value>{Size<Value>{count}}, mesh.rank() + 1)),
        part(shard<Value>(mesh, whole)),
        out(whole) {}

  /// Throws unless Axial has `found` what MPI has written to the start of `out`.
  void check_against_mpi(const Values& found) const {
    check("Axial", to_vector(found), {out.data(), out.data() + size<Value>(found)}, 0);
  }

  const dist::Mesh<examples::Ranks>& mesh;
  int count, each;
  Values whole;
  Tensor<float, Host, dist::Shard<Value, examples::Ranks>> part;
  Values out;
};

using Shared = std::shared_ptr<Operands>;

std::vector<Side> all_reduce_sides(const Shared& x) {
  const auto sum_from = [x](const void* in) {
    MPI_Allreduce(in, x->out.data(), x->count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
  };
  sum_from(x->whole.data());
  x->check_against_mpi(all_reduce(x->mesh, x->whole));
  return {on_all("Axial", [x] { x->out = all_reduce(x->mesh, std::move(x->out)); }),
          on_all("MPI", [sum_from] { sum_from(MPI_IN_PLACE); }),
          on_all("MPI", [x, sum_from] { sum_from(x->whole.data()); })};
}

std::vector<Side> all_gather_sides(const Shared& x) {
  const auto bare = [x] {
    MPI_Allgather(x->part.data(), x->each, MPI_FLOAT, x->out.data(), x->each, MPI_FLOAT, MPI_COMM_WORLD);
  };
  bare();
  x->check_against_mpi(all_gather<Value>(x->mesh, x->part));
  return {on_all("Axial", [x] { use(all_gather<Value>(x->mesh, x->part)); }), on_all("MPI", bare)};
}

std::vector<Side> reduce_scatter_sides(const Shared& x) {
  const auto in_blocks = [x] {
    MPI_Reduce_scatter_block(x->whole.data(), x->out.data(), x->each, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
  };
  const auto by_counts = [x, counts = std::vector<int>(x->mesh.size(), x->each)] {
    MPI_Reduce_scatter(x->whole.data(), x->out.data(), counts.data(), MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
  };
  const auto by_ranks = [x] {
    const float* part = x->whole.data();
    for (int root = 0; root < x->mesh.size(); ++root, part += x->each)
      MPI_Reduce(part, x->out.data(), x->each, MPI_FLOAT, MPI_SUM, root, MPI_COMM_WORLD);
  };
  in_blocks();
  x->check_against_mpi(rename<dist::Local<Value>, Value>(dist::local<Value>(reduce_scatter<Value>(x->mesh, x->whole))));
  return {on_all("Axial", [x] { use(reduce_scatter<Value>(x->mesh, x->whole)); }), on_all("MPI", in_blocks),
          on_all("MPI", by_counts), on_all("MPI", by_ranks)};
}

std::vector<Side> broadcast_sides(const Shared& x) {
  const auto bare = [x] { MPI_Bcast(x->out.data(), x->count, MPI_FLOAT, 0, MPI_COMM_WORLD); };
  bare();
  x->check_against_mpi(broadcast(x->mesh, x->whole));
  return {on_all("Axial", [x] { x->out = broadcast(x->mesh, std::move(x->out)); }), on_all("MPI", bare)};
}

/// The first steps of a run, again and again.
std::vector<Side> training_sides(const Job& job, const std::string& path) {
  const train::Dictionary dictionary = train::read_dictionary(path);
  train::Batches random(dictionary.training, {});
  const std::vector<train::Examples> batches{random(0), random(1), random(2), random(3)};
  const std::shared_ptr<train::Learner> split = train::host_learner(dictionary.alphabets, {}, job),
                                        whole = train::host_learner(dictionary.alphabets, {});
  const auto steps_of = [&](const std::shared_ptr<train::Learner>& learner) {
    return [learner, batches] {
      for (const train::Examples& batch : batches) learner->learn(batch);
    };
  };
  steps_of(split)();
  steps_of(whole)();
  check("the ranks", split->losses(), whole->losses(), 1e-4);
  return {on_all("Axial", steps_of(split)), on_first("1 rank", job, steps_of(whole))};
}

void run(const Job& job, const std::string& dictionary, const std::string& pattern) {
  Cases cases{{"ranks: train, 4 steps",
               [&](int /*threads*/) { return training_sides(job, dictionary); },
               {{"1 rank", 1.7}},
               -1}};
  for (const auto& [name, sides] :
       {std::pair("all_reduce", &all_reduce_sides), std::pair("all_gather", &all_gather_sides),
        std::pair("reduce_scatter", &reduce_scatter_sides), std::pair("broadcast", &broadcast_sides)}) {
    for (const int mebibytes : {1, 8, 64}) {
      const auto prepare = [&job, make = sides, mebibytes](int /*threads*/) {
        return make(std::make_shared<Operands>(job, mebibytes));
      };
      cases.push_back(
          {"ranks: " + std::string(name) + ", " + std::to_string(mebibytes) + " MiB", prepare, {{"MPI", 0.95}}, -1});
    }
  }
  if (!job.is_first() && std::freopen("/dev/null", "w", stdout) == nullptr)
    throw std::runtime_error("cannot open /dev/null");
  if (!measure_matching(cases, pattern)) throw std::runtime_error("a case has failed");
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  return examples::run_program("bench", bench::usage, [&] {
    examples::with_ranks([&](const examples::Job& job) {
      if (argc != 3) throw examples::UsageError("it takes two arguments");
      bench::run(job, argv[1], argv[2]);
    });
  });
}
