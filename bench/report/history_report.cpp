#include "bench/report/history_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "bench/report/charts.hpp"
#include "bench/report/html.hpp"
#include "bench/report/output.hpp"
#include "bench/report/units.hpp"
#include "bench/support/mapped.hpp"
#include "bench/support/text.hpp"

namespace bench {
namespace {

constexpr std::size_t kLeastNights = 4;

std::string day_of(const StoredResult& night) { return night.result.context.date.substr(0, 10); }

std::string night_name(const StoredResult& night) {
  return fmt::format("{} ({})", day_of(night), std::filesystem::path(night.path).filename().string());
}
std::string night_name(const Point& point) { return night_name(*point.night); }

/// Of a trend or a loss.
std::string title_of(const auto& subject) {
  return subject.series.empty() ? subject.name : subject.name + " on " + subject.series;
}

std::string described(const Loss& loss) {
  const std::string reason = loss.reason.empty() ? "" : ": " + loss.reason;
  if (loss.has_vanished())
    return fmt::format("vanished on {}{}", night_name(*loss.since), reason.empty() ? "" : "; it is skipped" + reason);
  return fmt::format("{}{} since {}{}", loss.was_measured ? "" : "always ", to_string(loss.status),
                     night_name(*loss.since), reason);
}

Paragraph loss_list(std::span<const Loss> losses) {
  Paragraph paragraph;
  for (const Loss& loss : losses)
    paragraph.lines.insert(paragraph.lines.end(), {title_of(loss), "    " + described(loss)});
  return paragraph;
}

/// Of one of a trend's slower calls.
std::string time_name(const Course& call) { return call.time == call_time ? "call time" : "time with copies"; }

/// The case's own first.
std::vector<const Course*> courses_of(const Trend& trend) {
  std::vector<const Course*> courses{&trend};
  for (const Course& call : trend.slower_calls) courses.push_back(&call);
  return courses;
}

std::string described(const Course& course, const ChangePoint& change) {
  const std::string when =
      change.is_creep
          ? fmt::format("creep of {:+.1f}% a night from {} to {}",
                        100 * (std::pow(change.ratio, 1 / static_cast<double>(change.last - change.first)) - 1),
                        night_name(course.points[change.first]), night_name(course.points[change.last]))
          : "step on " + night_name(course.points[change.first]);
  return fmt::format("{}{} {}: {}; {}", course.time == real_time ? "" : time_name(course) + " ",
                     format_ratio(change.ratio), change.ratio > 1 ? "slower" : "faster", when,
                     change.causes.empty() ? "nothing recorded changed" : "changed: " + join(change.causes, "; "));
}

std::string sparkline(const Trend& trend) {
  constexpr std::size_t kWidth = 14;
  constexpr double kLeastRange = 0.1;  // So that a steady case looks flat.
  constexpr std::array<std::string_view, 8> kBars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const auto [least, most] = std::ranges::minmax(trend.points, {}, &Point::time);
  const double range = std::max(kLeastRange, std::log(most.time / least.time));
  const std::size_t width = std::min(kWidth, trend.points.size());
  std::string line;
  for (std::size_t i = 1; i <= width; ++i) {
    const double time = trend.points[i * trend.points.size() / width - 1].time;
    line += kBars.at(std::lround(std::log(time / least.time) / range * (kBars.size() - 1)));
  }
  return line;
}

Paragraph summary_of(const HistoryReport& report) {
  const auto changed = std::ranges::count_if(report.trends, &Trend::has_changed);
  const auto jumped = std::ranges::count_if(report.trends, &Trend::has_jumped);
  const auto vanished = std::ranges::count_if(report.losses, &Loss::has_vanished);
  std::vector<std::string> news;
  for (const auto& [count, what] : {std::pair{changed, "changed"},
                                    {jumped, "jumped in the latest result"},
                                    {vanished, "vanished"},
                                    {std::ssize(report.losses) - vanished, "wrong or failed"}}) {
    if (count > 0) news.push_back(fmt::format("{} {}", count, what));
  }
  Paragraph summary{
      {fmt::format("{} from {} to {}, {}: {}.", counted(report.nights.size(), "result"), day_of(report.nights.front()),
                   day_of(report.nights.back()), counted(report.trends.size(), "case"),
                   news.empty() ? "no change found" : join(news, ", "))},
      Tone::heading};
  if (report.nights.size() < kLeastNights)
    summary.lines.push_back(fmt::format("Finding a change takes at least {} results.", kLeastNights));
  return summary;
}

Table trend_table(std::span<const Trend> trends) {
  Table table{{{"results"}, {"latest"}, {"overall"}, {"trend", false}, {"case", false}}};
  for (const Trend& trend : trends) {
    Row row{{std::to_string(trend.points.size()), format_time(trend.points.back().time),
             format_ratio(trend.overall_ratio()), sparkline(trend), title_of(trend)}};
    row.sort_keys = {static_cast<double>(trend.points.size()), trend.points.back().time, trend.overall_ratio()};
    table.rows.push_back(std::move(row));
  }
  return table;
}

Paragraph findings_of(const Trend& trend) {
  Paragraph paragraph{{title_of(trend)}};
  for (const Course* course : courses_of(trend)) {
    for (const ChangePoint& change : course->changes) paragraph.lines.push_back("    " + described(*course, change));
    if (const auto& jump = course->latest_jump)
      paragraph.lines.push_back("    not yet confirmed by a later result: " + described(*course, *jump));
  }
  if (trend.faulty_nights > 0)
    paragraph.lines.push_back("    wrong or failed in " + counted(trend.faulty_nights, "result"));
  return paragraph;
}

Plot plot_of(const std::string& title, const Course& course, std::span<const StoredResult> nights) {
  const double unit = course.points.back().time >= 1e6 ? 1e6 : 1e3;
  const auto place = [&](const Point& point) { return static_cast<double>(point.night - nights.data()); };
  Plot plot{course.time == real_time ? title : title + ", " + time_name(course),
            {"result, by date"},
            {unit == 1e6 ? "time (ms)" : "time (µs)"}};
  for (const std::size_t i : {std::size_t{0}, course.points.size() / 2, course.points.size() - 1})
    plot.x.ticks[place(course.points[i])] = day_of(*course.points[i].night);
  plot.series = {{.name = "measured"}, {.name = "fitted", .has_marks = false, .has_line = true}};
  for (const Point& point : course.points) {
    plot.series[0].dots.push_back(
        {place(point), point.time / unit, night_name(point) + ": " + format_time(point.time)});
    plot.series[1].dots.push_back({place(point), point.fitted / unit});
  }
  for (const ChangePoint& change : course.changes) {
    plot.markers.push_back(
        {place(course.points[change.first]), (change.is_creep ? "creep " : "step ") + format_ratio(change.ratio)});
    plot.caption += described(course, change) + ". ";
  }
  return plot;
}

Json point_row(const Point& point) {
  const Context& context = point.night->result.context;
  return {{"date", context.date},
          {"file", point.night->path},
          {"commit", context.commit},
          {"time_ns", point.time},
          {"fitted_ns", point.fitted}};
}

Json course_row(const Course& course) {
  const auto change_row = [&](const ChangePoint& change) {
    Json row{{"kind", change.is_creep ? "creep" : "step"}, {"ratio", change.ratio}, {"changed", change.causes}};
    row.update(point_row(course.points[change.first]));
    if (change.is_creep) row["until"] = course.points[change.last].night->result.context.date;
    return row;
  };
  return {{"ratio", course.overall_ratio()},
          {"fitted_ratio", course.fitted_ratio()},
          {"latest_jump", course.latest_jump ? change_row(*course.latest_jump) : Json()},
          {"changes", mapped(course.changes, change_row)},
          {"points", mapped(course.points, point_row)}};
}

Json loss_row(const Loss& loss) {
  return {{"name", loss.name},
          {"series", loss.series},
          {"status", loss.has_vanished() ? "vanished" : to_string(loss.status)},
          {"date", loss.since->result.context.date},
          {"file", loss.since->path},
          {"change", described(loss)}};
}

}  // namespace

Document HistoryReport::document() const {
  Document document{summary_of(*this)};
  if (!losses.empty()) document.emplace_back(loss_list(losses));
  for (const Trend& trend : trends) {
    if (Paragraph found = findings_of(trend); found.lines.size() > 1) document.emplace_back(std::move(found));
  }
  if (!trends.empty()) document.emplace_back(trend_table(trends));
  return document;
}

std::string HistoryReport::json() const {
  Json cases = Json::array();
  for (const Trend& trend : trends) {
    Json& row = cases.emplace_back(
        Json{{"name", trend.name}, {"series", trend.series}, {"faulty_results", trend.faulty_nights}});
    row.update(course_row(trend));
    for (const Course& call : trend.slower_calls) row[call.time == call_time ? "call" : "copy"] = course_row(call);
  }
  return dump_by_rows({{"results", nights.size()}, {"cases", std::move(cases)}, {"lost", mapped(losses, loss_row)}});
}

std::string HistoryReport::csv() const {
  Json rows = Json::array();
  for (const Trend& trend : trends) {
    const std::size_t first = rows.size();
    for (const Point& point : trend.points)
      rows.emplace_back(point_row(point)).update({{"name", trend.name}, {"series", trend.series}});
    for (const Course* course : courses_of(trend)) {
      for (const ChangePoint& change : course->changes)
        rows[first + change.first]["change"].push_back(described(*course, change));
    }
  }
  for (const Loss& loss : losses) rows.push_back(loss_row(loss));
  return csv_of(rows, "name,series,date,file,commit,time_ns,fitted_ns,change");
}

std::string HistoryReport::html() const {
  constexpr std::size_t kMostSteadyCharts = 24;
  Page page("bench: history");
  page.lead(join(summary_of(*this).lines, " "));
  if (!losses.empty()) page.section("Cases without a time").add({loss_list(losses)});
  std::vector<std::string> changed;
  std::vector<std::string> steady;
  bool is_cut = false;
  for (const Trend& trend : trends) {
    const bool is_steady = !trend.has_changed() && !trend.has_jumped();
    if (is_steady && steady.size() == kMostSteadyCharts) {
      is_cut = true;
      continue;
    }
    for (const Course* course : courses_of(trend))
      (is_steady ? steady : changed).push_back(plot_figure(plot_of(title_of(trend), *course, nights)));
  }
  if (!changed.empty())
    page.section("Changes", "A dashed line marks the first result of a new level or of a creep.").figures(changed);
  if (!steady.empty()) {
    page.section("Steady cases", is_cut ? fmt::format("The first {}; --filter picks others.", steady.size()) : "")
        .figures(steady);
  }
  page.section("All cases", "Overall is the last time over the first.").sortable(trend_table(trends));
  return page.text();
}

}  // namespace bench
