// A space is where a tensor's elements live. Its traits and its backend are all that operations know of it.
#pragma once

#include <axial/backend/calls.hpp>
#include <axial/backend/storage.hpp>
#include <axial/shape/dims.hpp>
#include <axial/shape/invalid.hpp>
#include <cstddef>

namespace axial::detail {

/// The traits of a space like main memory. Others start from these.
struct PlainSpace {
  static constexpr bool is_space = true;
  /// Whether its tensors have elements at all.
  static constexpr bool has_elements = true;
  /// Whether code on the host may follow the pointers to them.
  static constexpr bool is_host_addressable = true;
  /// Whether a result may take over the buffer of an expiring operand.
  static constexpr bool reuses_buffers = true;
  /// Whether its backend runs the fused calls too.
  static constexpr bool has_fused_calls = false;
  /// Whether its backend runs the `ImageFamilies`, for floats.
  static constexpr bool has_image_calls = false;
  /// Whether its backend runs the `DecoderFamilies`, even without the other fused calls.
  static constexpr bool has_decoder_calls = false;
  /// Whether its backend runs `Draw` and `DrawMask`, even without the other fused calls.
  static constexpr bool has_random_calls = false;

  /// The space in whose memory its elements are, if that is another.
  using Inner = void;
  /// Checks that a user's code may have the elements by their address, and that they may be moved to the space `To`.
  using Exposes = Ok;
  template <class To>
  using MovesTo = Ok;

  /// Its `DLDeviceType`, and the number of the device that holds `data`.
  static constexpr int dlpack_device = 1;
  static int device_of(const char* /*operation*/, const void* /*data*/) { return 0; }

  /// The error of an operation in a file that does not see the backend.
  template <class Space>
  using WithoutBackend = errors::UnknownSpace<Space>;
};

/// What any compiler may know of a space. It is specialised where the space is declared.
template <class Space>
struct SpaceTraits : PlainSpace {
  static constexpr bool is_space = false;
};

/// Whether `X` is a space without elements, or an operand in one.
template <class X>
inline constexpr bool is_traced_v = !SpaceTraits<X>::has_elements;

template <class Space>
inline constexpr bool has_fused_calls_v = SpaceTraits<Space>::has_fused_calls;

template <class Space>
inline constexpr bool has_image_calls_v = SpaceTraits<Space>::has_image_calls;

template <class Space>
inline constexpr bool has_decoder_calls_v = SpaceTraits<Space>::has_decoder_calls || has_fused_calls_v<Space>;

/// Runs the calls of a space. docs/extending.md gives the contract.
template <class Space>
struct Backend {
  static constexpr bool exists = false;
};

/// The size of `count` elements. Throws `ShapeError` if it overflows.
std::size_t checked_bytes(const char* operation, std::int64_t count, std::size_t element_size);

}  // namespace axial::detail
