// Runs ONNX's node tests, with the tolerances of its own runner.
#include <algorithm>
#include <cmath>
#include <iostream>

#include "cases.hpp"

namespace {

Arrays parse(const char* text) {
  const auto next = [&] { return std::strtod(text, const_cast<char**>(&text)); };
  Arrays arrays(static_cast<std::size_t>(next()));
  for (Array& array : arrays) {
    std::size_t count = 1;
    array.sizes.resize(static_cast<std::size_t>(next()));
    for (std::int64_t& size : array.sizes) count *= static_cast<std::size_t>(size = static_cast<std::int64_t>(next()));
    array.values.resize(count);
    for (double& value : array.values) value = next();
  }
  return arrays;
}

bool agree(const Array& found, const Array& expected) {
  const auto is_close = [](double a, double b) { return a == b || std::abs(a - b) <= 1e-7 + 1e-3 * std::abs(b); };
  return found.sizes == expected.sizes &&
         std::equal(found.values.begin(), found.values.end(), expected.values.begin(), is_close);
}

}  // namespace

int main() {
  const std::vector<Case> cases = all_cases();
  std::size_t passed = 0;
  for (const Case& test : cases) {
    try {
      const Arrays found = test.run(parse(test.inputs));
      const Arrays expected = parse(test.outputs);
      if (!std::equal(found.begin(), found.end(), expected.begin(), expected.end(), agree))
        throw Error("the result differs");
      ++passed;
    } catch (const Error& error) {
      std::cout << test.name << ": " << error.what() << '\n';
    }
  }
  std::cout << passed << " of " << cases.size() << " cases passed\n";
  return passed == cases.size() && passed > 0 ? 0 : 1;
}
