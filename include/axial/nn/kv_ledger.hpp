// Which slots of a `KvCache` hold which positions. It knows no elements.
#pragma once

#include <axial/nn/kv_paths.hpp>
#include <axial/ops/index/pick_dims.hpp>

namespace axial::detail {

/// Slots that follow each other, and that go from one row of the batch to another.
struct SlotRun {
  std::int64_t from_row;
  std::int64_t from_slot;
  std::int64_t to_row;
  std::int64_t to_slot;
  std::int64_t count;
};

struct RowChange;

/// Each entry of the batch has a pool of slots, and each hypothesis a path through it. Hypotheses share the slots of
/// their common past, and a slot that no path uses is free again, so the pool stays little longer than one path.
class Ledger {
 public:
  Ledger() = default;
  Ledger(Signature time, std::int64_t batch, std::int64_t most_beams, std::int64_t capacity);

  std::int64_t capacity() const { return capacity_; }
  std::int64_t rows() const { return batch_; }
  /// Of each row.
  std::int64_t slots() const { return most_beams_ * capacity_; }
  std::int64_t beams() const { return beams_; }
  SearchStep step() const { return step_; }
  /// Row-major over the batch and the beams.
  Picks paths() const;
  const std::vector<std::int64_t>& lengths() const { return lengths_; }
  /// For each entry of the batch, the slots up to the last that is in use.
  std::vector<std::int64_t> extents() const;
  /// For each of those slots, the position that it holds; 0 if it is free.
  Picks positions() const;
  /// Whether there is one path, and each position is in the slot of its own number.
  bool is_in_order() const { return is_in_order_; }
  /// Whether it still is after an append with these `beams`, 0 for none.
  bool stays_in_order(std::int64_t beams) const { return is_in_order_ && beams <= 1; }

  /// Throws unless a tensor with these `beams`, 0 for none, and this `step` belongs to the present hypotheses.
  void check_beams(const char* operation, std::int64_t beams, SearchStep step) const;

  /// Throws unless there is room for `counts` more positions of these hypotheses.
  void check_growth(const std::vector<std::int64_t>& counts, std::int64_t beams, SearchStep step) const;
  /// The slots that they will get: a list for each entry of the batch and each of the `beams`, which is 0 if the
  /// hypotheses share what is added.
  Picks free_slots(const std::vector<std::int64_t>& counts, std::int64_t beams);
  /// Adds them. But for the first step with several hypotheses, the time does not depend on the lengths.
  void extend(const std::vector<std::int64_t>& counts, std::int64_t beams, SearchStep step);

  /// `sources` is row-major over the batch and the new `beams`.
  void reorder(const std::vector<std::int64_t>& sources, std::int64_t beams, const BeamMark& mark);
  void truncate(const std::vector<std::int64_t>& lengths);
  void clear();

  /// For each row, the run of its extent that leaves it where it is.
  std::vector<SlotRun> rows_in_place() const;
  /// These plan a change, and throw if it cannot be made.
  RowChange with_empty_rows(std::int64_t count) const;
  RowChange with_rows_of(const Ledger& other) const;
  RowChange without_rows(Signature batch, const std::vector<std::int64_t>& rows) const;
  RowChange with_capacity(std::int64_t capacity) const;

  /// Marks the slots that each query sees, in a cleared array over the batch, `beams`, `queries` and `slots`. The last
  /// of the `counts` queries of a sequence sees the end of it, and each sees at most `window` positions. Returns how
  /// far before the end of its row's extent any of those slots lies, and at least 1.
  std::int64_t write_mask(bool* mask, std::int64_t beams, std::int64_t queries, std::int64_t slots,
                          const std::vector<std::int64_t>& counts, std::int64_t window) const;

 private:
  using Path = PathForest::Path;

  Path path(std::int64_t entry, std::int64_t beam) const {
    return paths_.data()[entry * beams_ + (beams_ == 1 ? 0 : beam)];
  }
  /// Makes `paths`, which are among the present ones, those of the hypotheses. It allocates nothing after `make_room`.
  void follow(std::vector<Path> paths, std::int64_t beams);
  /// Makes one hypothesis into `beams` that are alike, if that is more.
  void spread(std::int64_t beams);
  void add_empty_rows(std::int64_t count);
  /// Both have paths. It lists the slots to copy.
  void add_row_with_paths(const Ledger& other, std::int64_t row, std::vector<SlotRun>& runs);
  void check_room(const char* operation, std::int64_t beams) const;
  void note_order();
  /// Sets `has_paths_`.
  void make_paths();
  void extend_paths(const std::vector<std::int64_t>& counts, std::int64_t beams);
  /// Returns whether the hypotheses of each entry are alike afterwards.
  bool cut_paths(const std::vector<std::int64_t>& lengths);

  Signature time_ = nullptr;
  std::int64_t batch_ = 0;
  std::int64_t most_beams_ = 1;
  std::int64_t capacity_ = 0;
  std::int64_t beams_ = 1;
  SearchStep step_;
  std::vector<std::int64_t> lengths_;
  /// Until there are several hypotheses, the lengths say all, and the pools and the paths stay empty.
  bool has_paths_ = false;
  std::vector<SlotPool> pools_;
  PathForest forest_;
  /// Row-major over the batch and the beams.
  std::vector<Path> paths_;
  bool is_in_order_ = true;
};

/// What a cache becomes when its rows or its capacity change.
struct RowChange {
  Ledger ledger;
  /// One run, from slot 0, for each row that stays.
  std::vector<SlotRun> kept;
  /// From another cache.
  std::vector<SlotRun> joined;
};

}  // namespace axial::detail
