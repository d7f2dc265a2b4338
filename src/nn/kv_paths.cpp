#include <algorithm>
#include <axial/nn/kv_paths.hpp>
#include <functional>

namespace axial::detail {
namespace {

/// `reserve` alone would allocate for each append.
template <class T>
void reserve_more(std::vector<T>& list, std::int64_t count) {
  const std::size_t needed = list.size() + static_cast<std::size_t>(count);
  if (needed > list.capacity()) list.reserve(std::max(needed, 2 * list.capacity()));
}

}  // namespace

void SlotPool::make_room(std::int64_t count) {
  reserve_more(users_, count);
  reserve_more(free_, extent() + count);
}

std::vector<std::int64_t> SlotPool::next(std::int64_t count) {
  std::vector<std::int64_t> slots(static_cast<std::size_t>(count));
  auto slot = slots.begin();
  auto end = free_.end();
  for (; slot != slots.end() && end != free_.begin() && free_.front() < extent(); --end) {
    *slot++ = free_.front();
    std::pop_heap(free_.begin(), end, std::greater<>());
  }
  while (end != free_.end()) std::push_heap(free_.begin(), ++end, std::greater<>());
  for (std::int64_t fresh = extent(); slot != slots.end();) *slot++ = fresh++;
  return slots;
}

std::int64_t SlotPool::take(std::int64_t users) {
  if (free_.empty() || free_.front() >= extent()) {
    free_.clear();
    users_.push_back(users);
    return extent() - 1;
  }
  const std::int64_t slot = free_.front();
  std::pop_heap(free_.begin(), free_.end(), std::greater<>());
  free_.pop_back();
  users_.data()[slot] = users;
  return slot;
}

void SlotPool::release(std::int64_t slot) {
  if (--users_.data()[slot] > 0) return;
  while (!users_.empty() && users_.back() == 0) users_.pop_back();
  if (slot >= extent()) return;
  free_.push_back(slot);
  std::push_heap(free_.begin(), free_.end(), std::greater<>());
}

void SlotPool::clear() {
  users_.clear();
  free_.clear();
}

bool PathForest::are_alike(Path a, Path b) const {
  for (; a != b; a = without_last(a), b = without_last(b)) {
    if (last_slot(a) != last_slot(b)) return false;
  }
  return true;
}

void PathForest::make_room(std::int64_t count) { reserve_more(links_, count); }

PathForest::Path PathForest::extended(Path path, std::int64_t slot) {
  const Link link{slot, path, 1, is_straight(path) && slot == (path == empty ? 0 : last_slot(path) + 1)};
  if (unused_ == empty) {
    links_.push_back(link);
    return static_cast<Path>(links_.size()) - 1;
  }
  const Path longer = unused_;
  unused_ = without_last(longer);
  links_.data()[longer] = link;
  return longer;
}

PathForest::Path PathForest::shared(Path path) {
  if (path != empty) ++links_.data()[path].users;
  return path;
}

void PathForest::release(Path path, SlotPool& pool) {
  while (path != empty && --links_.data()[path].users == 0) {
    const Path previous = without_last(path);
    pool.release(last_slot(path));
    links_.data()[path].previous = unused_;
    unused_ = path;
    path = previous;
  }
}

void PathForest::clear() {
  links_.clear();
  unused_ = empty;
}

}  // namespace axial::detail
