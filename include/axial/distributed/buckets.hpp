// Sums or broadcasts many blocks of memory in few calls of a transport.
#pragma once

#include <axial/distributed/job.hpp>
#include <axial/grad/flat_parameters.hpp>
#include <axial/ops/create.hpp>

namespace axial::detail::ranks {

/// What buckets need of a space.
struct Route {
  Transport& (*transport)(const char* operation, const Line& line);
  Allocation (*allocate)(const char* operation, std::int64_t bytes);
  void (*copy)(void* to, const void* from, std::int64_t bytes);
};

template <class Space>
Allocation allocate_bytes(const char* operation, std::int64_t bytes) {
  auto block = detail::uninitialized<std::uint8_t, Space>(operation, training::flat_shape(bytes));
  return {Access::storage(block), block.data()};
}

template <class Space>
void copy_bytes(void* to, const void* from, std::int64_t bytes) {
  if constexpr (std::is_same_v<Space, Host>) {
    __builtin_memcpy(to, from, static_cast<std::size_t>(bytes));
  } else {
    axial::assign(axial::wrap<Space>(static_cast<std::uint8_t*>(to), training::flat_shape(bytes)),
                  axial::wrap<Space>(static_cast<const std::uint8_t*>(from), training::flat_shape(bytes)));
  }
}

template <class Space>
inline constexpr Route route_in{&Wire<Space>::of, &allocate_bytes<Space>, &copy_bytes<Space>};

/// The ranks of a line add blocks with the same sizes, in the same order. Each block is overwritten with their sum, or
/// with that of the rank at the place `root`. It must live until then.
class Buckets {
 public:
  Buckets(const char* operation, Line line, std::optional<int> root);

  void add(const Route& route, void* data, std::int64_t count, kernels::Type type);

  /// Calls `use` once the blocks so far have their values. Until then it keeps what it has captured.
  void then(std::function<void()> use);

  /// Sends what is waiting: in any case, or if that is enough for full speed.
  void send();
  void send_if_full();

 private:
  struct Block {
    void* data;
    std::int64_t bytes;
  };

  struct Bucket {
    const Route* route;
    kernels::Type type;
    std::int64_t bytes;
    std::vector<Block> blocks;
  };

  void send(const Bucket& bucket) const;
  void send(const Route& route, const Block& block, kernels::Type type) const;

  const char* operation_;
  Line line_;
  std::optional<int> root_;
  std::vector<Bucket> buckets_;
  std::vector<std::function<void()>> uses_;
  /// Since the last `send`.
  std::int64_t bytes_ = 0;
};

}  // namespace axial::detail::ranks
