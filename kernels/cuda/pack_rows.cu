#include "pack_rows.hpp"

#include "activation.cuh"
#include "walk.cuh"

namespace axial::detail::kernels::cuda {
namespace {

/// The packs of one row that a thread moves, so that it looks the row up once for all of them.
constexpr int row_share = 4;

struct PackJob {
  Walk rows;
  Walk columns;
  /// The threads of one row.
  Divisor threads;
  /// Whether the lanes of each pack are on the columns' innermost level together, and so evenly spaced.
  bool has_even_lanes;
  std::int64_t pitch;
  void* matrix;
  void* packed;
  Finish finish;
};

/// A thread's packs of `Width` columns in one row.
template <int Width>
class RowPart {
 public:
  AXIAL_DEVICE RowPart(const PackJob& job, std::int64_t block) : job_(job) {
    const std::int64_t index = block * block_size + thread_number();
    row_ = quotient(index, job.threads);
    slot_ = index - row_ * job.threads.value;
    if (exists()) offset_ = offset_on(job.rows, row_);
  }

  AXIAL_DEVICE bool exists() const { return row_ < job_.rows.count; }
  AXIAL_DEVICE std::int64_t column(int pack) const { return (slot_ + pack * job_.threads.value) * Width; }
  AXIAL_DEVICE std::int64_t packed_offset(int pack) const { return row_ * job_.pitch + column(pack); }

  AXIAL_DEVICE unsigned lanes(int pack) const {
    return (1U << larger<std::int64_t>(smaller<std::int64_t>(job_.columns.count - column(pack), Width), 0)) - 1;
  }

  template <class T>
  AXIAL_DEVICE Pack<T, Width> load(int pack) const {
    const T* row = static_cast<const T*>(job_.matrix) + offset_;
    if (job_.has_even_lanes)
      return load_pack<Width>(row + column_offset(pack, 0), job_.columns.strides[0], lanes(pack));
    Pack<T, Width> values{};
    AXIAL_NO_UNROLL
    for (int lane = 0; lanes(pack) >> lane != 0; ++lane) {
      const T value = row[column_offset(pack, lane)];
      AXIAL_UNROLL
      for (int i = 0; i < Width; ++i) values.lanes[i] = i == lane ? value : values.lanes[i];
    }
    return values;
  }

  template <class T>
  AXIAL_DEVICE void store(int pack, const Pack<T, Width>& values) const {
    T* row = static_cast<T*>(job_.matrix) + offset_;
    if (job_.has_even_lanes)
      return store_pack(row + column_offset(pack, 0), job_.columns.strides[0], lanes(pack), values);
    AXIAL_UNROLL
    for (int lane = 0; lane < Width; ++lane) {
      if (lanes(pack) >> lane != 0) row[column_offset(pack, lane)] = values.lanes[lane];
    }
  }

 private:
  AXIAL_DEVICE std::int64_t column_offset(int pack, int lane) const {
    const Walk& columns = job_.columns;
    const std::int64_t number = column(pack) + lane;
    return columns.rank <= 1 && columns.ragged < 0 ? number * columns.strides[0] : offset_on(columns, number);
  }

  const PackJob& job_;
  std::int64_t row_ = 0;
  std::int64_t slot_ = 0;
  std::int64_t offset_ = 0;
};

template <class From, class To>
__global__ void AXIAL_BLOCK_SIZE(block_size)
    pack_kernel(const __grid_constant__ PackJob job, std::int64_t first_block) {
  constexpr int width = smaller(widest<From>, widest<To>);
  const RowPart<width> part(job, first_block + blockIdx.x);
  if (!part.exists()) return;
  Pack<From, width> packs[row_share] = {};
  AXIAL_UNROLL
  for (int i = 0; i < row_share; ++i) {
    if (part.lanes(i) != 0) packs[i] = part.template load<From>(i);
  }
  AXIAL_UNROLL
  for (int i = 0; i < row_share; ++i) {
    Pack<To, width> pack;
    AXIAL_UNROLL
    for (int lane = 0; lane < width; ++lane) pack.lanes[lane] = static_cast<To>(packs[i].lanes[lane]);
    if (part.lanes(i) != 0) store_vector(static_cast<To*>(job.packed) + part.packed_offset(i), pack);
  }
}

template <class T>
__global__ void AXIAL_BLOCK_SIZE(block_size)
    unpack_kernel(const __grid_constant__ PackJob job, std::int64_t first_block) {
  constexpr int width = widest<T>;
  const RowPart<width> part(job, first_block + blockIdx.x);
  if (!part.exists()) return;
  const auto fetch = [&](int i) {
    if (i == row_share || part.lanes(i) == 0) return Pack<T, width>{};
    if (!job.packed) return part.template load<T>(i);
    return load_vector<width>(static_cast<const T*>(job.packed) + part.packed_offset(i));
  };
  // The activations are too long to unroll this, so each pack is fetched while the one before it is computed.
  Pack<T, width> next = fetch(0);
  AXIAL_NO_UNROLL
  for (int i = 0; i < row_share && part.lanes(i) != 0; ++i) {
    Pack<T, width> pack = next;
    next = fetch(i + 1);
    if (job.finish.bias || job.finish.activation != Activation::none) {
      Pack<T, width> bias{};
      if (job.finish.bias) bias = load_vector<width>(static_cast<const T*>(job.finish.bias) + part.column(i));
      Computed<T> values[width];
      AXIAL_UNROLL
      for (int lane = 0; lane < width; ++lane) values[lane] = pack.lanes[lane] + bias.lanes[lane];
      activate(job.finish.activation, values);
      AXIAL_UNROLL
      for (int lane = 0; lane < width; ++lane) pack.lanes[lane] = static_cast<T>(values[lane]);
    }
    part.store(i, pack);
  }
}

void run_packing(void (*kernel)(PackJob, std::int64_t), const WalkedMatrix& matrix, const void* packed, Type type,
                 const Finish& finish) {
  const Walk& columns = matrix.columns;
  const std::int64_t width = 16 / larger(size_of(type), size_of(matrix.type));
  const std::int64_t threads = divide_up(columns.count, width * row_share);
  const bool has_even_lanes = columns.even_stride() || (columns.ragged != 0 && columns.sizes[0].value % width == 0);
  launch(kernel,
         {matrix.rows, columns, divisor_of(threads), has_even_lanes, pitch_of(columns.count, type), matrix.data,
          const_cast<void*>(packed), finish},
         divide_up(matrix.rows.count * threads, block_size));
}

}  // namespace

void pack_rows(void* packed, Type type, const WalkedMatrix& matrix) {
  with_float(matrix.type, [&](auto zero) {
    using T = decltype(zero);
    // Without a conversion, only the size of the elements counts.
    using Same = std::conditional_t<sizeof(T) == 2, std::uint16_t, T>;
    if (type == matrix.type)
      run_packing(pack_kernel<Same, Same>, matrix, packed, type, {});
    else
      run_packing(pack_kernel<T, float>, matrix, packed, type, {});
  });
}

void unpack_rows(const WalkedMatrix& matrix, const void* packed, const Finish& finish) {
  with_float(matrix.type,
             [&](auto zero) { run_packing(unpack_kernel<decltype(zero)>, matrix, packed, matrix.type, finish); });
}

}  // namespace axial::detail::kernels::cuda
