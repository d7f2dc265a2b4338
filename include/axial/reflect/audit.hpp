// Matching the paths of a model with the names in a file.
#pragma once

#include <axial/io/tensor_file.hpp>
#include <axial/reflect/other_fields.hpp>
#include <functional>
#include <map>
#include <set>

namespace axial {

/// How a model's parameters are named in a file. By default, by their paths, as in `layers.0.query.weight`.
struct Naming {
  /// The name for a path.
  std::function<std::string(const std::string&)> name_of = nullptr;
  /// How the names of the file's tensors start that the model need not take. The empty one allows any.
  std::vector<std::string> ignored = {};
  /// Whether a layer may lack its bias in the file, and then has none.
  bool optional_biases = false;
};

/// A `name_of` that replaces each first text by the second, wherever it is whole parts of the path, one pair after
/// another.
std::function<std::string(const std::string&)> replacing(std::vector<std::pair<std::string, std::string>> pairs);

namespace detail {

/// Collects what is wrong with a file's tensors.
class Audit {
 public:
  /// Takes a name in the file, or a path in the model.
  using Action = std::function<void(const std::string&)>;

  Audit(const TensorFile& file, const Naming& naming);

  /// The name of the parameter at `path`, if the file has it and `check(name)` does not throw.
  std::optional<std::string> find(const std::string& path, const Action& check);

  /// The same for the bias that goes with the `weight` of that name.
  std::optional<std::string> find_bias(const std::string& path, const std::optional<std::string>& weight,
                                       const Action& check);

  /// Notes that the field at `path` is not loaded, in case the file has tensors for it.
  void skip(const std::string& path, OtherField kind);

  /// The biases that `visit()` asks for may be missing, if all are.
  void allow_no_biases(const std::function<void()>& visit);

  /// The number of items that the file has for the empty list at `path`, or 0 within a trial. A trial is a call of
  /// `try_item(path)`, which asks for the parameters of one `item`, and leaves no complaint.
  std::size_t count_items(const std::string& path, Signature item, const Action& try_item);

  /// Whether the file has tensors that nothing took or ignored by name. If so, it forgets its findings, and from now on
  /// lists look for those tensors beyond a gap in their numbers.
  bool start_over();

  /// Throws if anything is missing, unexpected or misshapen.
  void finish() const;

  const TensorFile& file() const { return file_; }

 private:
  struct Trial {
    Signature item;
    /// It looks past the first place where the list may end, so the naming need not know its paths.
    bool is_guess;
    std::vector<std::string> found;
    /// The names that it or any trial within it looked for in vain.
    std::vector<std::string> absent;
    bool misses_any;
  };

  struct OptionalBiases {
    bool has_any;
    std::vector<std::string> missing;
  };

  std::string name_of(const std::string& path) const;
  std::optional<std::string> try_name_of(const std::string& path) const;
  /// Notes in the current trial whether the file has the parameter at `path`.
  void try_path(const std::string& path, bool is_required);
  bool is_ignored_by_name(const std::string& name) const;
  std::vector<std::string> untaken() const;
  std::vector<std::string> unexpected_lines() const;
  Trial run_trial(const std::string& path, Signature item, bool is_guess, const Action& try_item);

  const TensorFile& file_;
  const Naming& naming_;
  std::vector<std::string> names_;
  std::set<std::string_view> ignored_;
  std::set<std::string> taken_;
  /// What the first walk left.
  std::set<std::string> strays_;
  std::vector<Trial> trials_;
  std::optional<OptionalBiases> biases_;
  std::map<std::string, OtherField> skipped_;
  std::vector<std::string> missing_;
  std::vector<std::string> misshapen_;
  std::vector<std::string> mistyped_;
};

/// Throws `ShapeError` unless the bias `name` has the size of its layer's outputs.
void check_bias(const TensorFile& file, const std::string& name, std::int64_t size, std::int64_t outputs);

}  // namespace detail
}  // namespace axial
