#include <algorithm>
#include <axial/distributed/buckets.hpp>

namespace axial::detail::ranks {
namespace {

/// A block of this size gains less from sharing a call than its two copies cost.
constexpr std::int64_t travels_alone = std::int64_t{4} << 20;

/// It bounds the memory that buckets and unpacked layers take beside the model.
constexpr std::int64_t full_bucket = std::int64_t{32} << 20;

}  // namespace

Buckets::Buckets(const char* operation, Line line, std::optional<int> root)
    : operation_(operation), line_(std::move(line)), root_(root) {}

void Buckets::add(const Route& route, void* data, std::int64_t count, kernels::Type type) {
  const Block block{data, count * kernels::size_of(type)};
  bytes_ += block.bytes;
  if (block.bytes == 0) return;
  if (block.bytes >= travels_alone) return send(route, block, type);
  const auto fits = [&](const Bucket& bucket) { return bucket.route == &route && (root_ || bucket.type == type); };
  auto bucket = std::find_if(buckets_.begin(), buckets_.end(), fits);
  if (bucket == buckets_.end()) bucket = buckets_.insert(bucket, {&route, type, 0, {}});
  bucket->bytes += block.bytes;
  bucket->blocks.push_back(block);
}

void Buckets::then(std::function<void()> use) { uses_.push_back(std::move(use)); }

void Buckets::send() {
  for (const Bucket& bucket : buckets_) send(bucket);
  for (const auto& use : uses_) use();
  buckets_.clear();
  uses_.clear();
  bytes_ = 0;
}

void Buckets::send_if_full() {
  if (bytes_ >= full_bucket) send();
}

void Buckets::send(const Bucket& bucket) const {
  const Route& route = *bucket.route;
  if (bucket.blocks.size() == 1) return send(route, bucket.blocks[0], bucket.type);
  const Allocation memory = route.allocate(operation_, bucket.bytes);
  const auto for_each_block = [&](const auto& move) {
    auto* place = static_cast<std::byte*>(memory.data);
    for (const Block& block : bucket.blocks) {
      move(block, place);
      place += block.bytes;
    }
  };
  const bool is_root = root_ == line_.rank();
  if (!root_ || is_root)
    for_each_block([&](const Block& block, void* place) { route.copy(place, block.data, block.bytes); });
  send(route, {memory.data, bucket.bytes}, bucket.type);
  if (!is_root) for_each_block([&](const Block& block, void* place) { route.copy(block.data, place, block.bytes); });
}

void Buckets::send(const Route& route, const Block& block, kernels::Type type) const {
  Transport& transport = route.transport(operation_, line_);
  if (root_)
    transport.broadcast(operation_, block.data, block.bytes, *root_);
  else
    transport.sum(operation_, block.data, block.data, block.bytes / kernels::size_of(type), type);
}

}  // namespace axial::detail::ranks
