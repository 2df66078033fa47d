#include "bench/analysis/history.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <map>

#include "bench/analysis/change.hpp"
#include "bench/analysis/day_spread.hpp"
#include "bench/analysis/differences.hpp"
#include "bench/analysis/segments.hpp"
#include "bench/records/hardware.hpp"
#include "bench/records/statistics.hpp"
#include "bench/support/mapped.hpp"

namespace bench {
namespace {

constexpr double kLeastNoise = 0.003;
constexpr double kHostDeviations = 2;

std::time_t instant_of(const std::string& date) {
  for (const char* format : {"%Y-%m-%dT%T%z", "%Y-%m-%dT%T", "%Y-%m-%d %T", "%m/%d/%y %T", "%Y/%m/%d-%T", "%Y-%m-%d"}) {
    std::tm parts{};
    if (strptime(date.c_str(), format, &parts) == nullptr) continue;
    const auto offset = parts.tm_gmtoff;
    return timegm(&parts) - offset;
  }
  return 0;
}

bool continues(const Trend& trend, const Context& context, const CaseResult& result) {
  const Context& earlier = trend.points.front().night->result.context;
  return earlier.is_foreign() == context.is_foreign() &&
         why_not_comparable(earlier, context, result.on_gpu()).empty() &&
         why_not_one_card(*trend.points.back().result, result).empty();
}

/// To the trend among the case's that it continues, or else to a new one.
void add_point(const StoredResult& night, const CaseResult& result, std::vector<Trend>& trends) {
  const Context& context = night.result.context;
  auto trend = std::ranges::find_if(trends, [&](const Trend& each) { return continues(each, context, result); });
  if (trend == trends.end())
    trend = trends.insert(
        trend, {{}, result.name, result.card.empty() ? device_and_settings(context, result.on_gpu()) : result.card});
  trend->points.push_back(
      {&night, &result, context.is_foreign() ? median(times(result, real_time)) : typical_time(result)});
}

std::vector<std::string> causes_between(const Point& before, const Point& after) {
  const CasePair pair{before.result, after.result};
  std::vector<std::string> causes =
      setup_differences(before.night->result.context, after.night->result.context, {&pair, 1});
  std::ranges::move(case_differences(*before.result, *after.result), std::back_inserter(causes));
  return causes;
}

/// Nights cannot agree better than the rounds of one night do.
double least_noise_of(const Course& course) {
  std::vector<double> errors;
  for (const Point& point : course.points) {
    const std::vector<double> rounds = logarithms(times(*point.result, course.time));
    errors.push_back(standard_deviation(rounds) / std::sqrt(static_cast<double>(rounds.size())));
  }
  return std::max(course.time == real_time ? kLeastNoise : kLeastCallDeviation, median(errors));
}

void note_latest_jump(Course& course, double threshold) {
  constexpr double kClearInMedianMisses = 9;  // About six standard deviations.
  const std::size_t last = course.points.size() - 1;
  if (last < 2) return;
  const double usual_miss =
      median(mapped(course.points, [](const Point& point) { return std::abs(std::log(point.time / point.fitted)); }));
  const double ratio = course.points[last].time / std::max(course.points[last].fitted, course.points[last - 1].time);
  if (ratio > 1 + threshold && std::log(ratio) > kClearInMedianMisses * std::max(usual_miss, least_noise_of(course)))
    course.latest_jump = {false, last, last, ratio, causes_between(course.points[last - 1], course.points[last])};
}

void fit(Course& course, std::optional<double> threshold, double false_alarms) {
  const auto values = logarithms(mapped(course.points, &Point::time));
  const std::vector<Segment> segments = find_segments(values, least_noise_of(course), false_alarms);
  const auto note = [&](bool is_creep, std::size_t first, std::size_t last, double shift) {
    if (!threshold || std::abs(shift) <= std::log1p(*threshold)) return;
    course.changes.push_back({is_creep, first, last, std::exp(shift),
                              causes_between(course.points[is_creep ? first : first - 1], course.points[last])});
  };
  for (std::size_t i = 0; i < segments.size(); ++i) {
    const Segment& segment = segments[i];
    for (std::size_t night = segment.first; night <= segment.last; ++night)
      course.points[night].fitted =
          std::exp(segment.start + segment.slope * static_cast<double>(night - segment.first));
    if (i > 0) note(false, segment.first, segment.first, segment.start - segments[i - 1].end());
    note(true, segment.first, segment.last, segment.end() - segment.start);
  }
  // Steps that are each under the threshold add up to a creep as well.
  if (course.changes.empty()) note(true, 0, values.size() - 1, segments.back().end() - segments.front().start);
  if (threshold) note_latest_jump(course, *threshold);
}

/// Whether a call slowed by more than the time inside it did, and than a slower host explains.
bool is_own_slowdown(const Course& call, const Course& inner, const ChangePoint& change, double threshold) {
  const std::size_t from = change.is_creep ? change.first : change.first - 1;
  const Point& before = call.points[from];
  const Point& after = call.points[change.last];
  const Context& old = before.night->result.context;
  const Context& now = after.night->result.context;
  if (call.time == copy_time && old.settings.host_memory != now.settings.host_memory) return false;
  const double inner_growth = std::max({0.0, inner.points[change.last].time - inner.points[from].time,
                                        inner.points[change.last].fitted - inner.points[from].fitted});
  const double drift =
      host_drift_of({before.result, after.result}, {.same_host = same_cpu(old.machine, now.machine)}, call.time);
  // A host can stay slower for many nights, which the nights' own scatter does not show.
  const double usual = kHostDeviations * day_spread_of(*before.result, call.time).deviation;
  const double own_growth = before.fitted * (change.ratio - std::exp(drift + usual)) - inner_growth;
  return own_growth > std::max(kLeastCallGrowth, threshold * before.fitted);
}

void add_slower_calls(Trend& trend, double threshold, double false_alarms) {
  Course inner{real_time, trend.points};
  for (const TimeOf time : {call_time, copy_time}) {
    Course call{time, trend.points};
    for (Point& point : call.points) point.time = typical_time(*point.result, time);
    fit(call, threshold, false_alarms / 2);
    const auto is_explained = [&](const ChangePoint& each) { return !is_own_slowdown(call, inner, each, threshold); };
    std::erase_if(call.changes, is_explained);
    if (call.latest_jump && is_explained(*call.latest_jump)) call.latest_jump.reset();
    if (!call.is_steady()) trend.slower_calls.push_back(call);
    inner = std::move(call);
  }
}

}  // namespace

void sort_by_date(std::vector<StoredResult>& nights) {
  std::ranges::sort(nights, {}, [](const StoredResult& night) {
    return std::pair(instant_of(night.result.context.date), night.path);
  });
}

std::vector<Trend> find_trends(std::span<const StoredResult> nights, const NameFilter& passes,
                               const Thresholds& thresholds) {
  std::map<std::string, std::vector<Trend>> by_name;
  std::map<std::string, std::size_t> faults;
  for (const StoredResult& night : nights) {
    for (const CaseResult& result : night.result.cases) {
      if (result.is_fault()) ++faults[result.name];
      if (!result.rounds.empty()) add_point(night, result, by_name[result.name]);
    }
  }
  std::vector<Trend> trends;
  for (auto& [name, candidates] : by_name) {
    if (candidates.size() == 1) candidates.front().series.clear();
    if (passes(name)) std::ranges::move(candidates, std::back_inserter(trends));
  }
  for (Trend& trend : trends) {
    trend.faulty_nights = faults[trend.name];
    std::optional<double> threshold = thresholds.of(trend.name);
    const bool is_foreign = trend.points.front().night->result.context.is_foreign();
    if (threshold && is_foreign) threshold = std::max(*threshold, thresholds.foreign_noise().value_or(0));
    const double false_alarms = kFalseAlarmBudget / static_cast<double>(trends.size());
    fit(trend, threshold, false_alarms);
    if (threshold && !is_foreign && trend.points.front().result->on_gpu())
      add_slower_calls(trend, *threshold, false_alarms);
  }
  std::ranges::stable_sort(trends, {},
                           [](const Trend& each) { return std::pair(!each.has_changed(), -each.overall_ratio()); });
  return trends;
}

}  // namespace bench
