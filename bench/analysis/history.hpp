// Each case's times over many nights, with the points where they changed.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "bench/analysis/thresholds.hpp"
#include "bench/records/statistics.hpp"

namespace bench {

struct Point {
  const StoredResult* night = nullptr;
  const CaseResult* result = nullptr;
  double time = 0;
  double fitted = 0;
};

/// A step from one night to the next, or a creep over several.
struct ChangePoint {
  bool is_creep = false;
  std::size_t first = 0;  ///< Among the points: the first night of a step's new level, or of a creep.
  std::size_t last = 0;
  double ratio = 1;
  std::vector<std::string> causes;  ///< What else changed then.
};

/// One of a case's times, night by night.
struct Course {
  TimeOf time = real_time;
  std::vector<Point> points;
  std::vector<ChangePoint> changes;
  std::optional<ChangePoint> latest_jump;  ///< The last night is far slower, and no later one has confirmed it yet.

  [[nodiscard]] bool is_steady() const { return changes.empty() && !latest_jump; }
  [[nodiscard]] double overall_ratio() const { return points.back().time / points.front().time; }
  [[nodiscard]] double fitted_ratio() const { return points.back().fitted / points.front().fitted; }
};

/// One case on one kind of hardware with one set of settings. On a GPU, its course is that of the device's time.
struct Trend : Course {
  std::string name;
  std::string series;  ///< Tells it from the same case's other trends; empty if it has none.
  std::size_t faulty_nights = 0;
  /// Its call, and its call with copies, where they slowed by more than the time inside them and the host explain.
  std::vector<Course> slower_calls;

  [[nodiscard]] bool has_changed() const {
    return !changes.empty() ||
           std::ranges::any_of(slower_calls, [](const Course& call) { return !call.changes.empty(); });
  }
  [[nodiscard]] bool has_jumped() const {
    return latest_jump ||
           std::ranges::any_of(slower_calls, &std::optional<ChangePoint>::has_value, &Course::latest_jump);
  }
};

/// By the dates that they record, and where those tie or are unreadable, by their paths.
void sort_by_date(std::vector<StoredResult>& nights);

/// The trends of the cases that pass, those that slowed most first. They point into `nights`, which are in order.
std::vector<Trend> find_trends(std::span<const StoredResult> nights, const NameFilter& passes,
                               const Thresholds& thresholds);

}  // namespace bench
