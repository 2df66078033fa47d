#include "bench/report/ranking_plots.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bench/analysis/break_even.hpp"
#include "bench/records/name_parts.hpp"
#include "bench/report/ranking_report.hpp"
#include "bench/report/units.hpp"
#include "bench/support/mapped.hpp"
#include "bench/support/text.hpp"

namespace bench {
namespace {

std::vector<std::size_t> shown_machines(const Ranking& ranking) {
  std::vector<std::size_t> shown = ranking.order();
  std::erase(shown, ranking.reference);
  shown.insert(shown.begin(), ranking.reference);
  shown.resize(std::min(shown.size(), kSeriesStyles - 1));
  return shown;
}

/// One operation's problems, with the measure of their size.
struct Sweep {
  std::string group;
  std::vector<std::string> problems;
  bool counts_bytes = true;

  [[nodiscard]] double size(const Timing& timing) const {
    return counts_bytes ? timing.result->bytes : timing.result->flops;
  }

  [[nodiscard]] Series series(const std::string& name, const Timings& timings) const {
    Series series{name};
    for (const std::string& problem : problems) {
      const std::optional<Timing> timing = timings.of(problem);
      if (timing && size(*timing) > 0)
        series.dots.push_back(
            {size(*timing), size(*timing) / timing->time.value, problem + ": " + time_with_range(timing->time)});
    }
    std::ranges::sort(series.dots, {}, &Dot::x);
    // Unlike shapes of much the same size would make a line zigzag.
    series.has_line = std::ranges::adjacent_find(
                          series.dots, [](const Dot& a, const Dot& b) { return b.x < 1.3 * a.x; }) == series.dots.end();
    return series;
  }

  /// Marks the break-even if the sizes bracket it, and returns a sentence.
  std::string mark(const Timings& cpu, const Timings& gpu, const std::string& condition, Plot& plot) const {
    std::vector<Race> races;
    for (const std::string& problem : problems) {
      const auto on_cpu = cpu.of(problem);
      const auto on_gpu = gpu.of(problem);
      if (on_cpu && on_gpu && size(*on_cpu) >= 1 && size(*on_cpu) < 1e18)
        races.push_back({static_cast<Index>(size(*on_cpu)), on_cpu->time, on_gpu->time});
    }
    if (races.empty()) return {};
    std::ranges::sort(races, {}, &Race::size);
    const auto [below, above] = find_break_even(races);
    if (!above) return condition + ": the CPU wins the largest size. ";
    if (!below) return condition + ": the GPU wins every size. ";
    plot.markers.push_back({std::sqrt(static_cast<double>(below->size) * static_cast<double>(above->size)),
                            "break-even, " + lower_case(condition)});
    return {};
  }
};

std::vector<Sweep> sweeps_of(const Ranking& ranking) {
  std::vector<Sweep> sweeps;
  for (const std::string& problem : ranking.problems) {
    const std::optional<Timing> timing = ranking.machines[ranking.reference].timings.of(problem);
    if (!timing || !problem.ends_with("/fp32")) continue;
    const auto known = std::ranges::find(sweeps, group_of(problem), &Sweep::group);
    Sweep& sweep = known == sweeps.end() ? sweeps.emplace_back(Sweep{group_of(problem)}) : *known;
    sweep.problems.push_back(problem);
    sweep.counts_bytes = sweep.counts_bytes && is_counted_in_bytes(*timing->result);
  }
  std::erase_if(sweeps, [](const Sweep& each) { return each.problems.size() < 2; });
  return sweeps;
}

Plot roofline_of(const Contender& machine, const Roofs& roofs, double bandwidth) {
  Plot plot{machine.label, {"arithmetic intensity (FLOP/byte)", true}, {"GFLOP/s", true}};
  const Timings timings = machine.timed_by(real_time);
  std::map<std::string, Series> by_precision;
  std::vector<double> intensities{0.1};
  for (const std::string& problem : timings.problems()) {
    const std::optional<Timing> timing = timings.of(problem);
    if (!timing || timing->is_fp32_stand_in || timing->result->flops <= 0 || timing->result->bytes <= 0) continue;
    intensities.push_back(timing->result->flops / timing->result->bytes);
    by_precision[last_part(problem)].dots.push_back(
        {intensities.back(), timing->result->flops / timing->time.value, problem});
  }
  const auto [least, most] = std::ranges::minmax(intensities);
  for (auto& [precision, series] : by_precision) {
    const auto rate = roofs.gflops.find(precision);
    series.style = static_cast<std::size_t>(parse_precision(precision).value_or(Precision::fp32));
    series.name = rate == roofs.gflops.end()
                      ? precision
                      : fmt::format("{}, roof {} GFLOP/s", precision, format_number(rate->second));
    plot.series.push_back(series);
    if (rate == roofs.gflops.end()) continue;
    const double ridge = rate->second / bandwidth;
    const double start = std::min(least, ridge);
    const std::vector<Dot> roof{
        {start, start * bandwidth}, {ridge, rate->second}, {std::max(most, 2 * ridge), rate->second}};
    plot.series.push_back({.dots = roof, .has_marks = false, .has_line = true, .style = series.style});
  }
  plot.caption =
      fmt::format("The slope is the memory roof, {} GB/s. A point above it ran in cache.", format_number(bandwidth));
  return plot;
}

}  // namespace

std::vector<BarChart> speed_bars(const Ranking& ranking) {
  std::vector<BarChart> charts;
  const auto add_chart = [&](const Standing& standing, const std::string& title) {
    if (standing.speeds.empty()) return;
    BarChart& chart = charts.emplace_back(BarChart{title, "speed relative to the reference (higher is faster)"});
    for (const std::size_t i : ranking.order(standing)) {
      if (!standing.speeds[i].is_known()) continue;
      const bool is_reference = i == ranking.reference;
      chart.bars.push_back({ranking.machines[i].label, standing.speeds[i].ratio,
                            is_reference ? "reference" : speed_text(standing.speeds[i]), is_reference});
    }
  };
  for (const Standing& workload : ranking.workloads) add_chart(workload, "Workload " + workload.name);
  add_chart(ranking.overall, "Mean of " + counted(ranking.overall.problems, "shared problem"));
  if (ranking.machines.size() != 2 || ranking.groups.size() < 2) return charts;
  // Two machines leave room to show that one mean is not the whole story.
  const std::size_t other = 1 - ranking.reference;
  // The reference has no bar here, and the chart may be shown alone.
  BarChart& chart = charts.emplace_back(BarChart{ranking.machines[other].label + ", by operation",
                                                 "speed relative to " + ranking.machines[ranking.reference].label});
  for (const Standing& operation : ranking.operations)
    chart.bars.push_back({operation.name, operation.speeds[other].ratio, speed_text(operation.speeds[other])});
  return charts;
}

std::vector<Plot> throughput_plots(const Ranking& ranking) {
  const std::vector<std::size_t> shown = shown_machines(ranking);
  const auto calls = mapped(shown, [&](std::size_t i) { return ranking.machines[i].timed_by(call_time); });
  const std::size_t first_gpu = std::ranges::find_if(calls, &Timings::uses_gpu) - calls.begin();
  const Contender& host = ranking.machines[shown[first_gpu % shown.size()]];
  const Timings cpu(host.stored->result, {usual_backends(host.stored->result, DeviceKind::cpu)});
  const Timings copies = host.timed_by(copy_time);
  const bool cpu_is_shown = std::ranges::any_of(shown, [&](std::size_t i) {
    return ranking.machines[i].stored == host.stored && !ranking.machines[i].timings.uses_gpu();
  });

  std::vector<Plot> plots;
  for (const Sweep& sweep : sweeps_of(ranking)) {
    Plot& plot = plots.emplace_back(Plot{sweep.group,
                                         {sweep.counts_bytes ? "size (bytes a call)" : "size (FLOP a call)", true},
                                         {sweep.counts_bytes ? "GB/s" : "GFLOP/s", true}});
    for (std::size_t i = 0; i < shown.size(); ++i)
      plot.series.push_back(sweep.series(ranking.machines[shown[i]].label, calls[i]));
    if (first_gpu == shown.size()) continue;
    if (Series series = sweep.series("host CPU of " + host.label, cpu); !cpu_is_shown && !series.dots.empty())
      plot.series.push_back(std::move(series));
    plot.caption = sweep.mark(cpu, calls[first_gpu], "Resident", plot);
    plot.caption += sweep.mark(cpu, copies, "With copies", plot);
  }
  return plots;
}

std::vector<Plot> roofline_plots(const Ranking& ranking) {
  std::vector<Plot> plots;
  for (const std::size_t i : shown_machines(ranking)) {
    const Contender& machine = ranking.machines[i];
    const auto roofs = machine.context().roofs.find(machine.timings.uses_gpu() ? "gpu" : "cpu");
    if (roofs == machine.context().roofs.end()) continue;
    if (const double bandwidth = roofs->second.gbytes_per_s.value_or(0); bandwidth > 0)
      plots.push_back(roofline_of(machine, roofs->second, bandwidth));
  }
  return plots;
}

Plot price_plot(const Ranking& ranking) {
  Plot plot{"Price against speed",
            {.label = "cost an hour", .from_zero = true},
            {.label = "speed relative to the reference", .from_zero = true},
            {{}}};
  plot.caption = "Up and to the left is better. The labels are those of the summary table.";
  const std::vector<Speed>& speeds = ranking.headline().speeds;
  for (std::size_t i = 0; i < speeds.size(); ++i) {
    const Contender& machine = ranking.machines[i];
    if (machine.hourly_cost && speeds[i].is_known())
      plot.series[0].dots.push_back({*machine.hourly_cost, speeds[i].ratio.value, machine.label, Ranking::tag(i)});
  }
  return plot;
}

}  // namespace bench
