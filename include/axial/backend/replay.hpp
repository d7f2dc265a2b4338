// State on the host that follows the replays of a captured function, as the lengths of a cache do.
#pragma once

#include <memory>
#include <vector>

namespace axial::detail {

/// What a captured function does to one object.
class Replayed {
 public:
  explicit Replayed(const void* object) : object_(object) {}
  Replayed(const Replayed&) = delete;
  Replayed& operator=(const Replayed&) = delete;
  virtual ~Replayed() = default;

  const void* object() const { return object_; }

  /// At the end of the capture, in which nothing has run: notes what the function did, and undoes it.
  virtual void rewind() = 0;
  /// Before a replay: throws unless the object can take it, and brings the device up to date.
  virtual void prepare() const = 0;
  /// After a replay.
  virtual void advance() const = 0;

 private:
  const void* object_;
};

using Replays = std::vector<std::unique_ptr<Replayed>>;

/// Those of the capture that this thread is making; null if it is making none.
Replays*& captured_replays();

/// Throws during a capture, for an `operation` whose effect or result on the host no replay would repeat.
void refuse_in_capture(const char* operation, const char* advice);

}  // namespace axial::detail
