#pragma once

#include <string>
#include <vector>

namespace examples {

/// The lines of a UTF-8 file, or of standard input for "-", without a byte order mark or line ends.
/// Throws `std::runtime_error` if it cannot be read or is no UTF-8 text.
std::vector<std::string> read_lines(const std::string& path);

}  // namespace examples
