#include <algorithm>
#include <axial/backend/trace/traffic.hpp>

#include "backend/recording.hpp"

namespace axial::detail::trace {
namespace {

/// How often a rank sends the whole tensor, if the ranks stand in a ring.
double laps_of(Collective collective, int ranks) {
  const double others = (ranks - 1.0) / ranks;
  switch (collective) {
    case Collective::all_reduce: return 2 * others;
    case Collective::all_gather:
    case Collective::reduce_scatter: return others;
    case Collective::broadcast: break;
  }
  return ranks > 1 ? 1 : 0;
}

}  // namespace

void note_ranks(Signature axis, int ranks) {
  const auto graph = current();
  if (!graph || graph->depth == 0) return;
  std::string& over = graph->open.over;
  const std::string line = type_in(axis()) + '=' + std::to_string(ranks);
  if ((", " + over + ',').find(", " + line + ',') == std::string::npos) over += (over.empty() ? "" : ", ") + line;
}

void record_collective(const char* operation, Collective collective, int ranks, bool has_adjoint,
                       const Arguments& arguments) {
  const Form& out = *arguments[0].form;
  const Form& in = *arguments[1].form;
  const auto graph = current();
  const OneOperation one(operation);
  Work work;
  work.positions = ranks > 1 ? std::max(out.valid, in.valid) : 0;
  if (graph) work.detail = graph->open.detail;
  record(operation, work, arguments);
  if (!graph) return;
  --graph->calls;

  // Padding travels too. 16-bit floats are added as floats, and so are their adjoints.
  const double elements = laps_of(collective, ranks) * static_cast<double>(std::max(out.padded, in.padded));
  const auto size = static_cast<double>(in.element_size);
  const double wide = in.element_size == 2 ? 4 : size;
  const bool adds = collective == Collective::all_reduce || collective == Collective::reduce_scatter;
  graph->open.cost.sent += elements * (adds ? wide : size);
  if (has_adjoint) graph->open.sent_back += elements * wide;
}

}  // namespace axial::detail::trace
