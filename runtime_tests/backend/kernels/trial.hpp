// One run of a case: its arrays, the call, and the checks of what that wrote.
#pragma once

#include <boost/mp11/algorithm.hpp>
#include <list>

#include "driver.hpp"
#include "grid.hpp"

namespace suite {

/// What a failed check throws.
struct Mismatch {
  std::string what;
};

void require(bool holds, const char* what);

/// The bytes of one allocation, as the host knows them before and after the call.
struct Memory {
  std::size_t size;
  std::unique_ptr<unsigned char[]> before;
  std::unique_ptr<unsigned char[]> after;
  std::shared_ptr<void> in_backend;
};

/// Elements in a `Memory`. A *storage* spells their strides with the letters of the axes, outermost first:
///
/// | Storage | Meaning                                                                  |
/// | ------- | ------------------------------------------------------------------------ |
/// | "acb"   | dense, with b innermost                                                  |
/// | "ac"    | the same along all of b                                                  |
/// | "aBc"   | b runs backwards                                                         |
/// | "abc+"  | a slice: it starts 1 element in, and 3 more lie between rows and planes  |
/// | "abc*"  | every second element                                                     |
struct Array {
  const char* name;
  const Element& element;
  /// Its own positions.
  Grid grid;
  Point strides;
  /// The element of the memory that is at the first position.
  std::int64_t origin;
  Memory& memory;
  Driver& driver;

  std::int64_t byte_at(const Point& point) const;
  /// The value before the call.
  Number operator()(const Point& point) const { return element.load(memory.before.get() + byte_at(point)); }
  void set(const Point& point, Number value) const { element.store(memory.before.get() + byte_at(point), value); }

  /// These put the memory into the backend, after which `set` is too late.
  void* data() const;
  Operand operand() const;
  /// For what a call takes in host memory.
  Operand on_host() const;

  /// The result at `point` must be the rounding of a number within `error` of `value`. Each point is checked once.
  void expect(const Point& point, Number value, Number error = 0) const;
  /// It must have the bits that `source` had at `from`.
  void expect_copy(const Point& point, const Array& source, const Point& from) const;
  /// The points that have not been checked may hold anything, padding included.
  void allow_rest() const;
};

class Trial {
 public:
  explicit Trial(Driver& driver) : driver_(driver) {}

  const Driver& driver() const { return driver_; }

  /// Random `values` at the valid points. All other bytes are 0xFF: NaN, an id of -1, and no `bool`.
  Array input(const char* name, const Element& element, const Grid& grid, const char* storage,
              Values values = any_value);
  /// All bytes are 0x5A, which tells an element that was not written from one that was copied out of padding.
  Array output(const char* name, const Element& element, const Grid& grid, const char* storage);
  /// A list of `values`, along a.
  Array list(const char* name, const std::vector<std::int64_t>& values);
  /// Another view of the memory of `array`, `shift` elements further.
  static Array alias(const char* name, const Array& array, const Grid& grid, const char* storage, std::int64_t shift);

  /// Runs the call, and fetches what it wrote.
  template <class Call, class... More>
  auto run(const Call& call, const More&... more) {
    using Calls = boost::mp11::mp_push_back<Families, AttentionAdjoint, NormalizeAdjoint>;
    constexpr std::size_t family = boost::mp11::mp_find<Calls, Call>::value;
    static_assert(family < boost::mp11::mp_size<Calls>::value, "add the call to kernels::Families");
    if constexpr (std::is_void_v<decltype(driver_.run(call, more...))>) {
      driver_.run(call, more...);
      fetch(family);
    } else {
      auto result = driver_.run(call, more...);
      fetch(family);
      return result;
    }
  }

  /// Throws unless every byte that no check has accounted for is as it was.
  void finish() const;

  /// A bit for each of `Families` that ran.
  std::uint64_t families() const { return families_; }

 private:
  Array allocate(const char* name, const Element& element, const Grid& grid, const char* storage, int fill);
  void fetch(std::size_t family);

  struct Named {
    const char* name;
    Memory memory;
  };

  Driver& driver_;
  std::list<Named> memories_;
  std::uint64_t random_ = 1;
  std::uint64_t families_ = 0;
};

}  // namespace suite
