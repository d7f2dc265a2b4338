#include <axial/ops/cuda_capture.hpp>
#include <axial/ops/layout/reshape_dims.hpp>
#include <axial/shape/print.hpp>

namespace axial::detail {

CapturedWork::CapturedWork()
    : graph_(on_cuda("cuda_capture", [] { return std::make_unique<kernels::cuda::Graph>(); })) {
  captured_replays() = &replays_;
}

CapturedWork::~CapturedWork() { rewind(); }

void CapturedWork::rewind() {
  if (captured_replays() != &replays_) return;
  captured_replays() = nullptr;
  for (const auto& replayed : replays_) replayed->rewind();
}

void CapturedWork::finish() {
  rewind();
  on_cuda("cuda_capture", [&] { graph_->finish(); });
}

void CapturedWork::fail_on_layer() {
  fail<CudaError>("cuda_capture", {"the function returns a layer that it has made, such as a gradient, and each replay "
                                   "would change the earlier results. Return the layer's weight() and bias()"});
}

void CapturedWork::prepare() const {
  on_cuda("CudaGraph", [&] { graph_->check_launchable(); });
  for (const auto& replayed : replays_) replayed->prepare();
}

void CapturedWork::launch() const {
  on_cuda("CudaGraph", [&] { graph_->launch(); });
  for (const auto& replayed : replays_) replayed->advance();
}

void check_captured_shape(int place, const Dims& captured, const Dims& given) {
  if (same_dims(captured, given)) return;
  fail<ShapeError>("CudaGraph", {"input ", std::int64_t{place}, " has the shape ", describe(given).c_str(),
                                 ", but was captured with ", describe(captured).c_str()});
}

void check_captured_steps(const std::vector<BeamMark>& captured, const std::vector<BeamMark>& given) {
  for (std::size_t a = 0; a < captured.size(); ++a) {
    if (!captured[a].step.is_known()) continue;
    for (std::size_t b = 0; b < captured.size(); ++b) {
      if (captured[a].step.serial == captured[b].step.serial) common_step("CudaGraph", given[a].step, given[b].step);
      if (captured[a].step.serial == captured[b].source.serial) check_source("CudaGraph", given[a].step, 1, given[b]);
    }
  }
}

}  // namespace axial::detail
