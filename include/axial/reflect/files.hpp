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

/// The tensor `name` of a `file`, as the parameter at `path`.
struct StoredTensor {
  const TensorFile& file;
  std::string name;
  std::string path;
};

/// A load's way of taking each parameter of the type `X`: whole. That of `dist::load_parameters` takes parts.
struct TakingAll {
  template <class X>
  static void check(const StoredTensor& stored) {
    stored.file.shape<X>(stored.name);
  }

  /// Follows the check of a layer's weight.
  template <class X>
  static void note_format(const StoredTensor& /*stored*/, WeightFormat /*format*/) {}

  template <class X>
  static X tensor(const StoredTensor& stored) {
    return stored.file.load<X>(stored.name);
  }

  /// A file that has what is taken under the same name.
  template <class X>
  static TensorFile file(const StoredTensor& stored) {
    return stored.file;
  }

  /// Equal for parameters that take the same elements.
  template <class X>
  static std::string id(const StoredTensor& stored) {
    return stored.name;
  }
};

/// Walks over a model to check all headers, or to read. It changes the model only by its list of `changes`.
template <class Taking>
class Loading : public Visitor {
 public:
  Loading(Load& load, Taking& taking, bool reads) : load_(load), audit_(load.audit), taking_(taking), reads_(reads) {}

  /// An empty list takes as many items as the file has.
  template <class List>
  bool enter([[maybe_unused]] const std::string& path, [[maybe_unused]] List& list) {
    using Item = typename List::value_type;
    if constexpr (std::is_const_v<List> || !std::is_default_constructible_v<Item>) {
      return true;
    } else {
      if (!list.empty()) return true;
      const auto sample = std::make_unique<Item>();
      Loading checking(load_, taking_, false);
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
        replace(x, detail::as_parameter(path, taking_.template tensor<X>({audit_.file(), *name, path})));
    } else if constexpr (LinearParts<X>::exist) {
      take_layer(path, x);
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
    return audit_.find(path, [&](const std::string& name) { taking_.template check<X>({audit_.file(), name, path}); });
  }

  template <class Layer>
  void take_layer(const std::string& path, Layer& x) {
    using Parts = LinearParts<Layer>;
    using Weight = typename Parts::Weight;
    using Bias = typename Parts::Bias;
    const TensorFile& file = audit_.file();
    const std::string weight_path = join_path(path, "weight"), bias_path = join_path(path, "bias");
    const auto weight = find<Weight>(weight_path);
    const auto check_size = [&](const std::string& name) {
      taking_.template check<Bias>({file, name, bias_path});
      if (weight) detail::check_bias(file, name, file.sizes(name)[0], file.sizes(*weight)[0]);
    };
    const auto bias = Parts::has_bias ? audit_.find_bias(bias_path, weight, check_size) : std::nullopt;
    if (!weight) return;
    const StoredTensor stored{file, *weight, weight_path};
    const WeightFormat format = LayerReader<Layer>::kept(file, *weight, load_.format);
    if (!reads_) return taking_.template note_format<Weight>(stored, format);
    auto source = LayerReader<Layer>::source(taking_.template file<Weight>(stored), *weight, path, false);
    std::optional<std::string> bias_id;
    if (bias) {
      bias_id = taking_.template id<Bias>({file, *bias, bias_path});
      source.bias = [&] { return taking_.template tensor<Bias>({file, *bias, bias_path}); };
    }
    Layer layer = load_.ties.layer(taking_.template id<Weight>(stored), bias_id, source, format);
    if (Parts::has_bias && !bias) Parts::note_lack_of_bias(layer);
    replace(x, std::move(layer));
  }

  template <class List>
  void read_items(const std::string& path, List& list, std::size_t count) {
    const auto items = std::make_shared<List>(count);
    for (std::size_t i = 0; i < count; ++i) {
      Loading reading(load_, taking_, true);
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
  Taking& taking_;
  bool reads_;
  std::vector<std::function<void()>> changes_;
};

/// Throws unless the file fits the `model`. It reads no element.
template <class Taking, class Model>
void check_model(Load& load, Taking& taking, Model& model) {
  detail::check_asked_format("load_parameters", load.format);
  Loading<Taking> checking(load, taking, false);
  detail::walk(checking, "", model);
  if (load.audit.start_over()) detail::walk(checking, "", model);
  load.audit.finish();
}

/// Reads all parameters of a checked `model`, which stays as it is until the result's `commit`.
template <class Taking, class Model>
Loading<Taking> read_model(Load& load, Taking& taking, Model& model) {
  Loading<Taking> reading(load, taking, true);
  detail::walk(reading, "", model);
  load.audit.finish();
  return reading;
}

template <class Model>
void load_model(Model& model, const TensorFile& file, const Naming& naming, std::optional<WeightFormat> format) {
  Load load{Audit(file, naming), format, {}};
  TakingAll taking;
  detail::check_model(load, taking, model);
  detail::read_model(load, taking, model).commit();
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
