// Machines side by side, as one page of HTML.
#include <fmt/format.h>

#include <algorithm>

#include "bench/records/hardware.hpp"
#include "bench/report/html.hpp"
#include "bench/report/ranking_plots.hpp"
#include "bench/report/ranking_report.hpp"
#include "bench/report/time_bars.hpp"
#include "bench/report/units.hpp"
#include "bench/support/mapped.hpp"
#include "bench/support/text.hpp"
#include "kernels/sdk/errors.hpp"

namespace bench {
namespace {

Table problem_table(const Ranking& ranking) {
  std::vector<std::size_t> others = ranking.order();
  std::erase(others, ranking.reference);
  const bool shows_all_times = others.size() <= 3;
  const Contender& reference = ranking.machines[ranking.reference];
  Table table{{{"problem", false}, {"time on " + Ranking::tag(ranking.reference)}}};
  for (const std::size_t i : others) {
    if (shows_all_times) table.columns.push_back({"time on " + Ranking::tag(i)});
    table.columns.push_back({ranking.tagged(i) + (shows_all_times ? ", speed" : "")});
  }
  for (const std::string& problem : ranking.problems) {
    Row& row = table.rows.emplace_back(Row{.cells = {problem}, .sort_keys = {{}}});
    const auto add = [&](std::optional<double> value, std::string (*format)(std::optional<double>)) {
      row.cells.push_back(format(value));
      row.sort_keys.push_back(value);
    };
    const auto time_on = [&](const Contender& machine) {
      const std::optional<Timing> timing = machine.timings.of(problem);
      return timing ? std::optional(timing->time.value) : std::nullopt;
    };
    const std::optional<double> base = time_on(reference);
    add(base, format_time);
    for (const std::size_t i : others) {
      const std::optional<double> time = time_on(ranking.machines[i]);
      if (shows_all_times) add(time, format_time);
      add(base && time ? std::optional(*base / *time) : std::nullopt, format_ratio);
    }
  }
  return table;
}

/// For two machines: operations down, and precisions across.
Table precision_grid(const Ranking& ranking) {
  Table table{{{"operation", false}}};
  for (const Standing& operation : ranking.operations)
    table.rows.push_back({.cells = {operation.name}, .sort_keys = {{}}});
  for (const std::string_view precision : kPrecisionNames) {
    const auto group_of_row = [&](const Row& row) {
      return std::ranges::find(ranking.groups, fmt::format("{} {}", row.cells.front(), precision), &Standing::name);
    };
    if (std::ranges::all_of(table.rows, [&](const Row& row) { return group_of_row(row) == ranking.groups.end(); }))
      continue;
    table.columns.push_back({std::string(precision)});
    for (Row& row : table.rows) {
      const auto group = group_of_row(row);
      const Speed speed = group == ranking.groups.end() ? Speed{.is_tie = true} : group->speeds[1 - ranking.reference];
      row.cells.push_back(group == ranking.groups.end() ? "" : speed_text(speed));
      row.sort_keys.emplace_back(speed.is_tie ? 1 : speed.ratio.value);
    }
  }
  return table;
}

Table configuration_table(const Ranking& ranking) {
  Table table{{{"machine", false}, {"hardware", false}, {"software", false}, {"run", false}}};
  for (const std::size_t i : ranking.order()) {
    const Contender& machine = ranking.machines[i];
    const Context& context = machine.context();
    if (machine.is_estimate()) {
      table.rows.push_back({{ranking.tagged(i), format_bytes(machine.memory_bytes()), "",
                             "not run: from the datasheet in " + machine.stored->path}});
      continue;
    }
    const CpuFacts& cpu = context.machine.cpu;
    std::string hardware =
        fmt::format("{}, {}, {}", cpu_description(context.machine), cpu.isa, format_bytes(cpu.memory_bytes));
    if (const auto& gpu = context.machine.gpu; gpu && machine.timings.uses_gpu()) {
      hardware = fmt::format("{}, {} multiprocessors at {} MHz, compute capability {:.1f}; host: {}",
                             gpu_description(context.machine), gpu->multiprocessors, gpu->max_clock_mhz,
                             gpu->compute_capability / 10.0, hardware);
    }
    std::vector<std::string> software{"bench " + context.version};
    for (const auto& [name, version] : software_of(context)) software.push_back(fmt::format("{} {}", name, version));
    const Settings& settings = context.settings;
    table.rows.push_back(
        {{ranking.tagged(i), hardware, join(software, ", "),
          fmt::format("{}, {}, {}, {} cache, {} host memory, {} {}, seed {}", machine.stored->path, context.date,
                      counted(settings.rounds, "round"), settings.cache, settings.host_memory,
                      counted(settings.threads, "thread"), settings.isa, settings.seed)}});
  }
  return table;
}

}  // namespace

std::string RankingReport::html() const {
  const bool is_one_machine = ranking.machines.front().stored == ranking.machines.back().stored;
  const std::string& reference = ranking.machines[ranking.reference].label;
  Page page(is_one_machine ? "bench: CPU versus GPU" : "bench: machines side by side");
  for (const std::string& conclusion : conclusions_of(ranking)) page.lead(conclusion);
  std::vector<std::string> bars;
  for (const WorkloadStanding& standing : ranking.workloads) {
    if (!standing.steps.empty()) bars.push_back(time_bars(ranking, standing));
  }
  page.figures(bars).add({Paragraph{ranking.warnings, Tone::alarm}});
  page.add(summary_section(ranking)).add({method_of(ranking)});
  if (const Document section = workload_section(ranking); !section.empty()) page.section("Workloads").add(section);
  if (ranking.machines.size() > 1 && !ranking.groups.empty()) {
    page.section("Relative speed", "The reference is " + reference + ". A thin line is the range for the next run.")
        .figures(mapped(speed_bars(ranking), bar_figure));
    const bool is_pair = ranking.machines.size() == 2;
    page.section("By operation and precision",
                 fmt::format("{} relative to {}: blue is faster, orange is slower.",
                             is_pair ? ranking.machines[1 - ranking.reference].label : "Speed", reference))
        .heat_map(is_pair ? precision_grid(ranking) : speed_table(ranking, false));
  }
  if (const Document section = endurance_section(ranking); !section.empty())
    page.section("Sustained speed and energy").add(section);
  if (const std::vector<Plot> plots = throughput_plots(ranking); !plots.empty()) {
    page.section("Throughput against size",
                 "Ordinary calls with the data resident, on logarithmic axes. A dashed line marks the size from which "
                 "the GPU beats its host's CPU; `bench crossover` finds it more exactly.")
        .figures(mapped(plots, plot_figure));
  }
  const std::vector<Plot> rooflines = roofline_plots(ranking);
  page.section("Roofline", rooflines.empty() ? "These results have no roofs."
                                             : "Each problem, under the most that its device was measured to do.")
      .figures(mapped(rooflines, plot_figure));
  if (const Plot plot = price_plot(ranking); !plot.series.front().dots.empty()) {
    page.section("Price").figures(std::vector{plot_figure(plot)});
  } else if (!is_one_machine) {
    page.section("Price", "No prices were given. --price=FILE=AMOUNT adds speed for the money.");
  }
  page.section("Every problem", "Speed is relative to " + Ranking::tag(ranking.reference) + ", " + reference +
                                    ". Click a title to sort.")
      .sortable(problem_table(ranking));
  if (const Document section = left_out_section(ranking); !section.empty()) page.section("Left out").add(section);
  page.section("Configurations").add({configuration_table(ranking)});
  return page.text();
}

std::string RankingReport::chart() const {
  const std::vector<BarChart> charts = speed_bars(ranking);
  if (charts.empty()) throw InputError("--chart has nothing to draw: the machines have no measured problem in common");
  return bar_file(ranking.workloads.empty() ? charts.back() : charts.front());
}

}  // namespace bench
