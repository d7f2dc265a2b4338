// The paths of a `KvCache`'s hypotheses through its slots.
#pragma once

#include <cstdint>
#include <vector>

namespace axial::detail {

/// The slots of one entry of the batch. The lowest free ones are taken first.
class SlotPool {
 public:
  /// The slots up to the last that is in use.
  std::int64_t extent() const { return static_cast<std::int64_t>(users_.size()); }
  /// 0 for a free slot below the extent.
  std::int64_t users(std::int64_t slot) const { return users_.data()[slot]; }

  /// After this, taking `count` slots and releasing any allocates nothing.
  void make_room(std::int64_t count);
  /// The slots that the next `count` calls of `take` will give.
  std::vector<std::int64_t> next(std::int64_t count);
  /// A slot that is free again after `users` calls of `release`.
  std::int64_t take(std::int64_t users);
  void release(std::int64_t slot);
  void clear();

 private:
  std::vector<std::int64_t> users_;
  /// A heap, the lowest first. Those from the extent on are left over, and do not count.
  std::vector<std::int64_t> free_;
};

/// Paths that share their common past, as a forest. A path is the number of its last link, so it grows and is copied in
/// a time that does not depend on its length.
class PathForest {
 public:
  using Path = std::int64_t;
  static constexpr Path empty = -1;

  std::int64_t last_slot(Path path) const { return links_.data()[path].slot; }
  Path without_last(Path path) const { return links_.data()[path].previous; }
  /// Whether each position is in the slot of its own number.
  bool is_straight(Path path) const { return path == empty || links_.data()[path].is_straight; }
  /// Whether two paths of one length have the same slots.
  bool are_alike(Path a, Path b) const;

  /// After this, `count` calls of `extended` allocate nothing.
  void make_room(std::int64_t count);
  /// The result takes the place of `path` as one of its users.
  Path extended(Path path, std::int64_t slot);
  /// Counts one more user.
  Path shared(Path path);
  /// Counts one user less, and releases the slots of the links that have none left.
  void release(Path path, SlotPool& pool);
  void clear();

 private:
  struct Link {
    std::int64_t slot;
    /// For a link that is not in use, the next such one.
    Path previous;
    /// The paths that end here, and the links that follow.
    std::int64_t users;
    bool is_straight;
  };

  std::vector<Link> links_;
  Path unused_ = empty;
};

}  // namespace axial::detail
