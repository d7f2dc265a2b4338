// The gradient of each row of operations.inc, against finite differences.
#include <doctest/doctest.h>

#include <cmath>

#include "../support/operation_tables.hpp"
#include "row_losses.hpp"

namespace {

const std::vector<RowLoss<double, Host>>& losses_of_rows() {
#ifdef __clang_analyzer__
  // clang-tidy reads the rows in operation_tables.cpp. Reading them here again would take a minute.
  static const std::vector<RowLoss<double, Host>> losses;
#else
  static const auto losses = all_row_losses<double, Host>();
#endif
  return losses;
}

/// Leaves NaN in the memory that the next small tensors get.
void spoil_free_memory() {
  std::vector<Tensor<double, Host, Row>> blocks;
  for (std::int64_t count = 1; count < 400; count += count / 4 + 1) {
    for (int copy = 0; copy < 4; ++copy) blocks.push_back(full<double>(rows(count), junk));
  }
}

/// The sum of all elements in the padding of `x`, without their signs.
template <class X>
double mass_in_padding(const X& x) {
  double mass = 0;
  const std::vector<double> valid = to_vector(x);
  for (std::size_t i = 0; i < valid.size(); ++i) mass += std::abs(x.data()[i] - valid[i]);
  return mass;
}

template <class... Order>
void check_rows(const Ints& lengths, std::int64_t channels, bool copies) {
  const auto start = row_variables<double, Order...>(lengths, channels, 1);
  const auto& at = start.first;
  const auto& ids = start.second;
  const bool has_empty = lengths.empty() || std::count(lengths.begin(), lengths.end(), 0) > 0;
  REQUIRE(losses_of_rows().size() == host_operations().size());
  for (std::size_t row = 0; row < losses_of_rows().size(); ++row) {
    const RowLoss<double, Host>& loss = losses_of_rows()[row];
    if (has_empty && (loss.needs & no_empty) != 0) continue;
    const std::string name = loss.name;
    CAPTURE(name);
    // That row takes the last of the channels itself.
    if (channels == 0 && name == "unstack") continue;
    // A row may refuse a size of 0, but only if it does on the `Host`.
    if (channels == 0 && message_of<Error>([&] {
                           const auto x = cast<float>(transpose<Batch, Time, Channel>(at.x));
                           host_operations()[row].run({x, x, ids});
                         }) != "nothing was thrown")
      continue;
    spoil_free_memory();
    const auto gradient = grad(loss, at, ids, copies);
    CHECK(gradient.x.shape() == at.x.shape());
    CHECK(mass_in_padding(gradient.x) == 0);
    CHECK(mass_in_padding(gradient.y) == 0);

    const auto along = row_variables<double, Order...>(lengths, channels, 2 + row).first;
    const auto plain_ids = to<Grad<Host>>(ids);
    // Each variable moves alone, so that no mistake hides behind another.
    for (int moved = 0; moved < 3; ++moved) {
      CAPTURE(moved);
      const auto value = [&](double step) {
        auto near = at;
        if (moved == 0) near.x += along.x * step;
        if (moved == 1) near.y += along.y * step;
        if (moved == 2) near.drift += step;
        return item(loss(to<Grad<Host>>(near), plain_ids, false));
      };
      const double step = 1e-6;
      const double expected = (value(step) - value(-step)) / (2 * step);
      const double found = moved == 0   ? item(sum<AllAxes>(gradient.x * along.x))
                           : moved == 1 ? item(sum<AllAxes>(gradient.y * along.y))
                                        : item(gradient.drift);
      CHECK(found == doctest::Approx(expected).epsilon(1e-6));
    }
  }
}

}  // namespace

TEST_CASE("the gradient of each operation agrees with finite differences") {
  SUBCASE("with NaN in the padding") { check_rows<Batch, Time, Channel>({3, 5, 2}, 4, false); }
  SUBCASE("of results") { check_rows<Batch, Time, Channel>({3, 5, 2}, 4, true); }
  SUBCASE("without padding") { check_rows<Batch, Time, Channel>({4, 4}, 3, true); }
  SUBCASE("in another storage order") { check_rows<Channel, Time, Batch>({2, 5, 4}, 3, true); }
  SUBCASE("with an empty sequence") { check_rows<Batch, Time, Channel>({3, 0, 1}, 3, true); }
  SUBCASE("with only empty sequences") { check_rows<Batch, Time, Channel>({0, 0}, 3, false); }
  SUBCASE("with no sequence") { check_rows<Batch, Time, Channel>({}, 3, false); }
  SUBCASE("with no channel") { check_rows<Batch, Time, Channel>({2, 1}, 0, false); }
}
