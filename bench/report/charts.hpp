// Charts as SVG. They are narrow enough to read on a phone, and take their colours from the page.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "bench/analysis/interval.hpp"

namespace bench {

inline constexpr std::size_t kSeriesStyles = 6;

struct Axis {
  std::string label;  ///< With its unit.
  bool is_logarithmic = false;
  bool from_zero = false;
  std::map<double, std::string> ticks;  ///< Empty takes round numbers.
};

struct Dot {
  double x = 0;
  double y = 0;  ///< NaN leaves a gap in the line.
  std::string tip;
  std::string label;  ///< Drawn beside it.
};

struct Series {
  std::string name;  ///< Empty stays out of the legend.
  std::vector<Dot> dots;
  bool has_marks = true;
  bool has_line = false;
  std::size_t style = std::string::npos;  ///< A colour and a shape; by default, those of its position.
};

/// A dashed vertical line.
struct Marker {
  double x = 0;
  std::string label;
};

struct Plot {
  std::string title;
  Axis x;
  Axis y;
  std::vector<Series> series;
  std::vector<Marker> markers;
  std::string caption;
};

struct Bar {
  std::string label;
  Interval ratio;
  std::string text;
  bool is_reference = false;
};

struct BarChart {
  std::string title;
  std::string axis_label;
  std::vector<Bar> bars;
};

/// HTML figures, with their titles, legends and captions.
std::string plot_figure(const Plot& plot);
/// A long one comes as several figures on one scale.
std::string bar_figure(const BarChart& chart);

/// A whole SVG file.
std::string bar_file(const BarChart& chart);

}  // namespace bench
