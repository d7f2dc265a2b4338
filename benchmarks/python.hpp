// The peers that run in Python, in one child process that takes turns with us.
#pragma once

#include "compare.hpp"

namespace bench {

/// Empty if there is no Python with the peers.
std::vector<std::string>& python_command();

/// Adds the sides that the script, such as peers/serve.py, has for `request`, whose words have tabs between them. Their
/// results must be those `expected`; without any, the script checks them.
void add_python_sides(std::vector<Side>& sides, int threads, const std::string& request,
                      const std::vector<float>& expected = {}, double tolerance = 0);

}  // namespace bench
