#include <axial/backend/replay.hpp>
#include <axial/shape/error.hpp>

namespace axial::detail {

Replays*& captured_replays() {
  thread_local Replays* replays = nullptr;
  return replays;
}

void refuse_in_capture(const char* operation, const char* advice) {
  if (captured_replays())
    fail<CudaError>(operation, {"this happens on the host, so no replay would repeat it. ", advice});
}

}  // namespace axial::detail
