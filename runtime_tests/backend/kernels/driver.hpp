// What the suite needs of a backend. Each program links one driver.
#pragma once

#include <axial/backend/adjoint_calls.hpp>
#include <exception>
#include <memory>
#include <string>

#include "element.hpp"

namespace suite {

/// What a `Map` computes. formulas.hpp has the types that it stands for.
struct Formula {
  enum Kind : std::uint8_t { function, conversion, chain };

  Kind kind;
  /// For a `function`, its place in `fn::All`.
  int number;
  Type in;
  Type out;
};

/// A driver throws this for a call that it has no kernel for. The case then counts as left out.
struct LeftOut {};

/// Operands are in the backend's memory, and lengths in the host's.
class Driver {
 public:
  virtual ~Driver() = default;

  /// Exactly so many bytes, so that a sanitizer sees an access past them.
  virtual std::shared_ptr<void> upload(const void* from, std::size_t bytes) = 0;
  virtual void download(void* to, const void* from, std::size_t bytes) = 0;

  /// The message of the exception that is being handled.
  virtual std::string describe_exception() const {
    try {
      throw;
    } catch (const std::exception& error) {
      return error.what();
    }
  }

  /// Whether the kernels are templates, of which the driver has only some. Otherwise it may leave out no case.
  virtual bool picks_kernels() const { return false; }
  /// Whether it runs the calls below that have a default.
  virtual bool has_fused_calls() const { return false; }
  /// Whether it runs those of the `ImageFamilies`, for floats and any windows.
  virtual bool has_image_calls() const { return false; }
  /// Whether it runs these two calls of a backward pass, for `float` and `double`.
  virtual bool has_attention_adjoint() const { return false; }
  virtual bool has_normalize_adjoint() const { return false; }
  /// Whether `Convolve` must take dense images.
  virtual bool has_convolutions() const { return false; }
  /// Whether the weights of attention, and a product before its activation, may be rounded to 16 bits.
  virtual bool rounds_between_steps() const { return false; }
  /// The cases with more positions than this would take too long.
  virtual std::int64_t most_positions() const { return INT64_MAX; }

  virtual void run(const Copy& call) = 0;
  virtual bool run(const Map& call, const Formula& formula) = 0;
  virtual bool run(const Reduce& call) = 0;
  virtual void run(const Normalize& call) = 0;
  virtual void run(const Product& call) = 0;
  virtual Weight run(const PackWeight& call) = 0;
  virtual void run(const UnpackWeight& call) = 0;
  virtual void run(const Linear& call) = 0;
  virtual void run(const Attention& call) = 0;
  virtual BadId run(const Gather& call) = 0;
  virtual BadId run(const Scatter& call) = 0;
  virtual void run(const Scan& call) = 0;
  virtual void run(const TopK& call) = 0;
  virtual BadId run(const GroupedProduct& call) = 0;
  virtual BadRow run(const DrawTokens& call) = 0;
  virtual void run(const Draw& call) = 0;
  virtual void run(const DrawMask& call) = 0;
  virtual void run(const Append& call) = 0;
  virtual void run(const Rotate& call) = 0;

  virtual void run(const CellStep& /*call*/) { throw LeftOut{}; }
  virtual void run(const ListPacked& /*call*/, const std::int64_t* /*lengths*/) { throw LeftOut{}; }
  virtual void run(const SlideWindows& /*call*/, Windowing /*kind*/) { throw LeftOut{}; }
  virtual bool run(const Convolve& /*call*/) { throw LeftOut{}; }
  virtual Weight run(const PackFilter& /*call*/) { throw LeftOut{}; }
  virtual void run(const ApplyFilter& /*call*/) { throw LeftOut{}; }
  virtual void run(const AttentionAdjoint& /*call*/) { throw LeftOut{}; }
  virtual bool run(const NormalizeAdjoint& /*call*/) { throw LeftOut{}; }
};

/// Null, after saying why, if this machine cannot run the backend.
std::unique_ptr<Driver> make_driver();

/// The windows of the fused `SlideWindows` cases, which a driver needs as types: along b, which is ragged, and along c.
struct Slide {
  int taps;
  int stride;
  int dilation;
  int before;
};
inline constexpr Slide slide_down{3, 2, 1, 1};
inline constexpr Slide slide_across{2, 1, 2, 1};

}  // namespace suite
