#include <algorithm>
#include <axial/reflect/audit.hpp>
#include <unordered_map>

namespace axial {
namespace {

/// Pairs that replace whole parts of a path, one after another. Only those that apply cost time.
class Replacements {
 public:
  explicit Replacements(std::vector<std::pair<std::string, std::string>> pairs) : pairs_(std::move(pairs)) {
    for (std::size_t i = 0; i < pairs_.size(); ++i) {
      places_[pairs_[i].first].push_back(i);
      longest_ = std::max(longest_, pairs_[i].first.size());
    }
  }

  std::string operator()(const std::string& path) const {
    std::string name = '.' + path + '.';
    for (std::size_t i = next_pair(name, 0); i < pairs_.size(); i = next_pair(name, i + 1)) {
      const auto& [from, to] = pairs_[i];
      const std::string old_parts = '.' + from + '.';
      const std::string new_parts = to.empty() ? "." : '.' + to + '.';
      for (std::size_t at = name.find(old_parts); at != std::string::npos;
           at = name.find(old_parts, at + new_parts.size() - 1))
        name.replace(at, old_parts.size(), new_parts);
    }
    return name.substr(1, name.size() - 2);
  }

 private:
  /// The first pair from `start` on whose text lies between two dots of `name`.
  std::size_t next_pair(const std::string& name, std::size_t start) const {
    std::size_t next = pairs_.size();
    for (std::size_t first = 1; first < name.size(); first = name.find('.', first) + 1) {
      for (std::size_t end = name.find('.', first); end <= first + longest_; end = name.find('.', end + 1)) {
        const auto found = places_.find(name.substr(first, end - first));
        if (found == places_.end() || found->second.back() < start) continue;
        next = std::min(next, *std::lower_bound(found->second.begin(), found->second.end(), start));
      }
    }
    return next;
  }

  std::vector<std::pair<std::string, std::string>> pairs_;
  std::unordered_map<std::string, std::vector<std::size_t>> places_;
  std::size_t longest_ = 0;
};

}  // namespace

std::function<std::string(const std::string&)> replacing(std::vector<std::pair<std::string, std::string>> pairs) {
  return Replacements(std::move(pairs));
}

namespace detail {
namespace {

/// How many numbers in a row a list may lack, and still be seen to go on.
constexpr std::size_t longest_gap = 16;
/// An item this far ahead is taken to show what a naming does by default.
constexpr std::size_t far_ahead = 1000;

std::string missing_line(const std::string& name, const std::string& path) {
  return '"' + name + '"' + (name == path ? "" : ", for " + path);
}

/// Whether one of `others`, with the number `to` in the place of `from`, is among `names`.
bool has_renumbered(const std::vector<std::string>& names, const std::vector<std::string>& others,
                    const std::string& from, const std::string& to) {
  return std::any_of(others.begin(), others.end(), [&](std::string other) {
    const std::size_t at = other.rfind(from);
    return at != std::string::npos &&
           std::find(names.begin(), names.end(), other.replace(at, from.size(), to)) != names.end();
  });
}

/// Goes after "the field x".
const char* cause_and_advice(OtherField kind) {
  switch (kind) {
    case OtherField::constant: return "is const, so loading cannot change it. Remove the const";
    case OtherField::optional:
      return "is no parameter, as Axial does not look into a std::optional. Hold its value directly";
    case OtherField::pointer: return "is no parameter, as Axial does not follow pointers. Hold its value directly";
    case OtherField::map:
      return "is no parameter, as Axial does not look into maps. Use a Hana struct or a std::vector";
    case OtherField::tuple:
      return "is no parameter, as Axial does not look into pairs and tuples. Use a Hana struct or an array";
    case OtherField::list:
      return "is no parameter, as Axial does not look into this container. Use a std::vector or an array";
    case OtherField::view:
      return "is no parameter, as a view or an expression has no elements of its own. Use a Tensor";
    case OtherField::derived:
      return "is no parameter, as its class only derives from a tensor or a layer. Use the base class itself";
    case OtherField::undeclared:
      return "is no parameter, as the fields of its type are not known. Declare them with BOOST_HANA_DEFINE_STRUCT if "
             "the type is yours";
    case OtherField::plain: break;
  }
  return "is no parameter, as it holds no tensor. Use a Tensor";
}

}  // namespace

Audit::Audit(const TensorFile& file, const Naming& naming)
    : file_(file), naming_(naming), names_(file.names()), ignored_(naming.ignored.begin(), naming.ignored.end()) {}

std::string Audit::name_of(const std::string& path) const { return naming_.name_of ? naming_.name_of(path) : path; }

std::optional<std::string> Audit::try_name_of(const std::string& path) const {
  try {
    return name_of(path);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

void Audit::try_path(const std::string& path, bool is_required) {
  Trial& trial = trials_.back();
  const std::optional<std::string> name = trial.is_guess ? try_name_of(path) : name_of(path);
  const bool is_there = name && file_.contains(*name);
  if (name) (is_there ? trial.found : trial.absent).push_back(*name);
  trial.misses_any = trial.misses_any || (is_required && !is_there);
}

bool Audit::is_ignored_by_name(const std::string& name) const {
  for (std::size_t size = 1; size <= name.size(); ++size) {
    if (ignored_.count(std::string_view(name).substr(0, size)) > 0) return true;
  }
  return false;
}

std::vector<std::string> Audit::untaken() const {
  std::vector<std::string> left;
  for (const std::string& name : names_) {
    if (taken_.count(name) == 0 && !is_ignored_by_name(name)) left.push_back(name);
  }
  return left;
}

std::optional<std::string> Audit::find(const std::string& path, const Action& check) {
  if (!trials_.empty()) {
    try_path(path, true);
    return std::nullopt;
  }
  const std::string name = name_of(path);
  if (!file_.contains(name)) {
    missing_.push_back(missing_line(name, path));
    return std::nullopt;
  }
  taken_.insert(name);
  const auto without_path = [&](const Error& error) {
    return std::string(error.what()).substr(file_.path().size() + 2);
  };
  try {
    check(name);
    return name;
  } catch (const ShapeError& error) {
    misshapen_.push_back(without_path(error));
  } catch (const FormatError& error) {
    mistyped_.push_back(without_path(error));
  }
  return std::nullopt;
}

std::optional<std::string> Audit::find_bias(const std::string& path, const std::optional<std::string>& weight,
                                            const Action& check) {
  if (!biases_ && !naming_.optional_biases) return find(path, check);
  if (!biases_) {
    std::optional<std::string> name;
    allow_no_biases([&] { name = find_bias(path, weight, check); });
    return name;
  }
  if (!trials_.empty()) {
    try_path(path, false);
    return std::nullopt;
  }
  const std::string name = name_of(path);
  if (file_.contains(name)) {
    biases_->has_any = true;
    return find(path, check);
  }
  biases_->missing.push_back(missing_line(name, path));
  // A naming that misspells all biases and allows any other tensor must not drop them.
  if (const std::size_t at = weight ? weight->rfind("weight") : std::string::npos; at != std::string::npos) {
    const std::string usual = std::string(*weight).replace(at, std::string_view("weight").size(), "bias");
    biases_->has_any = biases_->has_any || (file_.contains(usual) && !is_ignored_by_name(usual));
  }
  return std::nullopt;
}

// Only a second walk has tensors to explain. Trials count too, as an item may have nothing but such fields.
void Audit::skip(const std::string& path, OtherField kind) {
  if (!strays_.empty()) skipped_.emplace(path, kind);
}

void Audit::allow_no_biases(const std::function<void()>& visit) {
  if (biases_) return visit();
  biases_ = OptionalBiases{false, {}};
  visit();
  if (biases_->has_any) missing_.insert(missing_.end(), biases_->missing.begin(), biases_->missing.end());
  biases_.reset();
}

Audit::Trial Audit::run_trial(const std::string& path, Signature item, bool is_guess, const Action& try_item) {
  trials_.push_back({item, is_guess || (!trials_.empty() && trials_.back().is_guess), {}, {}, false});
  try_item(path);
  Trial trial = std::move(trials_.back());
  trials_.pop_back();
  if (!trials_.empty())
    trials_.back().absent.insert(trials_.back().absent.end(), trial.absent.begin(), trial.absent.end());
  return trial;
}

// An item is there if it has a tensor that no earlier one of this list has, or if the naming ties it to an earlier one.
std::size_t Audit::count_items(const std::string& path, Signature item, const Action& try_item) {
  // A type that holds items of its own type is tried without those, or the trials would never end.
  if (std::any_of(trials_.begin(), trials_.end(), [&](const Trial& trial) { return trial.item == item; })) return 0;
  const std::string start = path.empty() ? "" : path + '.';
  std::set<std::string> seen;
  std::set<std::vector<std::string>> items;
  Trial all{item, false, {}, {}, false};
  std::size_t count = 0;
  bool is_guess = false;
  for (std::size_t i = 0; i <= count + (strays_.empty() ? 0 : longest_gap); ++i) {
    const std::string number = std::to_string(i);
    const Trial trial = run_trial(start + number, item, is_guess, try_item);
    const bool is_new = std::any_of(trial.found.begin(), trial.found.end(), [&](const std::string& name) {
      return seen.count(name) == 0 && (i == count || strays_.count(name) > 0);
    });
    if (!is_new) {
      is_guess = true;
      if (i > count || items.count(trial.found) == 0) continue;
      // The first item too had only what all would share.
      if (trial.misses_any && i == 1) return 0;
      if (trial.misses_any) continue;
      // It is no tie if the naming treats an item far ahead alike: that one repeats too, or both keep their numbers,
      // and an earlier item was renumbered to this one's, as for PyTorch's Sequential.
      const std::string far_number = std::to_string(i + far_ahead);
      const Trial ahead = run_trial(start + far_number, item, true, try_item);
      if (items.count(ahead.found) > 0 || has_renumbered(trial.found, ahead.absent, far_number, number)) continue;
    }
    count = i + 1;
    seen.insert(trial.found.begin(), trial.found.end());
    items.insert(trial.found);
    all.found.insert(all.found.end(), trial.found.begin(), trial.found.end());
    all.misses_any = all.misses_any || trial.misses_any;
  }
  if (trials_.empty()) return count;
  Trial& outer = trials_.back();
  outer.found.insert(outer.found.end(), all.found.begin(), all.found.end());
  outer.misses_any = outer.misses_any || all.misses_any;
  return 0;
}

bool Audit::start_over() {
  const std::vector<std::string> left = untaken();
  if (left.empty()) return false;
  strays_.insert(left.begin(), left.end());
  taken_.clear();
  missing_.clear();
  misshapen_.clear();
  mistyped_.clear();
  return true;
}

std::vector<std::string> Audit::unexpected_lines() const {
  const std::vector<std::string> names = ignored_.count("") > 0 ? std::vector<std::string>() : untaken();
  if (names.empty()) return {};
  std::map<std::string, std::string> fields;
  // A naming need only know the paths of parameters.
  for (const auto& [path, kind] : skipped_) fields.emplace(try_name_of(path).value_or(path), path);
  std::vector<std::string> lines;
  for (const std::string& name : names) {
    // The outermost field is the cause: the parts of a const struct are const too.
    auto field = fields.end();
    for (std::size_t end = 0; field == fields.end() && end != std::string::npos;) {
      end = name.find('.', end + 1);
      field = fields.find(name.substr(0, end));
    }
    std::string& line = lines.emplace_back('"' + name + '"');
    if (field == fields.end()) continue;
    line.append(": the field ").append(field->second).append(" ").append(cause_and_advice(skipped_.at(field->second)));
    line.append(", or list \"").append(field->first).append("\" in Naming::ignored");
  }
  return lines;
}

void Audit::finish() const {
  const std::vector<std::string> unexpected = unexpected_lines();
  std::string lines;
  const auto list = [&](const char* kind, const std::vector<std::string>& faults) {
    for (const std::string& fault : faults) lines += std::string("\n  ") + kind + ' ' + fault;
  };
  list("missing", missing_);
  list("unexpected", unexpected);
  list("misshapen", misshapen_);
  list("mistyped", mistyped_);
  if (lines.empty()) return;
  const std::string message = file_.path() + ": the file does not fit the model:" + lines;
  if (missing_.empty() && unexpected.empty() && mistyped_.empty()) throw ShapeError(message);
  throw FormatError(message);
}

void check_bias(const TensorFile& file, const std::string& name, std::int64_t size, std::int64_t outputs) {
  if (size == outputs) return;
  throw ShapeError(file.path() + ": tensor \"" + name + "\": its size is " + std::to_string(size) +
                   ", but its weight has " + std::to_string(outputs) + " outputs");
}

}  // namespace detail
}  // namespace axial
