// The transport of the `Cuda` space. A rank that queues a collective alone would leave its GPU waiting for good, so
// whatever can keep one from that is known to all before they do.
#include <algorithm>
#include <axial/backend/cuda/communicator.hpp>
#include <axial/backend/cuda/scope.hpp>
#include <axial/backend/replay.hpp>
#include <axial/distributed/census.hpp>

namespace axial::detail::ranks {
namespace {

using kernels::cuda::Communicator;

/// Why the calling thread cannot use the `communicator`, or nothing.
std::string obstacle_to(const char* operation, const Communicator& communicator) {
  if (communicator.is_abandoned()) return "an earlier collective has failed, and NCCL cannot go on";
  const int device = on_cuda(operation, [] { return kernels::cuda::target().device; });
  if (device == communicator.device()) return {};
  return "the current device is " + std::to_string(device) + ", but the first collective ran on device " +
         std::to_string(communicator.device()) + ". Keep one CudaScope around all of them";
}

std::string bracketed(const std::string& obstacle) { return obstacle.empty() ? "" : " (" + obstacle + ')'; }

void refuse_for(const char* operation, const std::string& obstacle) {
  if (!obstacle.empty()) fail<CudaError>(operation, {obstacle.c_str()});
}

/// It keeps the communicator for a graph. The ranks have compared the graph's collectives in the capture, so before a
/// replay they only make sure that all are at the same graph.
class CollectiveReplay : public Replayed {
 public:
  CollectiveReplay(std::shared_ptr<const Communicator> communicator, const Line& line, std::int64_t number)
      : Replayed(communicator.get()),
        communicator_(std::move(communicator)),
        job_(line.job),
        plan_("a replay of graph " + std::to_string(number) + " over " + type_in(line.name())) {}

  void rewind() override {}
  void prepare() const override {
    const std::string obstacle = obstacle_to("CudaGraph", *communicator_);
    agree_on("CudaGraph", *job_, plan_ + bracketed(obstacle));
    refuse_for("CudaGraph", obstacle);
  }
  void advance() const override {}

 private:
  std::shared_ptr<const Communicator> communicator_;
  std::shared_ptr<Job> job_;
  std::string plan_;
};

class NcclTransport : public Transport {
 public:
  NcclTransport(const std::string& id, const Line& line)
      : communicator_(kernels::cuda::make_communicator(id, line.rank(), line.size)) {}

  void sum(const char* operation, const void* in, void* out, std::int64_t count, kernels::Type type) override {
    queue(operation, [&] { communicator_->sum(in, out, count, type); });
  }
  void scatter_sum(const char* operation, const void* in, void* out, const Words& counts, kernels::Type type) override {
    queue(operation, [&] { communicator_->scatter_sum(in, out, counts, type); });
  }
  void gather(const char* operation, const void* in, void* out, const Words& bytes) override {
    queue(operation, [&] { communicator_->gather(in, out, bytes); });
  }
  void broadcast(const char* operation, void* data, std::int64_t bytes, int root) override {
    queue(operation, [&] { communicator_->broadcast(data, bytes, root); });
  }
  void abandon() noexcept override { communicator_->abandon(); }

  const Communicator& communicator() const { return *communicator_; }

  /// Joins the capture that the thread may be making.
  void follow_capture(const Line& line) {
    Replays* const replays = captured_replays();
    const auto is_ours = [&](const std::unique_ptr<Replayed>& other) { return other->object() == communicator_.get(); };
    if (replays && std::none_of(replays->begin(), replays->end(), is_ours))
      replays->push_back(std::make_unique<CollectiveReplay>(communicator_, line, ++graphs_));
  }

 private:
  /// NCCL pairs calls by their order alone. After one that only the others have made, it would pair the wrong ones.
  template <class Work>
  void queue(const char* operation, const Work& work) {
    try {
      on_cuda(operation, work);
    } catch (...) {
      communicator_->abandon();
      throw;
    }
  }

  std::shared_ptr<Communicator> communicator_;
  std::int64_t graphs_ = 0;
};

/// The `text()` of each rank of the job. All throw if that fails on one.
template <class Text>
std::vector<std::string> asked_of_all(const char* operation, Job& job, const Text& text) {
  std::string own;
  try {
    own = '+' + text();
  } catch (const kernels::cuda::Failure& failure) {
    own = '-' + failure.cause;
  }
  std::vector<std::string> all = texts_of_all(operation, job, "the start of NCCL", own);
  for (int rank = 0; rank < job.size(); ++rank) {
    if (all[rank][0] == '-') fail<CudaError>(operation, {"on rank ", rank, ", ", &all[rank][1]});
    all[rank].erase(0, 1);
  }
  return all;
}

void require_own_gpus(const char* operation, const Line& line) {
  const char* const advice =
      "Give each its own with CudaScope(world.local_rank()), and start no more ranks on a host than it has GPUs";
  const std::vector<std::string> gpus = asked_of_all(operation, *line.job, kernels::cuda::gpu_identity);
  for (int rank = 0; rank < line.job->size(); ++rank) {
    for (int other = line.first_of(rank); other < rank; other += line.stride) {
      if (gpus[other] != gpus[rank]) continue;
      fail<dist::RankError>(operation,
                            {"ranks ", other, " and ", rank, " use the same GPU, which NCCL refuses. ", advice});
    }
  }
}

/// All ranks of the job are here, each for its own line.
std::unique_ptr<Transport> nccl_transport(const char* operation, const Line& line) {
  if (captured_replays()) {
    fail<CudaError>(operation, {"the first collective on Cuda over ", line.name,
                                " starts NCCL, and a captured function cannot. Run one before the capture"});
  }
  require_own_gpus(operation, line);
  const std::vector<std::string> ids = asked_of_all(
      operation, *line.job, [&] { return line.rank() == 0 ? kernels::cuda::communicator_id() : std::string(); });
  std::unique_ptr<Transport> made;
  try {
    asked_of_all(operation, *line.job, [&] {
      made = std::make_unique<NcclTransport>(ids[line.first_of(line.job->rank())], line);
      return std::string();
    });
  } catch (...) {
    if (made) made->abandon();
    throw;
  }
  return made;
}

}  // namespace

std::string Wire<Cuda>::where(const char* operation, const Line& line) {
  const auto* transport = static_cast<const NcclTransport*>(line.link(operation).device.get());
  const std::string obstacle = transport ? obstacle_to(operation, transport->communicator()) : "";
  return (captured_replays() ? " in a capture" : " on Cuda") + bracketed(obstacle);
}

Transport& Wire<Cuda>::of(const char* operation, const Line& line) {
  std::unique_ptr<Transport>& kept = line.link(operation).device;
  if (!kept) kept = nccl_transport(operation, line);
  auto& transport = static_cast<NcclTransport&>(*kept);
  refuse_for(operation, obstacle_to(operation, transport.communicator()));
  transport.follow_capture(line);
  return transport;
}

}  // namespace axial::detail::ranks
