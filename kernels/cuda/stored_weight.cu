#include "stored_weight.hpp"

#include <axial/backend/cuda/team.cuh>
#include <axial/backend/weight_blocks.hpp>

#include "activation.cuh"
#include "walk.cuh"

namespace axial::detail::kernels::cuda {
namespace {

/// The adjacent weights that a thread decodes at once.
constexpr int unit = 8;

/// `read` gives the `unit` values of a `row` from `first` on, which is a multiple of that.
template <class T>
struct ShortFloatReader {
  AXIAL_DEVICE static void read(float (&values)[unit], const std::uint8_t* row, unsigned first) {
    const auto pack = load_vector<unit>(reinterpret_cast<const T*>(row) + first);
    AXIAL_UNROLL
    for (int i = 0; i < unit; ++i) values[i] = pack.lanes[i];
  }
};

template <class Block>
struct BlockReader {
  AXIAL_DEVICE static void read(float (&values)[unit], const std::uint8_t* row, unsigned first) {
    // A byte below the bits of 2^23 is added to that number. A conversion would take four times as long.
    constexpr std::uint32_t power_bits = 0x4B000000U;
    constexpr float zero = 0x1p23F + (Block::bits == 8 ? 128 : Block::zero);
    const std::uint8_t* block = row + first / Block::values * Block::bytes;
    const auto place = static_cast<int>(first % Block::values);
    const float scale = Block::scale(block, place);
    const float offset = Block::offset(block, place);
    AXIAL_UNROLL
    for (int word = 0; word < unit; word += 4) {
      const std::uint32_t codes = Block::codes(block, place + word) ^ (Block::bits == 8 ? 0x80808080U : 0);
      AXIAL_UNROLL
      for (int i = 0; i < 4; ++i)
        values[word + i] = scale * (bit_cast<float>(__byte_perm(codes, power_bits, 0x7440 + i)) - zero) + offset;
    }
  }
};

template <class Visit>
void with_reader(WeightFormat format, const Visit& visit) {
  if (format == WeightFormat::f16) return visit(ShortFloatReader<Half>{});
  if (format == WeightFormat::bf16) return visit(ShortFloatReader<BFloat16>{});
  with_weight_block(format, [&](auto block) { visit(BlockReader<decltype(block)>{}); });
}

struct DecodeJob {
  StoredWeight weight;
  RowChoice choice;
  Walk rows;
  /// The threads of one row.
  Divisor threads;
  /// The size of 2^16 values.
  std::int64_t part_bytes;
  void* out;
};

/// Without a `Reader`, the weight has elements of the size of `T`.
template <class T, class Reader>
__global__ void AXIAL_BLOCK_SIZE(block_size) decode_kernel(const __grid_constant__ DecodeJob job, EarlyStart start) {
  constexpr int width = widest<T>;
  constexpr int count = std::is_void_v<Reader> ? width : unit;
  const std::int64_t index = start.wait() * block_size + thread_number();
  const std::int64_t number = quotient(index, job.threads);
  if (number >= job.rows.count) return;
  const std::int64_t first = (index - number * job.threads.value) * count;
  std::int64_t id = offset_on(job.choice.walk, number);
  if (job.choice.ids) id = job.choice.ids[id];
  if (id < 0 || id >= job.weight.outputs) return report(job.choice.reporter, id, job.weight.outputs);
  if (first >= job.weight.inputs) return;
  const std::uint8_t* row = job.weight.data + id * job.weight.pitch;
  T* out = static_cast<T*>(job.out) + offset_on(job.rows, number) + first;
  const unsigned lanes = (1U << smaller<std::int64_t>(job.weight.inputs - first, count)) - 1;
  if constexpr (std::is_void_v<Reader>) {
    store_pack(out, 1, lanes, load_vector<width>(reinterpret_cast<const T*>(row) + first));
  } else {
    float values[unit];
    // A thread's offset in its row has 32 bits, so the whole parts of 2^16 values go to the row's address.
    Reader::read(values, row + (first >> 16) * job.part_bytes, static_cast<unsigned>(first & 0xFFFF));
    AXIAL_UNROLL
    for (int i = 0; i < unit; i += width) {
      store_pack(out + i, 1, lanes >> i & 15,
                 Pack<float, width>{{values[i], values[i + 1], values[i + 2], values[i + 3]}});
    }
  }
}

constexpr int product_threads = 128;
/// The outputs of a block, which share each load of the inputs.
constexpr int block_outputs = 4;
constexpr int block_rows = 8;
/// With more, the arithmetic takes longer than decoding the weight for cuBLAS.
constexpr int most_fused_rows = 32;

struct StoredProductJob {
  StoredWeight weight;
  Walk out_rows;
  float* out;
  const float* in;
  std::int64_t in_pitch;
  /// The blocks that have the same outputs.
  Divisor row_groups;
  Finish finish;
};

/// Adds up each of `Count` values over the warp, which leaves the sum of the value `lane * Count / 32` in `values[0]`.
/// In each round a lane gives away half of its values, and the order of the additions does not depend on `Count`.
template <int Count>
AXIAL_DEVICE void add_across_warp(float (&values)[Count]) {
  AXIAL_UNROLL
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    const int half = Count * distance / warp_size;
    const bool is_upper = (thread_number() & distance) != 0;
    if (half == 0) values[0] += shuffled(values[0], distance);
    AXIAL_UNROLL
    for (int i = 0; i < Count / 2; ++i) {
      if (i < half)
        values[i] =
            (is_upper ? values[i + half] : values[i]) + shuffled(is_upper ? values[i] : values[i + half], distance);
    }
  }
}

/// The threads of a block share out the inputs, and decode each weight once for up to `Rows` rows.
template <class Reader, int Rows>
__global__ void AXIAL_BLOCK_SIZE(product_threads)
    stored_product_kernel(const __grid_constant__ StoredProductJob job, EarlyStart start) {
  constexpr int count = Rows * block_outputs;
  constexpr int warps = product_threads / warp_size;
  static_assert(warps == block_outputs && count <= warp_size);
  __shared__ float warp_sums[warps][count];
  const StoredWeight& weight = job.weight;
  const int warp = thread_number() / warp_size;
  const int lane = thread_number() % warp_size;
  const std::int64_t group = Rows == 1 ? start.block() : quotient(start.block(), job.row_groups);
  const std::int64_t first_output = group * block_outputs;
  const std::int64_t first_row = Rows == 1 ? 0 : (start.block() - group * job.row_groups.value) * Rows;
  // What lies past the end repeats the last output or row, so that the loop has no branch.
  const auto weights_of = [&](int i) {
    return weight.data + smaller(first_output + i, weight.outputs - 1) * weight.pitch;
  };
  start.prefetch(weights_of(warp), weight.pitch);
  start.wait();

  float sums[count] = {};
  AXIAL_UNROLL_TWICE
  for (unsigned first = thread_number() * unit; first < static_cast<unsigned>(weight.inputs);
       first += product_threads * unit) {
    float weights[block_outputs][unit];
    AXIAL_UNROLL
    for (int i = 0; i < block_outputs; ++i) Reader::read(weights[i], weights_of(i), first);
    AXIAL_UNROLL
    for (int row = 0; row < Rows; ++row) {
      const float* in = job.in + smaller(first_row + row, job.out_rows.count - 1) * job.in_pitch + first;
      const Pack<float, 4> values[] = {load_vector<4>(in), load_vector<4>(in + 4)};
      AXIAL_UNROLL
      for (int k = 0; k < unit * block_outputs; ++k) {
        float& sum = sums[row * block_outputs + k % block_outputs];
        const int place = k / block_outputs;
        sum = std::fma(values[place / 4].lanes[place % 4], weights[k % block_outputs][place], sum);
      }
    }
  }
  add_across_warp(sums);
  if (lane % (warp_size / count) == 0) warp_sums[warp][lane / (warp_size / count)] = sums[0];
  __syncthreads();

  const int own = thread_number();
  const std::int64_t output = first_output + own % block_outputs;
  const std::int64_t row = first_row + own / block_outputs;
  if (own >= count || output >= weight.outputs || row >= job.out_rows.count) return;
  float total[] = {warp_sums[0][own] + warp_sums[1][own] + (warp_sums[2][own] + warp_sums[3][own])};
  if (job.finish.bias) total[0] += static_cast<const float*>(job.finish.bias)[output];
  activate(job.finish.activation, total);
  job.out[offset_on(job.out_rows, row) + output] = total[0];
}

}  // namespace

void decode_rows(void* out, Type type, const Walk& rows, const StoredWeight& weight, const RowChoice& choice) {
  const auto run = [&](void (*kernel)(DecodeJob, EarlyStart), std::int64_t count) {
    // Even an empty row has a thread, which checks its id.
    const std::int64_t threads = larger<std::int64_t>(divide_up(weight.inputs, count), 1);
    launch(kernel, {weight, choice, rows, divisor_of(threads), bytes_of(weight.format, 1 << 16), out},
           divide_up(rows.count * threads, block_size));
  };
  if (type == Type::f32 && weight.format != WeightFormat::f32)
    return with_reader(weight.format, [&](auto reader) { run(decode_kernel<float, decltype(reader)>, unit); });
  const std::int64_t size = size_of(type);
  run(size == 2   ? decode_kernel<std::uint16_t, void>
      : size == 4 ? decode_kernel<float, void>
                  : decode_kernel<double, void>,
      16 / size);
}

bool suits_stored_product(std::int64_t rows, const StoredWeight& weight) {
  return rows <= most_fused_rows && weight.inputs > 0 && weight.inputs % unit == 0 && weight.inputs < (1 << 30);
}

void multiply_stored(const WalkedMatrix& out, const WalkedMatrix& in, const StoredWeight& weight,
                     const Finish& finish) {
  const std::int64_t rows = in.rows.count;
  const std::int64_t groups = divide_up(rows, block_rows);
  StoredProductJob job{};
  job.weight = weight;
  job.out_rows = out.rows;
  job.out = static_cast<float*>(out.data);
  job.in = static_cast<const float*>(in.data);
  job.in_pitch = in.rows.even_stride().value_or(1);
  job.row_groups = divisor_of(groups);
  job.finish = finish;
  Buffer packed;
  if (in.columns.even_stride() != 1 || job.in_pitch % 4 != 0 || reinterpret_cast<std::uintptr_t>(in.data) % 16 != 0) {
    packed = Buffer(static_cast<std::size_t>(rows * weight.inputs) * sizeof(float));
    pack_rows(packed.data(), Type::f32, in);
    job.in = packed.data<float>();
    job.in_pitch = weight.inputs;
  }
  with_reader(weight.format, [&](auto reader) {
    using Reader = decltype(reader);
    launch(rows == 1 ? stored_product_kernel<Reader, 1> : stored_product_kernel<Reader, block_rows>, job,
           divide_up(weight.outputs, block_outputs) * groups, product_threads);
  });
}

}  // namespace axial::detail::kernels::cuda
