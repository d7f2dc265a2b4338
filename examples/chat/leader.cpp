#include "leader.hpp"

#include <sys/resource.h>

#include <axial/distributed.hpp>

namespace chat {
namespace {

using RankMesh = dist::Mesh<examples::Ranks>;

enum class Call : std::uint8_t { load, dismiss, memory, join, resume, leave, step, undo, log_likelihood };

/// A call, which its tokens or rows follow.
struct Order {
  Call call;
  SampleOptions sampling = {};
  std::int64_t steps = 0;
};

template <class T>
std::string as_bytes(const T* items, std::size_t count = 1) {
  return {reinterpret_cast<const char*>(items), count * sizeof(T)};
}

template <class T>
std::vector<T> from_bytes(std::string_view bytes) {
  std::vector<T> items(bytes.size() / sizeof(T));
  bytes.copy(reinterpret_cast<char*>(items.data()), items.size() * sizeof(T));
  return items;
}

template <class T = int>
void tell(const RankMesh& mesh, const Order& order, const std::vector<T>& numbers = {}) {
  (void)broadcast(mesh, as_bytes(&order) + as_bytes(numbers.data(), numbers.size()));
}

std::vector<Memory> memory_of_all(const RankMesh& mesh, const Usage& usage) {
  rusage used{};
  getrusage(RUSAGE_SELF, &used);
  const Memory own{usage.weight_bytes, usage.cache_bytes, used.ru_maxrss * 1024};
  std::string all;
  for (int rank = 0; rank < mesh.size(); ++rank) all += broadcast(mesh, as_bytes(&own), rank);
  return from_bytes<Memory>(all);
}

}  // namespace

void Leader::load(const MakeDecoder& make) {
  tell(mesh_, {Call::load});
  own_ = make();
}

void Leader::dismiss() const { tell(mesh_, {Call::dismiss}); }

std::vector<Memory> Leader::memory() const {
  tell(mesh_, {Call::memory});
  return memory_of_all(mesh_, usage());
}

int Leader::join(const Tokens& prompt, const SampleOptions& sampling) {
  tell(mesh_, {Call::join, sampling}, prompt);
  return own_->join(prompt, sampling);
}

int Leader::resume(const Tokens& prompt, const SampleOptions& sampling) {
  tell(mesh_, {Call::resume, sampling}, prompt);
  return own_->resume(prompt, sampling);
}

void Leader::leave(const std::vector<std::int64_t>& rows) {
  tell(mesh_, {Call::leave}, rows);
  own_->leave(rows);
}

Tokens Leader::step() {
  tell(mesh_, {Call::step});
  return own_->step();
}

void Leader::undo(std::int64_t steps) {
  tell(mesh_, {Call::undo, {}, steps});
  own_->undo(steps);
}

double Leader::log_likelihood(const Tokens& tokens) {
  tell(mesh_, {Call::log_likelihood}, tokens);
  return own_->log_likelihood(tokens);
}

void follow(const examples::Job& job, const MakeDecoder& make) {
  std::unique_ptr<Decoder> own;
  while (true) {
    const std::string told = broadcast(job.mesh, std::string());
    const Order order = from_bytes<Order>(told.substr(0, sizeof(Order))).front();
    const std::string_view numbers = std::string_view(told).substr(sizeof(Order));
    if (order.call == Call::dismiss) return;
    if (!own) own = make();
    switch (order.call) {
      case Call::load:
      case Call::dismiss: break;
      case Call::memory: memory_of_all(job.mesh, own->usage()); break;
      case Call::join: own->join(from_bytes<int>(numbers), order.sampling); break;
      case Call::resume: own->resume(from_bytes<int>(numbers), order.sampling); break;
      case Call::leave: own->leave(from_bytes<std::int64_t>(numbers)); break;
      case Call::step: own->step(); break;
      case Call::undo: own->undo(order.steps); break;
      case Call::log_likelihood: own->log_likelihood(from_bytes<int>(numbers)); break;
    }
  }
}

}  // namespace chat
