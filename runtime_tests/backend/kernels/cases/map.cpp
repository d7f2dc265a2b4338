// How a map finds its operands, whatever it computes.
#include "../table.hpp"

namespace suite {
namespace {

/// What a kernel may do with the padding.
enum class PaddingUse : std::uint8_t { unseen, read, written };
constexpr const char* chain_names[] = {"chain", "harmless chain", "new chain"};

/// Runs `where(a < b, c, constant)`. `a` and `c` are given.
void check_chain(Trial& trial, const Grid& grid, const Array& out, const Array& a, const Array& c,
                 PaddingUse padding = PaddingUse::unseen) {
  const Element& element = out.element;
  const Array b = trial.input("b", element, grid, grid.rank() == 3 ? "abc" : "abcd");
  const Array constant = trial.input("constant", element, grid, "");
  const Operand inputs[] = {a.operand(), b.operand(), c.operand(), constant.on_host()};
  const Formula chain{Formula::chain, 0, element.type, element.type};
  require(trial.run(Map{grid.domain(), out.operand(), inputs, 4, padding != PaddingUse::unseen,
                        padding == PaddingUse::written},
                    chain),
          "every element is defined");
  for (const Point& point : grid) out.expect(point, a(point) < b(point) ? c(point) : constant(point));
  if (padding == PaddingUse::written) out.allow_rest();
}

void add_chain(Table& table, const Element& element, const Geometry& is, PaddingUse padding = PaddingUse::unseen) {
  table.add("Map", element, chain_names[static_cast<int>(padding)], is, [&element, is, padding](Trial& trial) {
    const Array a = trial.input("a", element, is.grid, is.in);
    const Array c = trial.input("c", element, is.grid, is.in);
    check_chain(trial, is.grid, trial.output("out", element, is.grid, is.out), a, c, padding);
  });
}

void add_overlapping_chain(Table& table, const Element& element, const Geometry& is, std::int64_t shift) {
  table.add("Map", element, "chain shifted by " + std::to_string(shift), is, [&element, is, shift](Trial& trial) {
    const Array all = trial.input("memory", element, {is.grid.count() + shift}, "a");
    const Array out = Trial::alias("out", all, is.grid, is.out, shift);
    check_chain(trial, is.grid, out, out, Trial::alias("c", all, is.grid, is.in, 0));
  });
}

}  // namespace

void add_maps(Table& table) {
  for (const Element& element : elements()) {
    for (const Geometry& is : elementwise_geometries()) add_chain(table, element, is);
    for (const Geometry& is : geometries_with_cheap_padding()) {
      for (const PaddingUse padding : {PaddingUse::read, PaddingUse::written}) add_chain(table, element, is, padding);
    }
    for (const std::int64_t shift : {0, 3}) {
      add_overlapping_chain(table, element, {{1, 2, 32}, "abc", "abc"}, shift);
      add_overlapping_chain(table, element, {{1, 3, 23}, "abc", "abc"}, shift);
      add_overlapping_chain(table, element, {{2, 6, 6}, "abc", "acb"}, shift);
    }
    if (!is_single(element)) continue;
    // Short rows take several stages, between which the host keeps a broadcast input.
    for (const char* in : {"c", "ab", "ac"}) add_chain(table, element, {{110, 7, 3}, "abc", in});
    // The host transposes such an input before it starts.
    add_chain(table, element, {{1, 65, 67}, "abc", "acb"});
    add_chain(table, element, {Grid{5, 100, 101}.ragged('b', {20, 0, 1, 9, 33}), "abc", "abc"});
  }
}

}  // namespace suite
