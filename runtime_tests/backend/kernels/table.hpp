// The table of cases. Each file of cases/ adds those of a few families, and has their references.
#pragma once

#include <functional>

#include "trial.hpp"

namespace suite {

using HasCalls = bool (Driver::*)() const;

struct Case {
  const char* family;
  const Element* element;
  std::string variant;
  std::string geometry;
  /// Null if every driver runs it.
  HasCalls needs;
  std::function<void(Trial&)> run;

  /// Such as "Reduce float argmax 3x5~x7 ab abc".
  std::string name() const { return family + (' ' + (name_of(element->type) + (' ' + variant + ' ' + geometry))); }
};

/// A grid, and the storages of the result and the inputs.
struct Geometry {
  Grid grid;
  const char* out;
  const char* in = "";
  const char* other = "";

  std::string name() const;
};

class Table {
 public:
  void add(const char* family, const Element& element, std::string variant, const Geometry& geometry,
           std::function<void(Trial&)> run);

  /// Adds `text` to the name of the last case, for what its geometry does not tell.
  void note(const std::string& text) { cases_.back().geometry += ", " + text; }

  /// The cases that are added from now on are only for a driver that has the `calls`.
  void begin_optional(HasCalls calls) { needs_ = calls; }

  const std::vector<Case>& cases() const { return cases_; }

 private:
  std::vector<Case> cases_;
  HasCalls needs_ = nullptr;
};

Table all_cases();

/// For the cases that are too slow to run on every type.
inline bool is_single(const Element& element) { return element.type == type_of<float>; }
/// For those whose kernels see only the size of an element.
bool is_first_of_its_size(const Element& element);

/// Geometries for a call whose result has the positions of its input, which is stored in every way.
std::vector<Geometry> elementwise_geometries();
/// Those in which the host computes the padding of a new result too.
std::vector<Geometry> geometries_with_cheap_padding();

void add_copies(Table& table);
void add_maps(Table& table);
void add_functions(Table& table);
void add_reductions(Table& table);
void add_normalizations(Table& table);
void add_products(Table& table);
void add_layers(Table& table);
void add_attention(Table& table);
void add_lookups(Table& table);
void add_scans(Table& table);
void add_rankings(Table& table);
void add_draws(Table& table);
void add_grouped_products(Table& table);
void add_token_draws(Table& table);

void add_appends(Table& table);
void add_rotations(Table& table);
void add_cells(Table& table);
void add_packings(Table& table);
void add_windows(Table& table);
void add_image_windows(Table& table);
void add_filters(Table& table);
void add_attention_adjoints(Table& table);
void add_normalization_adjoints(Table& table);

}  // namespace suite
