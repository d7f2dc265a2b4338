#include "trial.hpp"

#include <cctype>
#include <cmath>
#include <cstdio>
#include <cstring>

namespace suite {
namespace {

struct Placed {
  Point strides;
  std::int64_t origin = 0;
  /// The elements up to the last one of the array.
  std::int64_t count = 0;
};

Placed place(const Grid& grid, const char* storage) {
  const bool is_slice = std::strchr(storage, '+') != nullptr;
  Placed placed;
  placed.origin = is_slice ? 1 : 0;
  placed.count = placed.origin + 1;
  std::int64_t stride = std::strchr(storage, '*') ? 2 : 1;
  for (const char* letter = storage + std::strlen(storage); letter-- != storage;) {
    if (std::isalpha(*letter) == 0) continue;
    const int axis = std::tolower(*letter) - 'a';
    const std::int64_t reach = (grid.size(axis) - 1) * stride;
    const bool is_backwards = std::isupper(*letter) != 0;
    placed.strides.at[axis] = is_backwards ? -stride : stride;
    placed.origin += is_backwards ? reach : 0;
    placed.count += reach;
    stride = stride * grid.size(axis) + (is_slice ? 3 : 0);
  }
  if (grid.count() == 0) placed.origin = placed.count = 0;
  return placed;
}

std::string where(const Array& array, const Point& point) {
  std::string text = array.name;
  for (int axis = 0; axis < array.grid.rank(); ++axis) text += (axis > 0 ? ", " : "[") + std::to_string(point.at[axis]);
  return text + "]";
}

[[noreturn]] void fail_at(const Array& array, const Point& point, Number value, Number error) {
  char text[128];
  std::snprintf(text, sizeof text, " is %.20Lg, not %.20Lg within %.3Lg",
                array.element.load(array.memory.after.get() + array.byte_at(point)), value, error);
  throw Mismatch{where(array, point) + text};
}

Operand operand_at(void* data, const Array& array) {
  Operand operand{data, array.element.type, {}};
  std::memcpy(operand.strides, array.strides.at, sizeof array.strides.at);
  return operand;
}

}  // namespace

void require(bool holds, const char* what) {
  if (!holds) throw Mismatch{std::string("expected that ") + what};
}

std::int64_t Array::byte_at(const Point& point) const {
  const std::int64_t* const at = point.at;
  const std::int64_t* const by = strides.at;
  static_assert(most_axes == 6);
  return (origin + at[0] * by[0] + at[1] * by[1] + at[2] * by[2] + at[3] * by[3] + at[4] * by[4] + at[5] * by[5]) *
         element.size;
}

void* Array::data() const {
  if (!memory.in_backend) memory.in_backend = driver.upload(memory.before.get(), memory.size);
  return static_cast<unsigned char*>(memory.in_backend.get()) + origin * element.size;
}

Operand Array::operand() const { return operand_at(data(), *this); }

Operand Array::on_host() const { return operand_at(memory.before.get() + origin * element.size, *this); }

// Each check puts the old bytes back, so that `Trial::finish` sees only the writes that nobody expected.
void Array::expect(const Point& point, Number value, Number error) const {
  const std::int64_t byte = byte_at(point);
  unsigned char* const result = memory.after.get() + byte;
  const Number found = element.load(result);
  if (!std::isfinite(value)) {
    if (std::isnan(value) ? !std::isnan(found) : found != value) fail_at(*this, point, value, 0);
  } else if (!(std::fabs(found - value) <= error)) {
    const bool is_rounding = element.rounded(value - error) <= found && found <= element.rounded(value + error);
    if (!is_rounding) fail_at(*this, point, value, error);
  }
  std::memcpy(result, memory.before.get() + byte, element.size);
}

void Array::expect_copy(const Point& point, const Array& source, const Point& from) const {
  const std::int64_t byte = byte_at(point);
  unsigned char* const result = memory.after.get() + byte;
  if (std::memcmp(result, source.memory.before.get() + source.byte_at(from), element.size) != 0)
    fail_at(*this, point, source(from), 0);
  std::memcpy(result, memory.before.get() + byte, element.size);
}

void Array::allow_rest() const {
  for (const Point& point : grid.padded())
    std::memcpy(memory.after.get() + byte_at(point), memory.before.get() + byte_at(point), element.size);
}

Array Trial::allocate(const char* name, const Element& element, const Grid& grid, const char* storage, int fill) {
  const Grid own = grid.only(axes_of(storage));
  if (own.count() > driver_.most_positions()) throw LeftOut{};
  const Placed placed = place(own, storage);
  Memory& memory = memories_.emplace_back(Named{name, {}}).memory;
  memory.size = static_cast<std::size_t>(placed.count * element.size);
  memory.before.reset(new unsigned char[memory.size]);
  memory.after.reset(new unsigned char[memory.size]);
  std::memset(memory.before.get(), fill, memory.size);
  return {name, element, own, placed.strides, placed.origin, memory, driver_};
}

Array Trial::input(const char* name, const Element& element, const Grid& grid, const char* storage, Values values) {
  const Array array = allocate(name, element, grid, storage, 0xFF);
  for (const Point& point : array.grid) {
    // The low bits of a linear congruential generator repeat soon, so the high ones are folded into them.
    random_ = random_ * 6364136223846793005U + 1442695040888963407U;
    array.set(point, values(element, random_ ^ random_ >> 32));
  }
  return array;
}

Array Trial::output(const char* name, const Element& element, const Grid& grid, const char* storage) {
  return allocate(name, element, grid, storage, 0x5A);
}

Array Trial::list(const char* name, const std::vector<std::int64_t>& values) {
  const Array array = output(name, element_of(type_of<std::int64_t>), {static_cast<std::int64_t>(values.size())}, "a");
  for (const Point& point : array.grid) array.set(point, static_cast<Number>(values[point.at[0]]));
  return array;
}

Array Trial::alias(const char* name, const Array& array, const Grid& grid, const char* storage, std::int64_t shift) {
  const Grid own = grid.only(axes_of(storage));
  const Placed placed = place(own, storage);
  require((placed.count + shift) * array.element.size <= static_cast<std::int64_t>(array.memory.size),
          "the case's view lies within its memory");
  return {name, array.element, own, placed.strides, placed.origin + shift, array.memory, array.driver};
}

void Trial::fetch(std::size_t family) {
  families_ |= std::uint64_t{1} << family;
  for (Named& named : memories_) {
    Memory& memory = named.memory;
    if (memory.in_backend)
      driver_.download(memory.after.get(), memory.in_backend.get(), memory.size);
    else
      std::memcpy(memory.after.get(), memory.before.get(), memory.size);
  }
}

void Trial::finish() const {
  require(families_ != 0, "the case runs a call");
  for (const auto& [name, memory] : memories_) {
    if (std::memcmp(memory.before.get(), memory.after.get(), memory.size) == 0) continue;
    std::size_t byte = 0;
    while (memory.before[byte] == memory.after[byte]) ++byte;
    throw Mismatch{"byte " + std::to_string(byte) + " of " + name + " changed, which the call may not write"};
  }
}

}  // namespace suite
