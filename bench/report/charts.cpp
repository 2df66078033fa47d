#include "bench/report/charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "bench/report/assets.hpp"
#include "bench/report/escape.hpp"
#include "bench/report/scale.hpp"
#include "kernels/sdk/precision.hpp"

namespace bench {
namespace {

constexpr double kWidth = 380;
constexpr double kPlotHeight = 260;
constexpr double kLeft = 56;
constexpr double kRight = kWidth - 16;
constexpr double kTop = 10;
constexpr double kBottom = kPlotHeight - 42;
constexpr double kBarPitch = 36;

std::string text_at(double x, double y, std::string_view anchor, std::string_view text, std::string_view style = "") {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" class="{}">{}</text>)", x, y, anchor, style,
                     xml_escaped(text));
}

std::string line_between(double x1, double y1, double x2, double y2, std::string_view style) {
  return fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" class="{}"/>)", x1, y1, x2, y2, style);
}

/// Each style has a shape of its own, for print and for readers who see colours differently. When the
/// colours come round again, they meet other shapes.
std::string mark_at(double x, double y, std::size_t style, std::string_view tip) {
  constexpr std::array<std::string_view, kSeriesStyles> kShapes{
      "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0 -9 0", "m-2.5 -2.5h5v5h-5z", "m0 -4.5l4 7.5h-8z",
      "m0 -4.5l4.5 4.5l-4.5 4.5l-4.5 -4.5z",          "m0 4.5l4 -7.5h-8z",  "m-1 -4h2v3h3v2h-3v3h-2v-3h-3v-2h3z"};
  return fmt::format(R"(<path d="M{:.1f} {:.1f}{}" class="mark s{}">{}</path>)", x, y,
                     kShapes.at((style + style / kSeriesStyles) % kSeriesStyles), style % kSeriesStyles,
                     tip.empty() ? "" : "<title>" + xml_escaped(tip) + "</title>");
}

std::string svg(double height, std::string_view title, std::string_view body) {
  return fmt::format(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{}">{}</svg>)", kWidth, height,
                     xml_escaped(title), body);
}

std::string bottom_axis(const Scale& scale, std::string_view label, double top, double bottom) {
  std::string body;
  for (const auto& [value, text] : scale.ticks()) {
    const double x = scale.pixel(value);
    const bool overhangs = x + 3.2 * static_cast<double>(text.size()) > kWidth;
    body += line_between(x, top, x, bottom, "grid") +
            text_at(overhangs ? kWidth : x, bottom + 15, overhangs ? "end" : "middle", text, "faint");
  }
  return body + text_at((kLeft + kRight) / 2, bottom + 34, "middle", label);
}

std::string drawn(const Series& series, std::size_t style, const Scale& x, const Scale& y) {
  std::string path;
  std::string marks;
  char pen = 'M';
  for (const Dot& dot : series.dots) {
    if (std::isnan(dot.y)) pen = 'M';
    if (!x.can_show(dot.x) || !y.can_show(dot.y)) continue;
    const double across = x.pixel(dot.x);
    path += fmt::format("{}{:.1f} {:.1f}", std::exchange(pen, 'L'), across, y.pixel(dot.y));
    if (series.has_marks) marks += mark_at(across, y.pixel(dot.y), style, dot.tip);
    const bool is_right = across > (kLeft + kRight) / 2;
    if (!dot.label.empty())
      marks += text_at(across + (is_right ? -7 : 7), y.pixel(dot.y) + 4, is_right ? "end" : "start", dot.label, "halo");
  }
  return (series.has_line && !path.empty()
              ? fmt::format(R"(<path d="{}" class="line s{}"/>)", path, style % kSeriesStyles)
              : "") +
         marks;
}

std::string shortened(const std::string& label) {
  constexpr std::size_t kLongest = 56;
  return label.size() <= kLongest
             ? label
             : label.substr(0, label.rfind(' ', kLongest / 2)) + " … " +
                   label.substr(std::min(label.size(), label.find(' ', label.size() - kLongest / 2)));
}

/// The body and the height of some of its bars.
std::pair<std::string, double> drawn(const BarChart& chart, std::span<const Bar> bars) {
  constexpr double kStart = 8;
  constexpr double kRoomForText = 76;
  std::vector<double> values{1};
  for (const Bar& bar : chart.bars) values.push_back(std::min(bar.ratio.high, 2 * bar.ratio.value));
  const Scale scale({.from_zero = true}, values, kStart, kWidth - kRoomForText);
  const double bottom = kBarPitch * static_cast<double>(bars.size()) + 4;
  std::string body = bottom_axis(scale, shortened(chart.axis_label), 0, bottom);
  double top = 0;
  for (const Bar& bar : bars) {
    body += text_at(kStart, top + 14, "start", shortened(bar.label), "halo");
    body += fmt::format(R"(<rect x="{}" y="{}" width="{:.1f}" height="13" class="mark {}"/>)", kStart, top + 19,
                        std::max(1.0, scale.pixel(bar.ratio.value) - kStart), bar.is_reference ? "reference" : "s0");
    body += line_between(scale.pixel(bar.ratio.low), top + 25.5, scale.pixel(bar.ratio.high), top + 25.5, "whisker");
    body += text_at(scale.pixel(bar.ratio.high) + 5, top + 30, "start", bar.text, "halo");
    top += kBarPitch;
  }
  return {body, bottom + 42};
}

}  // namespace

std::string plot_figure(const Plot& plot) {
  std::vector<double> xs;
  std::vector<double> ys;
  for (const Series& series : plot.series) {
    std::ranges::transform(series.dots, std::back_inserter(xs), &Dot::x);
    std::ranges::transform(series.dots, std::back_inserter(ys), &Dot::y);
  }
  const Scale x(plot.x, xs, kLeft, kRight);
  const Scale y(plot.y, ys, kBottom, kTop);
  std::string body = bottom_axis(x, plot.x.label, kTop, kBottom);
  for (const auto& [value, text] : y.ticks())
    body += line_between(kLeft, y.pixel(value), kRight, y.pixel(value), "grid") +
            text_at(kLeft - 5, y.pixel(value) + 4, "end", text, "faint");
  body += fmt::format(R"svg(<g transform="rotate(-90)">{}</g>)svg",
                      text_at(-(kTop + kBottom) / 2, 12, "middle", plot.y.label));

  std::string legend;
  for (std::size_t i = 0; i < plot.series.size(); ++i) {
    const Series& series = plot.series[i];
    const std::size_t style = series.style == std::string::npos ? i : series.style;
    body += drawn(series, style, x, y);
    if (series.name.empty()) continue;
    legend += fmt::format(R"(<li><svg viewBox="0 0 12 12" aria-hidden="true">{}</svg>{}</li>)",
                          series.has_marks ? mark_at(6, 6, style, "")
                                           : line_between(0, 6, 12, 6, fmt::format("line s{}", style % kSeriesStyles)),
                          xml_escaped(series.name));
  }
  double label_height = kBottom + 8;  // Rising series leave the bottom free.
  for (const Marker& marker : plot.markers) {
    const double across = x.pixel(marker.x);
    const bool is_right = across > (kLeft + kRight) / 2;
    label_height -= 14;
    body += line_between(across, kTop, across, kBottom, "marker") +
            text_at(across + (is_right ? -4 : 4), label_height, is_right ? "end" : "start", marker.label, "halo");
  }
  return fmt::format(R"(<figure><h3>{}</h3>{}<ul class="legend">{}</ul><figcaption>{}</figcaption></figure>)",
                     xml_escaped(plot.title), svg(kPlotHeight, plot.title, body), legend, xml_escaped(plot.caption));
}

std::string bar_figure(const BarChart& chart) {
  constexpr std::size_t kMostBars = 18;
  std::string figures;
  for (std::span<const Bar> rest = chart.bars; !rest.empty();) {
    const std::size_t count = ceil_div(rest.size(), ceil_div(rest.size(), kMostBars));
    const auto [body, height] = drawn(chart, rest.first(count));
    figures += fmt::format("<figure><h3>{}</h3>{}</figure>", figures.empty() ? xml_escaped(chart.title) : "(continued)",
                           svg(height, chart.title, body));
    rest = rest.subspan(count);
  }
  return figures;
}

std::string bar_file(const BarChart& chart) {
  constexpr double kTitleHeight = 26;
  const auto [body, height] = drawn(chart, chart.bars);
  return fmt::format(
      R"svg(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1}" width="{2}"><style>{3}</style>)svg"
      R"svg(<rect width="{0}" height="{1}" class="ground"/>{4}<g transform="translate(0 {5})">{6}</g></svg>)svg"
      "\n",
      kWidth, height + kTitleHeight, kWidth * 1.5, kChartStyle, text_at(8, 17, "start", chart.title, "title"),
      kTitleHeight, body);
}

}  // namespace bench
