// Loading and saving all parameters of a model.
#pragma once

#include <axial/io/save.hpp>
#include <axial/reflect/audit.hpp>
#include <axial/reflect/layer_files.hpp>
#include <axial/reflect/shards.hpp>

namespace axial {
namespace detail {

template <class Model>
using Loads = FirstError<ReflectsWritably<Model>, WholeModel<Model, errors::ShardedFile>>;

/// What all walks of one load share.
struct Load {
  Audit audit;
  std::optional<WeightFormat> format;
  Ties<std::optional<std::string>> ties;
};

/// Walks over a model to check all headers, or to read. It changes the model only by its list of `changes`.
class Loading : public Visitor {
 public:
  Loading(Load& load, bool reads) : load_(load), audit_(load.audit), reads_(reads) {}

  /// An empty list takes as many items as the file has.
  template <class List>
  bool enter([[maybe_unused]] const std::string& path, [[maybe_unused]] List& list) {
    using Item = typename List::value_type;
    if constexpr (std::is_const_v<List> || !std::is_default_constructible_v<Item>) {
      return true;
    } else {
      if (!list.empty()) return true;
      const auto sample = std::make_unique<Item>();
      Loading checking(load_, false);
      const Audit::Action check_item = [&](const std::string& place) { detail::walk(checking, place, *sample); };
      const std::size_t count = audit_.count_items(path, &signature_of<Item>, check_item);
      if (reads_) {
        read_items(path, list, count);
      } else {
        for (std::size_t i = 0; i < count; ++i) check_item(join_path(path, std::to_string(i)));
      }
      return false;
    }
  }

  void meet_const(const std::string& path) { audit_.skip(path, OtherField::constant); }

  template <class Layer>
  void within_recurrent(const Layer& /*layer*/, const std::function<void()>& visit) {
    audit_.allow_no_biases(visit);
  }

  template <class X>
  void operator()([[maybe_unused]] const std::string& path, [[maybe_unused]] X& x) {
    if constexpr (is_tensor_v<X>) {
      if (const auto name = find<X>(path); name && reads_)
        replace(x, detail::as_parameter(path, audit_.file().load<X>(*name)));
    } else if constexpr (LinearParts<X>::exist) {
      using Parts = LinearParts<X>;
      const auto weight = find<typename Parts::Weight>(join_path(path, "weight"));
      const auto check_size = [&](const std::string& name) {
        const auto shape = audit_.file().shape<typename Parts::Bias>(name);
        if (weight)
          detail::check_bias(audit_.file(), name, detail::element_count(shape), audit_.file().sizes(*weight)[0]);
      };
      const auto bias = Parts::has_bias ? audit_.find_bias(join_path(path, "bias"), weight, check_size) : std::nullopt;
      if (!weight || !reads_) return;
      LayerSource<X> source = LayerReader<X>::source(audit_.file(), *weight, path, false);
      if (bias) source.bias = [&] { return audit_.file().load<typename Parts::Bias>(*bias); };
      X layer = load_.ties.layer(weight, bias, source, detail::kept_format(source, load_.format));
      if (Parts::has_bias && !bias) Parts::note_lack_of_bias(layer);
      replace(x, std::move(layer));
    } else {
      audit_.skip(path, other_field<X>());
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

  template <class List>
  void read_items(const std::string& path, List& list, std::size_t count) {
    const auto items = std::make_shared<List>(count);
    for (std::size_t i = 0; i < count; ++i) {
      Loading reading(load_, true);
      detail::walk(reading, join_path(path, std::to_string(i)), (*items)[i]);
      reading.commit();
    }
    changes_.emplace_back([&list, items] { list.swap(*items); });
  }

  template <class X>
  void replace(X& x, X value) {
    changes_.emplace_back([&x, loaded = std::make_shared<X>(std::move(value))] { x = std::move(*loaded); });
  }

  Load& load_;
  Audit& audit_;
  bool reads_;
  std::vector<std::function<void()>> changes_;
};

template <class Model>
void load_model(Model& model, const TensorFile& file, const Naming& naming, std::optional<WeightFormat> format) {
  detail::check_asked_format("load_parameters", format);
  Load load{Audit(file, naming), format, {}};
  Loading checking(load, false);
  detail::walk(checking, "", model);
  if (load.audit.start_over()) detail::walk(checking, "", model);
  load.audit.finish();
  Loading reading(load, true);
  detail::walk(reading, "", model);
  load.audit.finish();
  reading.commit();
}

/// Turns the `weight` of an `nn::QuantizedLinear` from floats into the `blocks` that it keeps.
void send_as_blocks(Outgoing& weight, const KeptBlocks& blocks);

/// The names of the `parameters` are their paths.
void write_parameters(const std::string& path, const std::vector<Outgoing>& parameters, const Naming& naming,
                      const Metadata& metadata);

}  // namespace detail

/// Replaces each parameter by the file's tensor of its name. An empty `std::vector` takes as many items as the file
/// has. One exception names all tensors that are missing, unexpected or misshapen: a `ShapeError` if all are only
/// misshapen, and else a `FormatError`. If anything throws, the model stays as it was.
///
/// Layers that the `naming` maps to one tensor share it. An `nn::QuantizedLinear` takes the file's own format. With a
/// `format`, a weight of floats is converted to that as it is read, if its rows fill the blocks.
template <class Model>
auto load_parameters([[maybe_unused]] Model& model, [[maybe_unused]] const TensorFile& file,
                     [[maybe_unused]] const Naming& naming = {},
                     [[maybe_unused]] std::optional<nn::WeightFormat> format = std::nullopt) {
  using Rule = detail::Loads<Model>;
  if constexpr (is_error_v<Rule>)
    (void)sizeof(Rule);
  else
    detail::load_model(model, file, naming, format);
}

/// The same for a new model.
template <class Model>
auto load_parameters([[maybe_unused]] const TensorFile& file, [[maybe_unused]] const Naming& naming = {},
                     [[maybe_unused]] std::optional<nn::WeightFormat> format = std::nullopt) {
  std::remove_const_t<Model> model{};
  using Rule = detail::Loads<decltype(model)>;
  if constexpr (is_error_v<Rule>)
    (void)sizeof(Rule);
  else
    detail::load_model(model, file, naming, format);
  return model;
}

/// The same two for a `path` that `SafeTensors`, `Npz` or `Gguf` opens.
template <class Model>
auto load_parameters([[maybe_unused]] Model& model, [[maybe_unused]] const std::string& path,
                     [[maybe_unused]] const Naming& naming = {},
                     [[maybe_unused]] std::optional<nn::WeightFormat> format = std::nullopt) {
  using Rule = detail::Loads<Model>;
  if constexpr (is_error_v<Rule>)
    (void)sizeof(Rule);
  else
    detail::load_model(model, detail::open_tensor_file(path), naming, format);
}

template <class Model>
auto load_parameters([[maybe_unused]] const std::string& path, [[maybe_unused]] const Naming& naming = {},
                     [[maybe_unused]] std::optional<nn::WeightFormat> format = std::nullopt) {
  std::remove_const_t<Model> model{};
  using Rule = detail::Loads<decltype(model)>;
  if constexpr (is_error_v<Rule>)
    (void)sizeof(Rule);
  else
    detail::load_model(model, detail::open_tensor_file(path), naming, format);
  return model;
}

/// Saves all parameters as `save_safetensors` does. Those that share a name are saved once, and must be equal.
template <class Model>
auto save_parameters([[maybe_unused]] const std::string& path, [[maybe_unused]] const Model& model,
                     [[maybe_unused]] const Naming& naming = {}, [[maybe_unused]] const Metadata& metadata = {}) {
  using Rule = detail::FirstError<detail::Reflects<Model>, detail::WholeModel<Model, errors::ShardedFile>>;
  if constexpr (is_error_v<Rule>) {
    (void)sizeof(Rule);
  } else {
    std::vector<detail::Outgoing> parameters;
    detail::read_parameters(
        model, [&](const std::string& own, const auto& shape, const auto& fetch, const detail::KeptBlocks* blocks) {
          parameters.push_back(detail::outgoing<element_t<decltype(fetch())>>(own, shape, fetch));
          if (blocks) detail::send_as_blocks(parameters.back(), *blocks);
        });
    detail::write_parameters(path, parameters, naming, metadata);
  }
}

}  // namespace axial
