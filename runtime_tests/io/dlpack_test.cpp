// runtime_tests/io/exchange/ has the tests against NumPy and PyTorch.
#include <axial/io/dlpack.hpp>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("dlpack");

namespace {

/// The versioned struct of DLPack 1, which an older header lacks.
struct Versioned {
  struct {
    std::uint32_t major, minor;
  } version;
  void* manager_ctx;
  void (*deleter)(Versioned*);
  std::uint64_t flags;
  DLTensor dl_tensor;
};

}  // namespace

TEST_CASE("an exported tensor outlives its source") {
  DLManagedTensor* managed = to_dlpack(transpose<Column, Row>(from_values<Half>(grid(2, 3), {1, 2, 3, 4, 5, 6})));
  const DLTensor& tensor = managed->dl_tensor;
  CHECK(Ints{tensor.device.device_type, tensor.dtype.code, tensor.dtype.bits, tensor.ndim} ==
        Ints{kDLCPU, kDLFloat, 16, 2});
  CHECK(Ints{tensor.shape[0], tensor.shape[1], tensor.strides[0], tensor.strides[1]} == Ints{3, 2, 1, 3});
  CHECK(to_vector(cast<float>(from_dlpack<View<Half, Host, Depth, Row>>(managed))) == Floats{1, 4, 2, 5, 3, 6});
}

TEST_CASE("a signed byte is exchanged as one") {
  DLManagedTensor* managed = to_dlpack(line<std::int8_t>({-1}));
  CHECK(Ints{managed->dl_tensor.dtype.code, managed->dl_tensor.dtype.bits} == Ints{kDLInt, 8});
  CHECK(*from_dlpack<View<std::int8_t, Host, Row>>(managed).data() == -1);
}

TEST_CASE("the last view calls the deleter, and a refusal leaves that to the caller") {
  float values[] = {0, 1, 2, 3};
  std::int64_t count = 3;
  int deletions = 0;
  DLManagedTensor managed{{values, {kDLCUDA, 0}, 1, {kDLFloat, 32, 1}, &count, nullptr, sizeof(float)},
                          &deletions,
                          [](DLManagedTensor* self) { ++*static_cast<int*>(self->manager_ctx); }};
  CHECK_THROWS_WITH_AS(from_dlpack<Data<Row>>(&managed), doctest::Contains("on a GPU"), FormatError);
  managed.dl_tensor.device = {kDLCPU, 0};
  CHECK_THROWS_AS(from_dlpack<Data<Heads>>(&managed), ShapeError);
  CHECK_THROWS_AS((from_dlpack<Tensor<int, Host, Row>>(&managed)), FormatError);
  {
    const auto part = slice<Row>(from_dlpack<Data<Row>>(&managed), 1, 3);
    CHECK(to_vector(part) == Floats{2, 3});
    CHECK(deletions == 0);
  }
  CHECK(deletions == 1);
}

TEST_CASE("const elements stay read-only through a versioned tensor") {
  const auto x = line<float>({1, 2});
  auto* managed = to_dlpack<Versioned>(x);
  CHECK_THROWS_WITH_AS(from_dlpack<Data<Row>>(managed), doctest::Contains("read-only"), FormatError);
  CHECK(from_dlpack<View<const float, Host, Row>>(managed).data() == x.data());
}

TEST_CASE("a tensor without elements is not exported") {
  auto traced = zeros<float, Trace>(rows(3));
  CHECK(message_of<Error>([&] { to_dlpack(traced); }) == "to_dlpack: a tensor in Trace has no elements to share");
}

TEST_SUITE_END();
