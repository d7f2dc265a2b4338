#include <axial/reflect.hpp>
#include <deque>

#include "mirror.hpp"
#include "support/reference.hpp"
#include "support/temporary_file.hpp"

TEST_SUITE_BEGIN("loading");

namespace {

using Scalar = Data<>;
using Scalars = std::vector<Scalar>;
using Listed = std::map<std::string, float>;

/// A file of tensors without axes.
struct ScalarFile : TemporaryFile {
  explicit ScalarFile(const Listed& values) : TemporaryFile("") {
    std::vector<NamedTensor> tensors;
    for (const auto& [name, value] : values) tensors.emplace_back(name, full(Shape<>{}, value));
    save_safetensors(path(), tensors);
  }
};

/// The first element of each parameter.
template <class Model>
Listed listed(const Model& model) {
  Listed values;
  for_each_parameter(model, [&](const std::string& path, const auto& x) { values[path] = to_vector(x).at(0); });
  return values;
}

/// The lines that say why a file does not fit.
template <class Model>
std::string misfit(const TemporaryFile& file, const Naming& naming = {}) {
  const std::string message = message_of<FormatError>([&] { load_parameters<Model>(file.path(), naming); });
  return message.substr(message.find('\n') + 1);
}

struct Towers {
  BOOST_HANA_DEFINE_STRUCT(Towers, (Scalars, question), (Scalars, passage));
};

struct Tree {
  BOOST_HANA_DEFINE_STRUCT(Tree, (std::vector<Tree>, children), (Scalar, value));
};

struct Undeclared {
  Scalar weight;
};

template <class Field>
struct With {
  BOOST_HANA_DEFINE_STRUCT(With, (Scalar, own), (Field, extra));
};

struct Gain : Scalar {};
struct Projection : nn::Linear<Depth, Heads> {};

Scalar seven() { return full(Shape<>{}, 7.F); }

/// A model that has `extra` loads, counts and saves without it, and explains a file that has the tensor `name`.
template <class Field>
void check_no_parameter(Field extra, const std::string& name, const std::string& cause) {
  With<Field> model{{}, std::move(extra)};
  const ScalarFile file({{"own", 2}});
  load_parameters(model, file.path());
  CHECK(item(model.own) == 2);
  CHECK(parameter_count(model) == 1);
  save_parameters(file.path(), model);
  CHECK((SafeTensors(file.path()).names() == reference::Names{"own"}));
  CHECK(misfit<With<Field>>(ScalarFile({{"own", 2}, {name, 3}})) ==
        "  unexpected \"" + name + "\": the field extra is no parameter, as " + cause +
            ", or list \"extra\" in Naming::ignored");
}

using GruStack = nn::Stacked<nn::Gru<Heads, Heads>>;

/// PyTorch's names for a stack of two, all of whose weights are 0.5.
struct GruFile : TemporaryFile {
  explicit GruFile(const reference::Names& biases) : TemporaryFile("") {
    std::vector<NamedTensor> tensors;
    for (const char* name : {"weight_ih_l0", "weight_hh_l0", "weight_ih_l1", "weight_hh_l1"})
      tensors.emplace_back(name, full(grid(6, 2), 0.5F));
    for (const std::string& name : biases) tensors.emplace_back(name, ones(rows(6)));
    save_npz(path(), tensors);
  }
};

std::string pytorch_name(const std::string& path) {
  return path.substr(path.rfind('.') + 1) + (path.find("input") == std::string::npos ? "_hh_l" : "_ih_l") +
         (path[0] == 'f' ? "0" : std::to_string(std::stoi(path.substr(path.find('.') + 1)) + 1));
}

}  // namespace

TEST_CASE("lists that share their tensors all get them, and save them once") {
  const ScalarFile file({{"question.0", 2}, {"question.1", 5}});
  const Naming naming{replacing({{"passage", "question"}})};
  auto model = load_parameters<Towers>(file.path(), naming);
  CHECK((listed(model) == Listed{{"question.0", 2}, {"question.1", 5}, {"passage.0", 2}, {"passage.1", 5}}));
  save_parameters(file.path(), model, naming);
  CHECK((SafeTensors(file.path()).names() == reference::Names{"question.0", "question.1"}));
  model.passage[1] += 1;
  CHECK(message_of<FormatError>([&] { save_parameters(file.path(), model, naming); }) ==
        file.path() + ": the parameters question.1 and passage.1 differ, but both have the name \"question.1\"");
}

TEST_CASE("the items of one list may share their tensors") {
  const ScalarFile file({{"0", 2}, {"1", 5}});
  CHECK((listed(load_parameters<Scalars>(file.path(), {replacing({{"2", "0"}})})) ==
         Listed{{"0", 2}, {"1", 5}, {"2", 2}}));
  const Naming nested{replacing({{"1.1", "1.0"}})};
  CHECK(load_parameters<std::vector<Scalars>>(ScalarFile({{"0.0", 2}, {"1.0", 5}}).path(), nested).at(1).size() == 2);
  const Naming in_turn{[](const std::string& path) { return std::to_string(std::stoi(path) % 2); }};
  CHECK(load_parameters<Scalars>(file.path(), in_turn).size() == 2);
  Scalars sized(3);
  load_parameters(sized, file.path(), in_turn);
  CHECK(item(sized[2]) == 2);
}

TEST_CASE("a list ends where a naming only happens to repeat an item") {
  CHECK((listed(load_parameters<Scalars>(ScalarFile({{"0", 2}, {"2", 5}}).path(), {replacing({{"1", "2"}})})) ==
         Listed{{"0", 2}, {"1", 5}}));
  const ScalarFile nested({{"0.0", 2}, {"2.0", 5}});
  CHECK(load_parameters<std::vector<Scalars>>(nested.path(), {replacing({{"1.0", "2.0"}})}).size() == 2);
  const Naming unnumbered{[](const std::string& path) { return path == "0" ? "first" : "second"; }};
  CHECK((listed(load_parameters<Scalars>(ScalarFile({{"first", 2}, {"second", 5}}).path(), unnumbered)) ==
         Listed{{"0", 2}, {"1", 5}}));
}

TEST_CASE("a naming need not know the paths beyond the end of a list") {
  const std::map<std::string, std::string> table{{"0", "a"}, {"1", "b"}};
  const Naming naming{[&](const std::string& path) { return table.at(path); }, {""}};
  CHECK(load_parameters<Scalars>(ScalarFile({{"a", 2}, {"other", 5}}).path(), naming).size() == 1);
  CHECK_THROWS_AS(load_parameters<Scalars>(ScalarFile({{"a", 2}, {"b", 5}}).path(), naming), std::out_of_range);
}

TEST_CASE("a tensor that all items share does not make a list longer") {
  using Pairs = std::vector<std::array<Scalar, 2>>;
  const Naming naming{[](const std::string& path) { return path.back() == '0' ? "shared" : path; }, {"shared"}};
  CHECK(load_parameters<Pairs>(ScalarFile({{"shared", 1}, {"0.1", 2}, {"1.1", 3}}).path(), naming).size() == 2);
  CHECK(load_parameters<Pairs>(ScalarFile({{"shared", 1}}).path(), naming).empty());
}

TEST_CASE("a gap in a list is reported, unless what follows it has another use") {
  const ScalarFile file({{"question.0", 1}, {"question.2", 3}});
  CHECK(misfit<Towers>(file) == "  missing \"question.1\"");
  CHECK(misfit<Towers>(file, {nullptr, {""}}) == "  missing \"question.1\"");
  CHECK(load_parameters<Towers>(file.path(), {nullptr, {"question.2"}}).question.size() == 1);
  CHECK((listed(load_parameters<Towers>(file.path(), {replacing({{"passage.0", "question.2"}})})) ==
         Listed{{"question.0", 1}, {"passage.0", 3}}));
}

TEST_CASE("a model may hold items of its own type") {
  const Listed values{
      {"value", 1}, {"children.0.value", 2}, {"children.1.value", 3}, {"children.1.children.0.value", 4}};
  CHECK((listed(load_parameters<Tree>(ScalarFile(values).path())) == values));
}

TEST_CASE("other fields are no parameters, and are blamed for tensors under their names") {
  const std::string pointer = "Axial does not follow pointers. Hold its value directly";
  check_no_parameter(std::optional<Scalar>(seven()), "extra",
                     "Axial does not look into a std::optional. Hold its value directly");
  check_no_parameter(std::make_shared<Tree>(Tree{{}, seven()}), "extra.value", pointer);
  check_no_parameter(std::make_unique<Scalar>(seven()), "extra", pointer);
  check_no_parameter(std::map<std::string, Scalar>{{"a", seven()}}, "extra.a",
                     "Axial does not look into maps. Use a Hana struct or a std::vector");
  check_no_parameter(std::pair(1, seven()), "extra.1",
                     "Axial does not look into pairs and tuples. Use a Hana struct or an array");
  check_no_parameter(std::deque<Scalar>(1, seven()), "extra.0",
                     "Axial does not look into this container. Use a std::vector or an array");
  check_no_parameter(Gain{seven()}, "extra",
                     "its class only derives from a tensor or a layer. Use the base class itself");
  check_no_parameter(std::vector<Undeclared>{{seven()}}, "extra.0.weight",
                     "the fields of its type are not known. Declare them with BOOST_HANA_DEFINE_STRUCT if the type is "
                     "yours");
  check_no_parameter(0.5F, "extra", "it holds no tensor. Use a Tensor");

  using detail::other_field;
  using detail::OtherField;
  static_assert(other_field<std::tuple<Scalar>>() == OtherField::tuple);
  static_assert(other_field<Projection>() == OtherField::derived);
  static_assert(other_field<const Scalar*>() == OtherField::pointer);
  static_assert(other_field<View<float, Host>>() == OtherField::view);
  static_assert(other_field<std::string>() == OtherField::plain);
  static_assert(other_field<const std::optional<Scalar>>() == OtherField::optional);
  static_assert(other_field<std::array<const Scalar, 2>>() == OtherField::constant);
}

TEST_CASE("a const field is counted and saved, but never changed") {
  With<const Scalar> model{{}, seven()};
  randomize_parameters(model, 1, 1);
  const ScalarFile file({{"own", 2}});
  load_parameters(model, file.path());
  CHECK((listed(model) == Listed{{"own", 2}, {"extra", 7}}));
  CHECK(parameter_count(model) == 2);
  save_parameters(file.path(), model);
  const std::string cause =
      ": the field extra is const, so loading cannot change it. Remove the const, or list \"extra\" in Naming::ignored";
  CHECK(misfit<With<const Scalar>>(file) == "  unexpected \"extra\"" + cause);
  CHECK(item(load_parameters<With<const Scalar>>(file.path(), {nullptr, {"extra"}}).own) == 2);
  CHECK(misfit<With<const Tree>>(ScalarFile({{"own", 2}, {"extra.children.0.value", 3}, {"extra.value", 4}})) ==
        "  unexpected \"extra.children.0.value\"" + cause + "\n  unexpected \"extra.value\"" + cause);
}

TEST_CASE("a field is blamed under its name in the file, even in an item that is not there") {
  const std::string lines =
      misfit<std::vector<With<float>>>(ScalarFile({{"0.scale", 1}}), {replacing({{"extra", "scale"}})});
  CHECK(lines ==
        "  unexpected \"0.scale\": the field 0.extra is no parameter, as it holds no tensor. Use a Tensor, or list "
        "\"0.scale\" in Naming::ignored");
}

TEST_CASE("a recurrent layer without biases loads, moves and saves without them") {
  const auto stack = load_parameters<GruStack>(GruFile({}).path(), {pytorch_name});
  // From a zero state, each layer gives (1 - sigmoid(x)) * tanh(x).
  const auto outputs = stack(ones(Shape<Batch, Time, Heads>{batch_of({1})})).outputs;
  CHECK(to_vector(outputs).at(0) == doctest::Approx(0.0906956));
  const TemporaryFile file("");
  save_parameters(file.path(), to<Mirror>(stack), {pytorch_name});
  CHECK((SafeTensors(file.path()).names() ==
         reference::Names{"weight_hh_l0", "weight_hh_l1", "weight_ih_l0", "weight_ih_l1"}));
  CHECK(parameter_count(stack) == 48);
}

TEST_CASE("a recurrent layer that was made of weights alone has biases of zero") {
  using Gates = Merged<nn::Gate<3>, Heads>;
  const nn::Linear<Heads, Gates> map(ones(Shape<Gates, Heads>{}));
  CHECK((listed(nn::Gru<Heads, Heads>(map, map)) ==
         Listed{{"input.weight", 1}, {"input.bias", 0}, {"hidden.weight", 1}, {"hidden.bias", 0}}));
}

TEST_CASE("a recurrent layer has all its biases or none") {
  CHECK(misfit<GruStack>(GruFile({"bias_ih_l0", "bias_hh_l0", "bias_ih_l1"}), {pytorch_name}) ==
        "  missing \"bias_hh_l1\", for upper.0.hidden.bias");
  CHECK(misfit<GruStack>(GruFile({"bias_ih_l0", "bias_hh_l0"}), {pytorch_name}) ==
        "  missing \"bias_ih_l1\", for upper.0.input.bias\n  missing \"bias_hh_l1\", for upper.0.hidden.bias");
  const GruFile whole({"bias_ih_l0", "bias_hh_l0", "bias_ih_l1", "bias_hh_l1"});
  CHECK(parameter_count(load_parameters<GruStack>(whole.path(), {pytorch_name})) == 72);
  const auto misspelt = [](const std::string& path) { return pytorch_name(path) + (path.back() == 's' ? "x" : ""); };
  CHECK(misfit<GruStack>(whole, {misspelt, {""}}).find("  missing \"bias_ih_l0x\"") == 0);
}

TEST_CASE("a layer without a weight is named when it is saved") {
  const TemporaryFile file("");
  CHECK_THROWS_WITH_AS(save_parameters(file.path(), GruStack{}), "Linear: the layer has no weight: first.input", Error);
}

TEST_CASE("replacements apply one after another, to whole parts") {
  const auto name_of = replacing({{"c", "late"}, {"a.b", "c"}, {"c", "d.e"}, {"e.f", ""}, {"a", "never"}});
  CHECK(name_of("a.b.f.ab.a.b") == "d.ab.d.e");
  CHECK(name_of("c") == "late");
}

TEST_SUITE_END();
