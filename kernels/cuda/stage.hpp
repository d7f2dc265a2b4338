// Moves matrices whose rows and columns are lists of offsets into dense working memory, and back out of it.
#pragma once

#include <axial/backend/cuda/groups.hpp>
#include <vector>

namespace axial::detail::kernels::cuda {

/// Offsets that are `stride` apart, or in the table from the place `list` on, unless that is -1.
struct Spacing {
  std::int64_t stride;
  std::int64_t list;
};

/// A batch of matrices, and its place in the working memory. All numbers count elements.
struct Move {
  void* data;
  std::int64_t batch_stride;
  Spacing rows;
  Spacing columns;
  std::int64_t batch_count;
  std::int64_t row_count;
  std::int64_t column_count;
  /// Each row starts a multiple of 16 bytes after this.
  std::int64_t staged;
  std::int64_t staged_row_stride;
  std::int64_t staged_batch_stride;
};

/// `table` and `memory` are on the device.
void stage(const std::vector<Move>& moves, const std::int64_t* table, Type type, void* memory);
void unstage(const std::vector<Move>& moves, const std::int64_t* table, Type type, void* memory);

}  // namespace axial::detail::kernels::cuda
