// The part of `ctc_loss` that needs no types: which sequences there are, and whether their labels are sound.
#include <axial/backend/reject.hpp>
#include <axial/grad/ctc_plan.hpp>

namespace axial::detail {
namespace {

void check_ctc_labels(const kernels::CtcSequence& sequence, const std::int64_t* labels, Signature classes,
                      std::int64_t class_count) {
  if (sequence.blank < 0 || sequence.blank >= class_count) {
    fail<IndexError>("ctc_loss", {"the blank ", sequence.blank, " is outside ", classes, " of length ", class_count});
  }
  for (std::int64_t i = 0; labels && i < sequence.label_count; ++i) {
    if (labels[i] < 0 || labels[i] >= class_count) fail_on_id("ctc_loss", classes, labels[i], class_count);
    if (labels[i] != sequence.blank) continue;
    fail<IndexError>("ctc_loss",
                     {"label ", i, " of sequence ", sequence.number, " is ", labels[i], ", which is the blank along ",
                      classes, ". The blank is the last class, unless another follows the labels in the call"});
  }
}

}  // namespace

CtcPlan::CtcPlan(const Dims& dims, kernels::Type type, const CtcSettings& settings, const Sequences& labels)
    : type_(type) {
  Point strides{};
  std::int64_t stride = 1;
  for (int axis = dims.rank() - 1; axis >= 0; stride *= dims.size(axis--)) strides.data()[axis] = stride;
  frame_stride_ = strides.data()[settings.frames];
  class_stride_ = strides.data()[settings.classes];
  const AxisBits over = (bit(dims.rank()) - 1) & ~bit(settings.frames) & ~bit(settings.classes);
  Point point{};
  std::int64_t number = -1;
  dims.for_each_point(over, point, [&] {
    kernels::CtcSequence sequence{};
    sequence.number = ++number;
    sequence.label_count = labels.lengths.data()[number];
    if (sequence.label_count < 0) return;
    for (int axis = 0; axis < dims.rank(); ++axis) sequence.first += point.data()[axis] * strides.data()[axis];
    const std::int64_t class_count = dims.length(settings.classes, point);
    sequence.frames = dims.length(settings.frames, point);
    sequence.blank = settings.blank.value_or(class_count - 1);
    sequence.first_label = static_cast<std::int64_t>(labels_.size());
    sequence.first_share = share_count_;
    const auto* const own = labels.data ? static_cast<const std::int64_t*>(labels.entry(number, 0)) : nullptr;
    check_ctc_labels(sequence, own, dims.name(settings.classes), class_count);
    if (own) labels_.insert(labels_.end(), own, own + sequence.label_count);
    share_count_ += sequence.share_count();
    sequences_.push_back(sequence);
  });
}

kernels::CtcLattices CtcPlan::lattices(void* shares) const {
  kernels::CtcLattices call{};
  call.type = type_;
  call.sequences = sequences_.data();
  call.sequence_count = static_cast<std::int64_t>(sequences_.size());
  call.labels = labels_.data();
  call.label_count = static_cast<std::int64_t>(labels_.size());
  call.frame_stride = frame_stride_;
  call.class_stride = class_stride_;
  call.shares = shares;
  call.share_count = share_count_;
  return call;
}

trace::Work CtcPlan::work(double flops_each) const {
  std::int64_t states = 0;
  for (const kernels::CtcSequence& sequence : sequences_)
    states += sequence.has_lattice() ? sequence.frames * (2 * sequence.label_count + 1) : 0;
  return {states, flops_each * static_cast<double>(states)};
}

}  // namespace axial::detail
