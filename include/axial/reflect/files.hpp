// Loading and saving all parameters of a model.
#pragma once

#include <axial/io/save.hpp>
#include <axial/reflect/members.hpp>
#include <optional>
#include <set>

namespace axial {

/// How a model's parameters are named in a file. By default, by their paths, as in `layers.0.query.weight`.
struct Naming {
  /// The name for a path.
  std::function<std::string(const std::string&)> name_of = nullptr;
  /// How the names of the file's tensors start that the model need not take. The empty one allows any.
  std::vector<std::string> ignored = {};
};

/// A `name_of` that replaces each first text by the second, wherever it is whole parts of the path, one pair after
/// another.
std::function<std::string(const std::string&)> replacing(std::vector<std::pair<std::string, std::string>> pairs);

namespace detail {

/// Collects what is wrong with a file's tensors.
class Audit {
 public:
  Audit(const TensorFile& file, const Naming& naming) : file_(file), naming_(naming) {}

  /// The name of the parameter at `path`, if the file has it and `check(name)` does not throw.
  std::optional<std::string> find(const std::string& path, const std::function<void(const std::string&)>& check);

  /// Whether `visit()` finds any tensor that nothing has before. If it does not, what it missed does not count.
  bool finds_any(const std::function<void()>& visit);

  /// Throws if anything is missing, unexpected or misshapen.
  void finish() const;

  const TensorFile& file() const { return file_; }

 private:
  const TensorFile& file_;
  const Naming& naming_;
  std::set<std::string> taken_;
  std::vector<std::string> missing_;
  std::vector<std::string> misshapen_;
  std::vector<std::string> mistyped_;
};

/// Throws `ShapeError` unless the bias `name` has the size of its layer's outputs.
void check_bias(const TensorFile& file, const std::string& name, std::int64_t size, std::int64_t outputs);

/// Walks over a model twice: to check all headers, and to read. It changes the model only by its list of `changes`.
class Loading {
 public:
  Loading(Audit& audit, bool reads) : audit_(audit), reads_(reads) {}

  /// An empty list takes as many items as the file has.
  template <class List>
  bool enter(const std::string& path, List& list) {
    if (!list.empty()) return true;
    const auto items = std::make_shared<List>();
    for (bool found = true; found;) {
      Loading inner(audit_, reads_);
      const std::string place = join_path(path, std::to_string(items->size()));
      found = audit_.finds_any([&] { detail::walk(inner, place, items->emplace_back()); });
      inner.commit();
    }
    items->pop_back();
    changes_.emplace_back([&list, items] { list.swap(*items); });
    return false;
  }

  template <class X>
  void operator()([[maybe_unused]] const std::string& path, [[maybe_unused]] X& x) {
    if constexpr (is_tensor_v<X>) {
      if (const auto name = find<X>(path); name && reads_)
        replace(x, detail::as_parameter(path, audit_.file().load<X>(*name)));
    } else if constexpr (LinearParts<X>::exist) {
      using Parts = LinearParts<X>;
      const auto weight = find<typename Parts::Weight>(join_path(path, "weight"));
      const auto bias = !Parts::has_bias ? weight : audit_.find(join_path(path, "bias"), [&](const std::string& name) {
        const auto shape = audit_.file().shape<typename Parts::Bias>(name);
        if (weight)
          detail::check_bias(audit_.file(), name, detail::element_count(shape), audit_.file().sizes(*weight)[0]);
      });
      if (!weight || !bias || !reads_) return;
      replace(x, detail::make_linear<X>([&](std::string_view part, auto type) {
                return detail::as_parameter(
                    join_path(path, std::string(part)),
                    audit_.file().load<typename decltype(type)::type>(part == "weight" ? *weight : *bias));
              }));
    }
  }

  void commit() const noexcept {
    for (const auto& change : changes_) change();
  }

 private:
  template <class X>
  std::optional<std::string> find(const std::string& path) {
    return audit_.find(path, [&](const std::string& name) { audit_.file().shape<X>(name); });
  }

  template <class X>
  void replace(X& x, X value) {
    changes_.emplace_back([&x, loaded = std::make_shared<X>(std::move(value))] { x = std::move(*loaded); });
  }

  Audit& audit_;
  bool reads_;
  std::vector<std::function<void()>> changes_;
};

}  // namespace detail

/// Replaces each parameter by the file's tensor of its name. An empty `std::vector` takes as many items as the file
/// has. One exception names all tensors that are missing, unexpected or misshapen: a `ShapeError` if all are only
/// misshapen, and else a `FormatError`. If anything throws, the model stays as it was.
template <class Model>
auto load_parameters([[maybe_unused]] Model& model, [[maybe_unused]] const TensorFile& file,
                     [[maybe_unused]] const Naming& naming = {}) {
  using Rule = detail::Reflects<Model>;
  if constexpr (is_error_v<Rule>) {
    (void)sizeof(Rule);
  } else {
    for (const bool reads : {false, true}) {
      detail::Audit audit(file, naming);
      detail::Loading loading(audit, reads);
      detail::walk(loading, "", model);
      audit.finish();
      if (reads) loading.commit();
    }
  }
}

/// The same for a new model.
template <class Model>
Model load_parameters([[maybe_unused]] const TensorFile& file, [[maybe_unused]] const Naming& naming = {}) {
  Model model{};
  using Rule = detail::Reflects<Model>;
  if constexpr (is_error_v<Rule>)
    (void)sizeof(Rule);
  else
    axial::load_parameters(model, file, naming);
  return model;
}

/// Saves all parameters as `save_safetensors` does.
template <class Model>
auto save_parameters([[maybe_unused]] const std::string& path, [[maybe_unused]] const Model& model,
                     [[maybe_unused]] const Naming& naming = {}, [[maybe_unused]] const Metadata& metadata = {}) {
  using Rule = detail::Reflects<Model>;
  if constexpr (is_error_v<Rule>) {
    (void)sizeof(Rule);
  } else {
    std::vector<NamedTensor> tensors;
    detail::read_parameters(model, [&](const std::string& own, const auto& shape, const auto& fetch) {
      tensors.emplace_back(
          detail::outgoing<element_t<decltype(fetch())>>(naming.name_of ? naming.name_of(own) : own, shape, fetch));
    });
    save_safetensors(path, tensors, metadata);
  }
}

}  // namespace axial
