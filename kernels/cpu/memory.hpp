#pragma once

#include <axial/backend/host/kernels.hpp>
#include <utility>

#include "common/address.hpp"

namespace axial::detail::kernels::cpu {

/// Uninitialised, aligned memory. By default it is working memory from the cache.
template <class T, auto Allocate = allocate, auto Release = release>
class Scratch {
 public:
  Scratch() = default;
  explicit Scratch(std::int64_t count)
      : bytes_(static_cast<std::size_t>(count) * sizeof(T)), data_(count > 0 ? Allocate(bytes_) : nullptr) {}
  Scratch(Scratch&& other) noexcept : bytes_(other.bytes_), data_(std::exchange(other.data_, nullptr)) {}
  Scratch& operator=(Scratch&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    std::swap(data_, other.data_);
    return *this;
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    if (data_) Release(data_, bytes_);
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

}  // namespace axial::detail::kernels::cpu
