#pragma once

#include <axial/backend/host/kernels.hpp>
#include <utility>

namespace axial::detail::kernels::cpu {

/// Uninitialised, aligned working memory from the cache.
template <class T>
class Scratch {
 public:
  Scratch() = default;
  explicit Scratch(std::int64_t count)
      : bytes_(static_cast<std::size_t>(count) * sizeof(T)), data_(count > 0 ? allocate(bytes_) : nullptr) {}
  Scratch(Scratch&& other) noexcept : bytes_(other.bytes_), data_(std::exchange(other.data_, nullptr)) {}
  Scratch& operator=(Scratch&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    std::swap(data_, other.data_);
    return *this;
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    if (data_) release(data_, bytes_);
  }

  T* data() const { return static_cast<T*>(data_); }
  T& operator[](std::int64_t i) const { return data()[i]; }

  /// Makes room for `count` elements, forgetting the contents.
  T* reserve(std::int64_t count) {
    if (static_cast<std::size_t>(count) * sizeof(T) > bytes_) *this = Scratch(count);
    return data();
  }

 private:
  std::size_t bytes_ = 0;
  void* data_ = nullptr;
};

/// The address `offset` elements of `type` after `data`.
inline void* advance(void* data, Type type, std::int64_t offset) {
  return static_cast<std::byte*>(data) + offset * size_of(type);
}
inline const void* advance(const void* data, Type type, std::int64_t offset) {
  return static_cast<const std::byte*>(data) + offset * size_of(type);
}
inline void* address(const Operand& operand, std::int64_t offset) {
  return advance(operand.data, operand.type, offset);
}

constexpr std::int64_t divide_up(std::int64_t value, std::int64_t step) { return (value + step - 1) / step; }
constexpr std::int64_t round_up(std::int64_t value, std::int64_t step) { return divide_up(value, step) * step; }

}  // namespace axial::detail::kernels::cpu
