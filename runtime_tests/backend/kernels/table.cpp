#include "table.hpp"

namespace suite {

std::string Geometry::name() const {
  std::string text = grid.name();
  for (const char* storage : {out, in, other}) {
    if (*storage != 0) text.append(" ").append(storage);
  }
  return text;
}

void Table::add(const char* family, const Element& element, std::string variant, const Geometry& geometry,
                std::function<void(Trial&)> run) {
  cases_.push_back({family, &element, std::move(variant), geometry.name(), needs_, std::move(run)});
}

Table all_cases() {
  Table table;
  for (const auto add :
       {add_copies, add_maps, add_functions, add_reductions, add_normalizations, add_products, add_layers,
        add_attention, add_lookups, add_scans, add_rankings, add_draws, add_grouped_products, add_token_draws})
    add(table);
  for (const auto add : {add_appends, add_rotations}) add(table);
  table.begin_optional(&Driver::has_fused_calls);
  for (const auto add : {add_cells, add_packings, add_windows}) add(table);
  table.begin_optional(&Driver::has_image_calls);
  for (const auto add : {add_image_windows, add_filters}) add(table);
  table.begin_optional(&Driver::has_attention_adjoint);
  add_attention_adjoints(table);
  table.begin_optional(&Driver::has_normalize_adjoint);
  add_normalization_adjoints(table);
  return table;
}

bool is_first_of_its_size(const Element& element) {
  const Element* first = elements().data();
  while (first->size != element.size) ++first;
  return first == &element;
}

std::vector<Geometry> geometries_with_cheap_padding() {
  return {{Grid{3, 5, 3}.ragged('b', {5, 0, 2}), "abc", "acb"},
          {Grid{2, 9, 33}.ragged('c', {30, 7}), "abc", "b"},
          {Grid{3, 1, 300}.ragged('c', {300, 0, 99}), "cab", "abc"}};
}

std::vector<Geometry> elementwise_geometries() {
  const Grid rows = Grid{3, 5, 9}.ragged('b', {5, 0, 2});
  const Grid columns = Grid{3, 2, 43}.ragged('c', {43, 0, 33});
  const Grid both = Grid{3, 25, 24}.ragged('b', {1, 25, 7}).ragged('c', {24, 5, 0});
  const Grid nested = Grid{2, 3, 4, 5}.ragged('b', {3, 2}).ragged('d', {5, 0, 1, 2, 4, 0}, "ab");
  const Grid side_by_side = Grid{5, 29, 2}.ragged('b', {29, 0, 8, 9, 17});
  return {
      {{2, 0, 5}, "abc", "abc"},    {{2, 3, 0}, "abc", "cba"},   {{1, 1, 1}, "abc", "abc"},
      {{1, 1, 7}, "abc", "abc"},    {{2, 3, 16}, "abc", "abc"},  {{1, 3, 35}, "abc", "abc"},
      {{2, 2, 33}, "abc+", "abc+"}, {{1, 2, 64}, "abc", "abc+"}, {{2, 3, 37}, "abc", "c"},
      {{2, 3, 37}, "abc", "ab"},    {{2, 3, 5}, "abc", ""},      {{2, 5, 7}, "abc", "cab"},
      {{2, 5, 7}, "bca+", "abc*"},  {{2, 5, 7}, "abc*", "aBC"},  {{2, 3, 40}, "aBc", "Abc"},
      {{1, 1, 600}, "abc", "abc*"}, {{1, 33, 17}, "abc", "acb"}, {rows, "abc", "abc"},
      {rows, "bac", "cba"},         {columns, "abc", "abc"},     {columns, "cba", "abc+"},
      {both, "abc", "acb"},         {both, "bca", "abc"},        {nested, "abcd", "dcba"},
      {side_by_side, "bac", "abc"}, {{9, 4, 3}, "abc", "ac"},    {{9, 4, 1}, "abc+", "acb"},
      {{3, 2, 4}, "abc", "ab"},
  };
}

}  // namespace suite
