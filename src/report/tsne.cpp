#include <algorithm>
#include <cmath>
#include <span>

#include "base/random.h"
#include "report/plot.h"

namespace hearsay::report {
namespace {

constexpr int64_t kPerplexity = 30;
constexpr int kSteps = 300;
/// At first neighbours attract more strongly, so that clusters form before they spread.
constexpr int kEarlySteps = 100;
constexpr float kExaggeration = 12;

struct Link {
  int32_t to;
  float weight;
};

float dot(const float* a, const float* b, int64_t width) {
  float sum = 0;
#pragma omp simd simdlen(16) reduction(+ : sum)
  for (int64_t k = 0; k < width; ++k) sum += a[k] * b[k];
  return sum;
}

/// Turns similarities, the greatest first, into weights of the given perplexity that sum to `total`.
void weigh(std::span<Link> links, double perplexity, double total) {
  const float nearest = links[0].weight;
  double sum = 0;
  double power = 8;
  // Finds the inverse temperature, 2^power, by bisection.
  for (int halvings = 0; halvings < 12; ++halvings) {
    const double stride = std::ldexp(8.0, -halvings);
    double spread = sum = 0;
    for (const Link& link : links) {
      const double gap = std::exp2(power) * (nearest - link.weight);
      sum += std::exp(-gap);
      spread += gap * std::exp(-gap);
    }
    power += std::log(sum) + spread / sum > std::log(perplexity) ? stride : -stride;
  }
  for (Link& link : links) link.weight = total / sum * std::exp(std::exp2(power) * (link.weight - nearest));
}

std::vector<std::vector<Link>> link_neighbours(std::vector<float> rows, int64_t width, int32_t count) {
  for (int64_t i = 0; i < count; ++i) {
    const std::span row(&rows[i * width], width);
    const float length = std::max(std::sqrt(dot(row.data(), row.data(), width)), 1e-20F);
    for (float& value : row) value /= length;
  }
  const int64_t kept = std::min<int64_t>(3 * kPerplexity, count - 1);
  std::vector<std::vector<Link>> links;
  std::vector<Link> others;
  for (int32_t i = 0; i < count; ++i) {
    others.clear();
    for (int32_t j = 0; j < count; ++j) {
      if (j != i) others.push_back({j, dot(&rows[i * width], &rows[j * width], width)});
    }
    std::ranges::partial_sort(others, others.begin() + kept, std::greater(), &Link::weight);
    weigh(links.emplace_back(others.begin(), others.begin() + kept), kept / 3.0, 0.5 / count);
  }
  return links;
}

/// The force on each point.
Layout forces(const Layout& at, const std::vector<std::vector<Link>>& links, float attraction) {
  const int64_t count = std::ssize(links);
  Layout force{std::vector<float>(count), std::vector<float>(count)};
  const float* x = at.x.data();
  const float* y = at.y.data();
  float* fx = force.x.data();
  float* fy = force.y.data();
  double total = 0;
  for (int64_t i = 0; i < count; ++i) {
    const float xi = x[i];
    const float yi = y[i];
    float sum = 0;
    float own_x = 0;
    float own_y = 0;
#pragma omp simd reduction(+ : sum, own_x, own_y)
    for (int64_t j = 0; j < i; ++j) {
      const float dx = xi - x[j];
      const float dy = yi - y[j];
      const float near = 1 / (1 + dx * dx + dy * dy);
      sum += near;
      own_x += near * near * dx;
      own_y += near * near * dy;
      fx[j] -= near * near * dx;
      fy[j] -= near * near * dy;
    }
    total += 2 * sum;
    fx[i] = own_x;
    fy[i] = own_y;
  }
  for (int64_t i = 0; i < count; ++i) {
    fx[i] /= total;
    fy[i] /= total;
  }
  for (int64_t i = 0; i < count; ++i) {
    float own_x = 0;
    float own_y = 0;
    for (const auto [j, weight] : links[i]) {
      const float dx = x[i] - x[j];
      const float dy = y[i] - y[j];
      const float pull = attraction * weight / (1 + dx * dx + dy * dy);
      own_x += pull * dx;
      own_y += pull * dy;
      fx[j] += pull * dx;
      fy[j] += pull * dy;
    }
    fx[i] -= own_x;
    fy[i] -= own_y;
  }
  return force;
}

/// One coordinate's momentum, with a rate that grows while its direction holds.
struct Motion {
  float step(float force, float rate) {
    gain = force * speed > 0 ? gain + 0.2F : std::max(0.8F * gain, 0.01F);
    return speed = 0.8F * speed + rate * gain * force;
  }

  float speed = 0;
  float gain = 1;
};

}  // namespace

Layout tsne(std::vector<float> rows, int64_t width) {
  const int32_t count = std::ssize(rows) / width;
  Layout at;
  base::Random random;
  for (int32_t i = 0; i < count; ++i) {
    at.x.push_back(1e-3F * (random.uniform() - 0.5F));
    at.y.push_back(1e-3F * (random.uniform() - 0.5F));
  }
  if (count < 2) return at;
  const auto links = link_neighbours(std::move(rows), width, count);
  std::vector<Motion> motions(2 * count);
  for (int step = 0; step < kSteps; ++step) {
    const float attraction = step < kEarlySteps ? kExaggeration : 1;
    const Layout force = forces(at, links, attraction);
    for (int32_t i = 0; i < count; ++i) {
      at.x[i] += motions[2 * i].step(force.x[i], count / attraction);
      at.y[i] += motions[2 * i + 1].step(force.y[i], count / attraction);
    }
  }
  return at;
}

}  // namespace hearsay::report
