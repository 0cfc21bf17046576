#include "report/plot.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/format.h"
#include "report/axis.h"
#include "report/markup.h"

namespace hearsay::report {
namespace {

using Kind = Plot::Kind;

// Narrow enough that the type can still be read on a phone.
constexpr double kWidth = 440;
constexpr double kEm = 12;
constexpr double kBarRow = 28;
constexpr const char* kGrey = "#8a94a1";
/// After Okabe and Ito's colours, which stay apart for colour-blind readers.
constexpr std::array kColours{"#2563a8", "#e08a00", "#009e73", "#cc5c9a", "#56b4e9", "#d54a00", "#6b4fa0", "#7d7a16"};

class Drawing {
 public:
  explicit Drawing(const Plot& plot) : plot_(plot) {
    choose_axes();
    if (plot.series.size() > 1) draw_legend();
    if (plot.kind == Kind::kBars) {
      draw_rows();
    } else if (plot.kind == Kind::kMap) {
      height_ = bottom_ = top_ + 0.8 * kWidth;
    } else {
      draw_axes();
    }
    for (size_t s = 0; s < plot.series.size(); ++s) plot.kind == Kind::kBars ? draw_bars(s) : draw_series(s);
  }

  std::string svg() const {
    return base::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1:.0f}" class="{2}" role="img" aria-label="{3}" )"
        R"(font-family="system-ui, Helvetica, Arial, sans-serif" font-size="{4}" fill="#46505c">)"
        R"(<rect width="{0}" height="{1:.0f}" fill="#fff"/>{5}</svg>)",
        kWidth, height_, plot_.kind == Kind::kMap ? "map" : "plot", escaped(plot_.title), kEm, marks_);
  }

 private:
  template <class... Args>
  void add(std::format_string<Args...> format, Args&&... args) {
    marks_ += base::format(format, std::forward<Args>(args)...);
  }

  void text(double x, double y, const char* anchor, std::string_view words, int degrees = 0) {
    add(R"svg(<text transform="translate({:.1f} {:.1f}) rotate({})" dy=".35em" text-anchor="{}">{}</text>)svg", x, y,
        degrees, anchor, escaped(words));
  }

  void line(double x1, double y1, double x2, double y2, const char* stroke) {
    add(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="{}"/>)", x1, y1, x2, y2, stroke);
  }

  const char* colour(size_t s) const { return plot_.series[s].is_guide ? kGrey : kColours[s % kColours.size()]; }
  double across(const Axis& axis, double value) const { return left_ + axis.share(value) * (right_ - left_); }
  double up(double value) const { return bottom_ - y_.share(value) * (bottom_ - top_); }
  bool is_drawn(const Point& point) const { return std::isfinite(x_.share(point.x)) && std::isfinite(point.y); }

  std::string tip(const Series& series, const Point& point) const {
    const std::string& name = point.label.empty() ? series.name : point.label;
    if (plot_.kind == Kind::kMap) return "<title>" + escaped(name) + "</title>";
    return base::format("<title>{}{}{:.4g}</title>", escaped(name), name.empty() ? "" : ": ", point.y);
  }

  void choose_axes() {
    std::vector<double> xs;
    std::vector<double> ys(plot_.kind == Kind::kBars ? 1 : 0);
    for (const Series& series : plot_.series) {
      for (const Point& point : series.points) {
        xs.push_back(point.x);
        ys.insert(ys.end(), {point.y, std::isnan(point.low) ? point.y : point.low,
                             std::isnan(point.high) ? point.y : point.high});
      }
    }
    x_ = !plot_.categories.empty() ? Axis::of_categories(plot_.categories)
         : plot_.log_x             ? Axis::logarithmic(xs)
                                   : Axis::linear(xs);
    y_ = Axis::linear(ys);
    if (plot_.kind != Kind::kMap || xs.empty()) return;
    x_ = {std::ranges::min(xs) - 1, std::ranges::max(xs) + 1};
    y_ = {std::ranges::min(ys) - 1, std::ranges::max(ys) + 1};
  }

  void draw_legend() {
    double x = 4;
    for (size_t s = 0; s < plot_.series.size(); ++s) {
      const std::string name = shortened(plot_.series[s].name, 32);
      if (name.empty()) continue;
      const double width = 28 + kEm * width_of(name);
      if (x > 4 && x + width > kWidth + 12) std::tie(x, top_) = std::pair(4, top_ + 18);
      add(R"(<circle cx="{:.1f}" cy="{:.1f}" r="4.5" fill="{}"/>)", x + 5, top_, colour(s));
      text(x + 14, top_, "start", name);
      x += width;
    }
    top_ += 22;
  }

  static double widest(const Axis& axis) {
    double ems = 0;
    for (const auto& [value, name] : axis.ticks) ems = std::max(ems, width_of(name));
    return ems;
  }

  void draw_axes() {
    left_ = 28 + kEm * widest(y_);
    bottom_ = top_ + 190;
    for (const auto& [value, name] : y_.ticks) {
      line(left_, up(value), right_, up(value), value == y_.low ? kGrey : "#e6e9ed");
      text(left_ - 6, up(value), "end", name);
    }
    const double room = (right_ - left_) / kEm / x_.ticks.size();
    const bool slanted = widest(x_) + 0.4 > room;
    const size_t stride = slanted ? std::ceil(1.6 / room) : 1;
    for (size_t i = 0; i < x_.ticks.size(); i += stride) {
      const double x = across(x_, x_.ticks[i].first);
      line(x, bottom_, x, bottom_ + 4, kGrey);
      text(x, bottom_ + 13, slanted ? "end" : "middle", shortened(x_.ticks[i].second, slanted ? 9 : room),
           slanted ? -45 : 0);
    }
    height_ = bottom_ + 42 + (slanted ? 0.7 * kEm * std::min(widest(x_), 9.0) : 0);
    text((left_ + right_) / 2, height_ - 9, "middle", plot_.x_label);
    text(9, (top_ + bottom_) / 2, "middle", plot_.y_label, -90);
  }

  void draw_series(size_t s) {
    const Series& series = plot_.series[s];
    // Series that share a category stand a little apart, or one's whisker would hide another's.
    const double apart = plot_.categories.empty() ? 0 : std::min(5.0, 20.0 / plot_.series.size());
    const double shift = apart * (s - (plot_.series.size() - 1) / 2.0);
    const bool joined = plot_.kind == Kind::kLines || series.is_guide;
    const double radius = plot_.kind == Kind::kMap ? 2.2 : joined && series.points.size() > 12 ? 1.8 : 3.2;
    add(R"(<g fill="{}"{}>)", colour(s), plot_.kind == Kind::kMap ? R"( fill-opacity=".75")" : "");
    std::string path;
    for (const Point& point : series.points) {
      if (!is_drawn(point)) continue;
      const double x = across(x_, point.x) + shift;
      path += base::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', x, up(point.y));
      if (series.is_guide) continue;
      if (std::isfinite(point.high - point.low)) line(x, up(point.low), x, up(point.high), colour(s));
      add(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}">{}</circle>)", x, up(point.y), radius, tip(series, point));
      if (plot_.shows_labels) text(x - 6, up(point.y) + (up(point.y) < top_ + 14 ? 9 : -9), "end", point.label);
    }
    if (joined && !path.empty()) {
      add(R"(<path d="{}" fill="none" stroke="{}" pointer-events="none" {}/>)", path, colour(s),
          series.is_guide ? R"(stroke-dasharray="4 4")" : R"(stroke-width="1.8" stroke-linejoin="round")");
    }
    add("</g>");
  }

  void draw_rows() {
    const double ems = std::min(widest(x_), 15.0);
    left_ = 12 + kEm * ems;
    right_ = kWidth - 52;
    bottom_ = top_ + kBarRow * x_.ticks.size();
    height_ = bottom_ + 38;
    for (const auto& [row, name] : x_.ticks) text(left_ - 8, top_ + kBarRow * (row + 0.5), "end", shortened(name, ems));
    for (const auto& [value, name] : y_.ticks) {
      line(across(y_, value), top_, across(y_, value), bottom_, value == 0 ? kGrey : "#e6e9ed");
      text(across(y_, value), bottom_ + 11, "middle", name);
    }
    text((left_ + right_) / 2, height_ - 9, "middle", plot_.y_label);
  }

  void draw_bars(size_t s) {
    for (const Point& point : plot_.series[s].points) {
      if (!is_drawn(point)) continue;
      const double middle = top_ + kBarRow * (point.x + 0.5);
      const auto [begin, end] = std::ranges::minmax({across(y_, 0), across(y_, point.y)});
      add(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="16" rx="2" fill="{}" fill-opacity=".8">{}</rect>)",
          begin, middle - 8, end - begin, colour(s), tip(plot_.series[s], point));
      if (std::isfinite(point.high - point.low)) {
        add(R"(<path d="M{:.1f} {:.1f}v8v-4H{:.1f}v-4v8" fill="none" stroke="#1d2530"/>)", across(y_, point.low),
            middle - 4, across(y_, point.high));
      }
      const int decimals = std::clamp(3 - std::floor(std::log10(y_.high - y_.low) + 0.7), 0.0, 4.0);
      text(kWidth - 2, middle, "end", base::format("{:.{}f}", point.y, decimals));
    }
  }

  const Plot& plot_;
  Axis x_;
  Axis y_;
  double left_ = 8;
  double right_ = kWidth - 16;
  double top_ = 10;
  double bottom_ = 0;
  double height_ = 0;
  std::string marks_;
};

}  // namespace

std::string Plot::svg() const { return Drawing(*this).svg(); }

Table Plot::data() const {
  Table table{
      .title = title,
      .header = {"series", x_label.empty() ? "x" : x_label, y_label.empty() ? "y" : y_label, "low", "high", "label"}};
  for (const Series& one : series) {
    for (const Point& point : one.points) {
      table.rows.push_back({one.name, categories.empty() ? Cell::number(point.x) : categories.at(point.x),
                            Cell::number(point.y), Cell::number(point.low), Cell::number(point.high), point.label});
    }
  }
  return table;
}

}  // namespace hearsay::report
