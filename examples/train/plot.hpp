// Plots of the loss over the steps, on a logarithmic scale. There must be at least one loss, and all must be positive.
#pragma once

#include <string>
#include <vector>

namespace train {

/// For a terminal of 80 columns.
std::string text_plot(const std::vector<float>& losses);

std::string svg_plot(const std::vector<float>& losses);

}  // namespace train
