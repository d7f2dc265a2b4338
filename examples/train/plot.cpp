#include "plot.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "formatted.hpp"

namespace train {
namespace {

/// The mean loss in each of so many equal spans of steps.
class Curve {
 public:
  Curve(const std::vector<float>& losses, std::size_t points) : means_(points) {
    for (std::size_t i = 0; i < points; ++i) {
      const std::size_t first = i * losses.size() / points,
                        last = std::max(first + 1, (i + 1) * losses.size() / points);
      means_[i] = std::accumulate(&losses[first], losses.data() + last, 0.0) / static_cast<double>(last - first);
    }
    highest_ = *std::max_element(means_.begin(), means_.end());
    range_ = std::max(std::log(highest_ / *std::min_element(means_.begin(), means_.end())), 0.01);
  }

  /// From 0 at the top to 1 at the bottom.
  double depth_of(std::size_t point) const { return std::log(highest_ / means_[point]) / range_; }
  double loss_at(double depth) const { return highest_ * std::exp(-depth * range_); }

 private:
  std::vector<double> means_;
  double highest_, range_;
};

}  // namespace

std::string text_plot(const std::vector<float>& losses) {
  constexpr int columns = 70, last_row = 14;
  const Curve curve(losses, columns);
  std::string text = "  loss\n";
  for (int row = 0; row <= last_row; ++row) {
    text += row % 2 == 0 ? formatted("%6.3f +", curve.loss_at(1.0 * row / last_row)) : "       |";
    for (int column = 0; column < columns; ++column)
      text += std::lround(curve.depth_of(column) * last_row) == row ? '*' : ' ';
    text.erase(text.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text + "       +" + std::string(columns, '-') + formatted("\n        0%37s%32zu\n", "step", losses.size());
}

std::string svg_plot(const std::vector<float>& losses) {
  constexpr double left = 70, top = 20, wide = 600, high = 300;
  const std::size_t points = std::clamp<std::size_t>(losses.size(), 2, 300);
  const Curve curve(losses, points);
  std::string svg = R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 700 370" font-family="sans-serif" )"
                    R"(font-size="13" text-anchor="middle"><rect width="700" height="370" fill="white"/>)";
  const auto label = [&](double x, double y, const std::string& text) {
    svg += formatted("\n<text x=\"%g\" y=\"%g\">%s</text>", x, y, text.c_str());
  };
  for (int tick = 0; tick <= 4; ++tick) {
    const double share = tick / 4.0, x = left + share * wide, y = top + share * high;
    svg += formatted("\n<path d=\"M%g %gh%gM%g %gv%g\" stroke=\"#ddd\"/>", left, y, wide, x, top, high);
    label(left - 24, y + 4, formatted("%.3f", curve.loss_at(share)));
    label(x, top + high + 20, formatted("%.0f", share * static_cast<double>(losses.size())));
  }
  label(left + wide / 2, top + high + 42, "step");
  label(18, top + high * 3 / 8, "loss");
  svg += "\n<polyline fill=\"none\" stroke=\"#1f5fa8\" stroke-width=\"2\" points=\"";
  for (std::size_t i = 0; i < points; ++i) {
    const double share = (static_cast<double>(i) + 0.5) / static_cast<double>(points);
    svg += formatted("%.1f,%.1f ", left + share * wide, top + curve.depth_of(i) * high);
  }
  return svg + "\"/>\n</svg>\n";
}

}  // namespace train
