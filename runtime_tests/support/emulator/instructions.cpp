// Dynamic shared memory, asynchronous copies, and the tensor cores.
#include <array>
#include <cstring>
#include <emulated_instructions.hpp>
#include <vector>

#include "emulator.hpp"

namespace emulator {
namespace {

constexpr int lanes = 32;
/// The hardware keeps the first KiB for itself.
constexpr std::uint32_t first_address = 1024;

struct Copy {
  std::uint32_t to;
  /// Null for zeros.
  const void* from;
};

/// Two rows of a left operand: those of the lane's results.
using LeftRows = std::array<std::array<float, 16>, 2>;

/// One thread's share of a `wgmma`. Without the descriptor `a`, it has the `rows` from registers.
struct GroupProduct {
  Decode decode;
  float* c;
  int tiles;
  bool adds;
  std::uint64_t a;
  LeftRows rows;
  std::uint64_t b;
};

/// What one thread has started.
struct Pending {
  std::vector<Copy> copies;
  std::vector<GroupProduct> products;
  std::size_t committed = 0;
  bool is_fenced = false;
  bool has_unpublished = false;
};

struct Block {
  std::vector<unsigned char> memory;
  std::vector<Pending> threads;
  /// The threads whose finished copies `wgmma` may not see yet.
  int unpublished = 0;
};

Block& block() {
  static auto& current = *new Block;
  return current;
}

Pending& pending() { return block().threads[thread_in_block()]; }

/// The 16 bytes at `address`.
unsigned char* chunk_at(std::uint32_t address) {
  static unsigned char nowhere[16];
  if (address % 16 == 0 && address >= first_address && address - first_address + 16 <= block().memory.size())
    return block().memory.data() + (address - first_address);
  fault();
  return nowhere;
}

std::array<std::uint16_t, 8> elements_at(std::uint32_t address) {
  std::array<std::uint16_t, 8> elements{};
  std::memcpy(elements.data(), chunk_at(address), sizeof elements);
  return elements;
}

void need_architecture(bool is_there) {
  if (!is_there) fault();
}

float half_of(Decode decode, std::uint32_t pair, int half) {
  return decode(static_cast<std::uint16_t>(pair >> 16 * half));
}

/// The 16x16 left operand whose fragment in each lane is `fragment_of(lane)`.
template <class FragmentOf>
std::array<std::array<float, 16>, 16> left_operand(Decode decode, FragmentOf fragment_of) {
  std::array<std::array<float, 16>, 16> a{};
  for (int lane = 0; lane < lanes; ++lane) {
    for (int i = 0; i < 8; ++i)
      a[lane / 4 + i / 2 % 2 * 8][lane % 4 * 2 + i % 2 + i / 4 * 8] = half_of(decode, fragment_of(lane)[i / 2], i % 2);
  }
  return a;
}

/// A tile in shared memory with the swizzle of 128 bytes. Its rows come in groups of 8.
struct Described {
  explicit Described(std::uint64_t bits)
      : start((bits & 0x3FFF) << 4), leading((bits >> 16 & 0x3FFF) << 4), stride((bits >> 32 & 0x3FFF) << 4) {
    if (bits >> 62 != 1) fault();
  }

  /// Eight elements of `row`, from `column` on.
  std::array<std::uint16_t, 8> chunk(int row, int column) const {
    const std::uint64_t address = start + column / 64 * leading + row / 8 * stride + row % 8 * 128 + column % 64 * 2;
    return elements_at(static_cast<std::uint32_t>(address ^ (address >> 7 & 7) << 4));
  }

  std::array<float, 16> line(Decode decode, int row) const {
    std::array<float, 16> values{};
    for (int first = 0; first < 16; first += 8) {
      const std::array<std::uint16_t, 8> elements = chunk(row, first);
      for (int i = 0; i < 8; ++i) values[first + i] = decode(elements[i]);
    }
    return values;
  }

  std::uint64_t start, leading, stride;
};

void finish(GroupProduct& product) {
  const auto thread = static_cast<int>(thread_in_block());
  const Described b(product.b);
  for (int r = 0; product.a != 0 && r < 2; ++r)
    product.rows[r] = Described(product.a).line(product.decode, thread / lanes % 4 * 16 + thread % lanes / 4 + r * 8);
  for (int tile = 0; tile < product.tiles; ++tile) {
    std::array<float, 16> columns[2];
    for (int i = 0; product.a != 0 && i < 2; ++i) columns[i] = b.line(product.decode, tile * 8 + thread % 4 * 2 + i);
    for (int k = 0; product.a == 0 && k < 16; ++k) {
      const std::array<std::uint16_t, 8> elements = b.chunk(k, tile * 8);
      for (int i = 0; i < 2; ++i) columns[i][k] = product.decode(elements[thread % 4 * 2 + i]);
    }
    for (int i = 0; i < 4; ++i) {
      float sum = product.adds ? product.c[tile * 4 + i] : 0;
      for (int k = 0; k < 16; ++k) sum += product.rows[i / 2][k] * columns[i % 2][k];
      product.c[tile * 4 + i] = sum;
    }
  }
}

void start(const GroupProduct& product) {
  need_architecture(running_architecture() == 90 && blockDim.x % (4 * lanes) == 0);
  if (!pending().is_fenced || block().unpublished > 0) fault();
  record().wgmma += thread_in_block() % lanes == 0 ? 1 : 0;
  pending().products.push_back(product);
}

}  // namespace

int& running_architecture() {
  static int architecture = 0;
  return architecture;
}

void begin_block(std::size_t bytes) {
  // A new vector has exactly this size, so ASan sees its ends.
  block().memory = std::vector<unsigned char>(bytes, 0xFF);
  block().threads.assign(bytes > 0 ? blockDim.x * blockDim.y * blockDim.z : 0, {});
  block().unpublished = 0;
}

void load_matrices(std::uint32_t* pairs, std::uint32_t row, bool is_transposed) {
  struct Lane {
    std::uint32_t* pairs;
    std::uint32_t row;
    bool is_transposed;
  } own{pairs, row, is_transposed};
  meet_in_warp(
      [](void* const* given) {
        const auto lane = [&](int i) { return static_cast<const Lane*>(given[i]); };
        need_architecture(running_architecture() >= 75);
        std::array<std::uint16_t, 8> rows[lanes];
        for (int i = 0; i < lanes; ++i) rows[i] = elements_at(lane(i)->row);
        for (int i = 0; i < 4 * lanes; ++i) {
          const auto element = [&](int column) -> std::uint32_t {
            const int first = i / lanes * 8;
            return lane(0)->is_transposed ? rows[first + column][i % lanes / 4] : rows[first + i % lanes / 4][column];
          };
          lane(i % lanes)->pairs[i / lanes] = element(i % 4 * 2) | element(i % 4 * 2 + 1) << 16;
        }
      },
      &own);
}

void warp_multiply(Decode decode, float* c, const std::uint32_t* a, std::uint32_t b0, std::uint32_t b1) {
  struct Lane {
    Decode decode;
    float* c;
    const std::uint32_t* a;
    std::uint32_t b[2];
  } own{decode, c, a, {b0, b1}};
  meet_in_warp(
      [](void* const* given) {
        const auto lane = [&](int i) { return static_cast<const Lane*>(given[i]); };
        need_architecture(running_architecture() >= 80);
        ++record().mma;
        const auto left = left_operand(lane(0)->decode, [&](int i) { return lane(i)->a; });
        float right[8][16];
        for (int i = 0; i < lanes; ++i) {
          for (int j = 0; j < 4; ++j)
            right[i / 4][i % 4 * 2 + j % 2 + j / 2 * 8] = half_of(lane(0)->decode, lane(i)->b[j / 2], j % 2);
        }
        for (int i = 0; i < lanes; ++i) {
          for (int j = 0; j < 4; ++j) {
            float sum = lane(i)->c[j];
            for (int k = 0; k < 16; ++k) sum += left[i / 4 + j / 2 * 8][k] * right[i % 4 * 2 + j % 2][k];
            lane(i)->c[j] = sum;
          }
        }
      },
      &own);
}

void group_multiply(Decode decode, float* c, int tiles, std::uint64_t a, std::uint64_t b, bool adds) {
  start({decode, c, tiles, adds, a, {}, b});
}

void group_add_product(Decode decode, float* c, int tiles, const std::uint32_t* a, std::uint64_t b) {
  struct Lane {
    const std::uint32_t* a;
    GroupProduct product;
  } own{a, {decode, c, tiles, true, 0, {}, b}};
  meet_in_warp(
      [](void* const* given) {
        const auto lane = [&](int i) { return static_cast<Lane*>(given[i]); };
        const auto left = left_operand(lane(0)->product.decode, [&](int i) { return lane(i)->a; });
        for (int i = 0; i < lanes; ++i) lane(i)->product.rows = {left[i / 4], left[i / 4 + 8]};
      },
      &own);
  start(own.product);
}

}  // namespace emulator

namespace axial::detail::kernels::cuda {

using namespace emulator;

unsigned char* dynamic_shared() { return block().memory.data(); }

std::uint32_t shared_address(const void* pointer) {
  return first_address + static_cast<std::uint32_t>(static_cast<const unsigned char*>(pointer) - dynamic_shared());
}

void copy_async(std::uint32_t to, const void* from, bool is_valid) {
  need_architecture(running_architecture() >= 80);
  if (is_valid && reinterpret_cast<std::uintptr_t>(from) % 16 != 0) fault();
  std::memset(chunk_at(to), 0xFF, 16);
  pending().copies.push_back({to, is_valid ? from : nullptr});
}

void await_copies() {
  Pending& own = pending();
  constexpr unsigned char zeros[16] = {};
  for (const emulator::Copy& copy : own.copies) std::memcpy(chunk_at(copy.to), copy.from ? copy.from : zeros, 16);
  if (!own.copies.empty() && !own.has_unpublished) {
    own.has_unpublished = true;
    ++block().unpublished;
  }
  own.copies.clear();
}

void publish_copies() {
  block().unpublished -= pending().has_unpublished ? 1 : 0;
  pending().has_unpublished = false;
}

void begin_products() { pending().is_fenced = true; }

void commit_products() {
  pending().committed = pending().products.size();
  pending().is_fenced = false;
}

void await_products() {
  Pending& own = pending();
  for (std::size_t i = 0; i < own.committed; ++i) finish(own.products[i]);
  own.products.erase(own.products.begin(), own.products.begin() + static_cast<std::ptrdiff_t>(own.committed));
  own.committed = 0;
}

}  // namespace axial::detail::kernels::cuda
