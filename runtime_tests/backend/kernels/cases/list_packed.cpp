// The axes are a for the sequences and b for their positions.
#include "../table.hpp"

namespace suite {
namespace {

void check_packing(Trial& trial, const Element& whole, const Grid& grid, bool packs) {
  ListPacked call{};
  call.packs = packs;
  call.sequences = grid.size(0);
  call.padded_size = grid.size(1);
  call.origin = 11;
  call.outer_stride = 1000;
  call.inner_stride = -3;
  std::vector<std::int64_t> lengths;
  for (const Point& point : grid.only(axes_of("a"))) {
    lengths.push_back(grid.length(1, point));
    call.count += packs ? lengths.back() : grid.size(1);
  }
  const Array out = packs ? trial.output("out", whole, {call.count}, "a") : trial.output("out", whole, grid, "ab");
  call.out = static_cast<std::int64_t*>(out.data());
  trial.run(call, lengths.data());

  std::int64_t packed = 0;
  for (const Point& point : grid) {
    const std::int64_t offset = call.origin + point.at[0] * call.outer_stride + point.at[1] * call.inner_stride;
    out.expect(packs ? Point{{packed}} : point, static_cast<Number>(packs ? offset : packed));
    ++packed;
  }
  out.allow_rest();
}

}  // namespace

void add_packings(Table& table) {
  const Element& whole = element_of(type_of<std::int64_t>);
  for (const Grid& grid :
       {Grid{1, 1}, Grid{6, 5}.ragged('b', {0, 5, 0, 0, 2, 0}), Grid{3, 300}.ragged('b', {300, 1, 256})}) {
    for (const bool packs : {true, false}) {
      table.add("ListPacked", whole, packs ? "to pack" : "to unpack", {grid, ""},
                [&whole, grid, packs](Trial& trial) { check_packing(trial, whole, grid, packs); });
    }
  }
}

}  // namespace suite
