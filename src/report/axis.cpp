#include "report/axis.h"

#include <algorithm>
#include <cmath>

#include "base/format.h"

namespace hearsay::report {

Axis Axis::linear(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !(std::abs(value) < 1e300); });
  if (values.empty()) values = {0, 1};
  auto [least, most] = std::ranges::minmax(values);
  if (most - least <= 1e-5 * std::abs(most)) {
    most = most == 0 ? 1 : most;
    least = std::min(least, most - std::abs(most) / 5);
  }
  const double decade = std::pow(10, std::floor(std::log10((most - least) / 6)));
  double step = decade;
  for (const double multiple : {2, 5, 10}) step = (most - least) / step > 6 ? multiple * decade : step;
  // Counts, such as epochs, have no tick between them.
  if (most > 1 && std::ranges::all_of(values, [](double value) { return value == std::round(value); })) {
    step = std::max(step, 1.0);
  }
  const int64_t first = std::floor(least / step + 1e-9);
  const int64_t last = std::ceil(most / step - 1e-9);
  Axis axis{.low = first * step, .high = last * step};
  const int decimals = std::max(0.0, -std::floor(std::log10(step) + 1e-9));
  for (int64_t i = first; i <= last; ++i) {
    const bool plain = decimals <= 4 && step < 1e6;
    axis.ticks.emplace_back(i * step,
                            plain ? base::format("{:.{}f}", i * step, decimals) : base::format("{:g}", i * step));
  }
  return axis;
}

Axis Axis::logarithmic(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value) || value <= 0; });
  if (values.empty()) values = {1};
  const auto [least, most] = std::ranges::minmax(values);
  const int first = std::floor(std::log10(least) + 1e-9);
  const int last = std::max<int>(first + 1, std::ceil(std::log10(most) - 1e-9));
  Axis axis{.low = std::pow(10, first), .high = std::pow(10, last), .is_logarithmic = true};
  for (int power = first; power <= last; ++power) {
    axis.ticks.emplace_back(std::pow(10, power), base::format("{:g}", std::pow(10, power)));
  }
  return axis;
}

Axis Axis::of_categories(const std::vector<std::string>& names) {
  Axis axis{.low = -0.5, .high = std::max<double>(names.size(), 1) - 0.5};
  for (const std::string& name : names) axis.ticks.emplace_back(axis.ticks.size(), name);
  return axis;
}

double Axis::share(double value) const {
  return is_logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
}

}  // namespace hearsay::report
