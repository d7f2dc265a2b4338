#include <axial/io.hpp>

#include "support/reference.hpp"
#include "support/temporary_file.hpp"

TEST_SUITE_BEGIN("save");

namespace {

namespace elsewhere {
template <int N>
struct Wide : Static<N> {};
}  // namespace elsewhere

using Derived = Shape<Merged<Heads, Prime<Depth>>, Affine<Row, 2, -1>, elsewhere::Wide<1>,
                      Windowed<Column, 3, 2, Padding<1, 0>>, Sliced<Hidden, 1, 2>>;

/// As a file must give it back.
template <class X>
std::string whole(const X& x) {
  std::ostringstream text;
  text << x;
  return text.str();
}

template <class X>
void check_round_trip(const X& x) {
  const TemporaryFile file("");
  save_safetensors(file.path(), {{"x", x}});
  CHECK(whole(SafeTensors(file.path()).load<X>("x")) == whole(x));
}

}  // namespace

TEST_CASE("a file of format 1 opens whole") {
  const SafeTensors file(AXIAL_TESTS "/io/formats/1.safetensors");
  CHECK(file.metadata() == Metadata{{"note", "kept"}});
  CHECK(whole(file.load<Data<Batch, Time>>("ragged")) == "float[Batch=2, Time=3{3,1}]\n[[1, 2, 3],\n [4, 0, 0]]");
  const auto hypotheses = file.load<Labels<Vocab, Beam, Batch, Hyp>>("ids");
  CHECK(lengths<Hyp>(hypotheses) == Ints{1, 0, 2, 1});
  CHECK(to_vector(cast<std::int64_t>(hypotheses)) == Ints{1, 0, 3, 4, 0, 0, 7, 0});
  CHECK(to_vector(copy_time_unflattened(file.load<Data<Packed<Batch, Time>>>("packed"))) == Floats{1, 2, 3, 4, 0, 0});
  CHECK(to_vector(file.load<Data<Heads, Prime<Heads>>>("square")) == Floats{1, 2, 3, 4});
  CHECK_THROWS_AS((file.load<Data<Prime<Heads>, Heads>>("square")), ShapeError);
}

TEST_CASE("metadata comes back as it was given") {
  const TemporaryFile file("");
  for (const Metadata& given : {Metadata{}, Metadata{{"format", "pt"}}, Metadata{{"format", "flax"}, {"axial", "x"}}}) {
    save_safetensors(file.path(), {}, given);
    CHECK(SafeTensors(file.path()).metadata() == given);
  }
}

TEST_CASE("every compiler records the same names") {
  CHECK((detail::stored_names(Derived{detail::Unset{}}) ==
         reference::Names{"Merged<Heads, Prime<Depth>>", "Affine<Row, 2, -1>", "Wide<1>",
                          "Windowed<Column, 3, 2, Padding<1, 0>, 1>", "Sliced<Hidden, 1, 2>"}));
}

TEST_CASE("a saved tensor comes back with its lengths") {
  check_round_trip(sample(Shape<Time, Depth, Batch>{Size<Batch>{3}, Size<Time>{5}, Lengths<Time>{2, 0, 4}}, 1));
  check_round_trip(sample<BFloat16>(Shape<Batch, Time, Letter>{batch_of({2, 1}), Lengths<Letter>{1, 3, 2, 0}}, 2));
  check_round_trip(zeros(batch_of({})));
  check_round_trip(full<bool>(Shape<>{}, true));
}

TEST_CASE("a file knows the order of its axes, and lets them be renamed") {
  const TemporaryFile file("");
  save_safetensors(file.path(), {{"w", from_values(grid(2, 2), {1, 2, 3, 4})}, {"x", ones(batch_of({2, 1}))}});
  const SafeTensors saved(file.path());
  CHECK(
      message_of<ShapeError>([&] { saved.load<Data<Column, Row>>("w"); }) ==
      file.path() +
          ": tensor \"w\": its axes are [Row, Column], not [Column, Row]. Load it in its own order, and transpose it");
  CHECK_THROWS_AS((saved.load<Data<Column, Channel>>("w")), ShapeError);
  CHECK(to_vector(saved.load<Data<Column, Row>>("w", by_position)) == Floats{1, 2, 3, 4});
  CHECK(to_vector(saved.load<Data<Heads, Column>>("w")) == Floats{1, 2, 3, 4});
  CHECK(lengths<Target>(saved.load<Data<Batch, Target>>("x")) == Ints{2, 1});
  CHECK_THROWS_WITH_AS((saved.load<Data<Batch, Row>>("x")), doctest::Contains("Row cannot hold the lengths"),
                       ShapeError);
  CHECK_THROWS_AS((saved.load<Data<Batch, Time>>("x", batch_of({1, 2}))), ShapeError);
}

TEST_CASE("NumPy's formats hold the values, with zeros for padding") {
  const TemporaryFile file("");
  const auto x = from_values(batch_of({1, 2}), {1, junk, 3, 4});
  save_npy(file.path(), cast<BFloat16>(x));
  CHECK(to_vector(load_npy<Data<Row, Column>>(file.path())) == Floats{1, 0, 3, 4});
  CHECK_THROWS_AS((load_npy<Data<Row, Depth>>(file.path())), ShapeError);
  for (const Compression compression : {Compression::none, Compression::deflate}) {
    save_npz(file.path(), {{"x", transpose<Time, Batch>(x)}}, compression);
    CHECK(to_vector(Npz(file.path()).load<Data<Row, Column>>("x")) == Floats{1, 3, 0, 4});
  }
  save_npz(file.path(), {});
  CHECK(Npz(file.path()).names().empty());
}

// NOLINTBEGIN(bugprone-use-after-move, performance-move-const-arg, clang-analyzer-cplusplus.Move)
TEST_CASE("files and named tensors still work after a move") {
  const TemporaryFile file("");
  NamedTensor tensor("x", line<float>({1, 2}));
  const NamedTensor taken = std::move(tensor);
  save_npz(file.path(), {tensor});
  Npz archive(file.path());
  save_safetensors(file.path(), {taken}, {{"note", "kept"}});
  SafeTensors saved(file.path());
  const TensorFile moved[] = {std::move(archive), std::move(saved)};
  CHECK((moved[0].names() == moved[1].names()));
  CHECK(to_vector(archive.load<Data<Row>>("x")) == Floats{1, 2});
  CHECK(saved.metadata().at("note") == "kept");
}
// NOLINTEND(bugprone-use-after-move, performance-move-const-arg, clang-analyzer-cplusplus.Move)

TEST_CASE("the path and the metadata outlast a temporary file") {
  static_assert(std::is_same_v<decltype(SafeTensors("").path()), std::string>);
  static_assert(std::is_same_v<decltype(SafeTensors("").metadata()), Metadata>);
  std::string notes;
  for (const auto& [key, value] : SafeTensors(AXIAL_TESTS "/io/formats/1.safetensors").metadata()) notes += key + value;
  CHECK(notes == "notekept");
}

TEST_CASE("a save replaces the file whole, or not at all") {
  namespace fs = std::filesystem;
  const TemporaryFile file("");
  const auto x = line<float>({1, 2});
  save_safetensors(file.path(), {{"x", x}});
  const SafeTensors first(file.path());
  CHECK_THROWS_WITH_AS(save_safetensors(file.path(), {{"a", x}, {"a", x}}), doctest::Contains("two tensors"),
                       FormatError);
  CHECK_THROWS_WITH_AS(save_safetensors(file.path(), {{"\xFF", x}}), doctest::Contains("UTF-8"), FormatError);
  CHECK_THROWS_WITH_AS(save_safetensors(file.path(), {}, {{"axial.format", "9"}}), doctest::Contains("Axial's own"),
                       FormatError);
  CHECK_THROWS_WITH_AS(save_npy("no/such/x.npy", x), "no/such/x.npy: cannot write the file: No such file or directory",
                       FormatError);
  CHECK(SafeTensors(file.path()).contains("x"));

  const TemporaryFile link("");
  fs::remove(link.path());
  fs::create_symlink(file.path(), link.path());
  save_safetensors(link.path(), {{"y", x * 2}});
  CHECK(SafeTensors(file.path()).contains("y"));
  CHECK(fs::status(file.path()).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  CHECK(to_vector(first.load<Data<Row>>("x")) == Floats{1, 2});
}

TEST_SUITE_END();
