#include "bench/report/run_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "bench/analysis/speedup.hpp"
#include "bench/report/escape.hpp"
#include "bench/report/units.hpp"
#include "kernels/api/text.hpp"

namespace bench {
namespace {

constexpr double kGibibyte = 1 << 30;
constexpr double kMemoryBoundFlopsPerByte = 2;

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string gpu_line(const Machine& machine) {
  if (!machine.gpu) {
    const auto reason = machine.unavailable.find("cuda");
    return reason == machine.unavailable.end() ? "not used" : "none: " + reason->second;
  }
  const GpuFacts& gpu = *machine.gpu;
  return fmt::format("{}, {:.0f} GiB{}, driver {}", gpu.name, static_cast<double>(gpu.memory_bytes) / kGibibyte,
                     gpu.power_limit_watts ? fmt::format(", {:.0f} W", *gpu.power_limit_watts) : "", gpu.driver);
}

std::string rate(const Summary& summary) {
  const CaseResult& result = *summary.result;
  if (result.flops < kMemoryBoundFlopsPerByte * result.bytes)
    return format_number(result.bytes / summary.time) + " GB/s";
  return format_number(result.flops / summary.time) + " GFLOP/s";
}

std::string notes(const Summary& summary) {
  const std::vector<Round>& rounds = summary.result->rounds;
  std::vector<std::string> parts;
  if (summary.in_cache) parts.emplace_back("in cache");
  if (std::ranges::count(rounds, "stream", &Round::timing) > 0) parts.emplace_back("no graph");
  if (std::ranges::any_of(rounds, [](const Round& round) { return !round.conditions.throttle_reasons.empty(); }))
    parts.emplace_back("throttled");
  return (parts.empty() ? "" : "[" + join(parts, ", ") + "] ") + rounds.front().algorithm;
}

Table case_table(std::span<const Summary> summaries) {
  Table table{{{"", false},
               {"time"},
               {"spread"},
               {"rate"},
               {"call"},
               {"speed-up"},
               {"with copies"},
               {"speed-up"},
               {"algorithm", false}}};
  std::string problem;
  for (const Summary& summary : summaries) {
    if (!summary.is_measured()) continue;
    if (summary.problem != problem) {
      problem = summary.problem;
      table.rows.push_back({{problem + (summary.against_fp32 ? "  (against Eigen in fp32)" : "")}, Tone::heading});
    }
    const bool on_gpu = summary.copy_time.has_value();
    table.rows.push_back({{summary.implementation, format_time(summary.time),
                           summary.spread ? fmt::format("{:.1f}%", 100 * *summary.spread) : "-", rate(summary),
                           on_gpu ? format_time(summary.call_time) : "", on_gpu ? format_ratio(summary.speedup) : "",
                           on_gpu ? format_time(summary.copy_time) : "",
                           on_gpu ? format_ratio(summary.speedup_with_copies) : "", notes(summary)}});
  }
  return table;
}

Table mean_table(std::span<const MeanSpeedup> means) {
  Table table{{{"operation", false},
               {"precision", false},
               {"implementation", false},
               {"problems"},
               {"speed-up"},
               {"with copies"}}};
  for (const MeanSpeedup& mean : means) {
    table.rows.push_back({{mean.operation, mean.precision, mean.implementation, std::to_string(mean.problems),
                           format_ratio(mean.speedup), format_ratio(mean.speedup_with_copies)}});
  }
  return table;
}

}  // namespace

Paragraph machine_header(const Context& context) {
  const Machine& machine = context.machine;
  const Settings& settings = context.settings;
  std::vector<std::string> software;
  software.reserve(machine.libraries.size() + machine.environment.size());
  for (const auto& [name, version] : machine.libraries) software.push_back(fmt::format("{} {}", name, version));
  for (const auto& [name, value] : machine.environment) software.push_back(fmt::format("{}={}", name, value));
  return {{fmt::format("CPU  {}, {}, {}", machine.cpu.model, counted(settings.threads, "thread"), settings.isa),
           "GPU  " + gpu_line(machine), "Libs " + join(software, ", "),
           fmt::format("Run  bench {} ({}), {}, {}, {} cache, {} host memory{}", context.version, context.commit,
                       context.date.substr(0, context.date.find('T')), counted(settings.rounds, "round"),
                       settings.cache, settings.host_memory,
                       settings.sustain > 0 ? fmt::format(", sustained for {:g} s", settings.sustain) : "")}};
}

void append_unmeasured(std::span<const CaseResult> cases, Document& document) {
  Paragraph faults{.tone = Tone::alarm};
  std::map<std::string, std::vector<const CaseResult*>> skipped;
  for (const CaseResult& result : cases) {
    if (result.is_fault())
      faults.lines.push_back(
          fmt::format("{} {}: {}", result.status == Status::wrong ? "WRONG" : "FAILED", result.name, result.reason));
    if (result.status == Status::skipped) skipped[result.reason].push_back(&result);
  }
  Paragraph skips;
  for (const auto& [reason, members] : skipped) {
    std::set<std::string> backends;
    for (const CaseResult* member : members) backends.insert(member->backend);
    const std::string which = members.size() == 1
                                  ? members.front()->name
                                  : fmt::format("{} cases ({})", members.size(), fmt::join(backends, ", "));
    skips.lines.push_back(fmt::format("Skipped {}: {}", which, reason));
  }
  if (!skips.lines.empty()) document.emplace_back(std::move(skips));
  if (!faults.lines.empty()) document.emplace_back(std::move(faults));
}

Document run_report(const Result& result) {
  Document document{machine_header(result.context)};
  const std::vector<Summary> summaries = summarise(result.cases);
  const auto measured = static_cast<std::size_t>(std::ranges::count_if(summaries, &Summary::is_measured));
  if (measured > 0) {
    document.emplace_back(case_table(summaries));
    Paragraph legend{
        {fmt::format("{} measured, each checked against a float64 reference. Spread is half the range of the rounds.",
                     counted(measured, "case"))}};
    if (result.context.machine.gpu) {
      legend.lines.emplace_back(
          "Time is the device's. Speed-ups are Eigen's time over an ordinary call: with the data on the GPU, and with "
          "copies.");
    }
    document.emplace_back(std::move(legend));
  }
  if (const std::vector<MeanSpeedup> means = mean_speedups(summaries); !means.empty()) {
    document.emplace_back(Paragraph{{"Geometric means over Eigen (below fp32, over Eigen in fp32)"}, Tone::heading});
    document.emplace_back(mean_table(means));
  }
  append_unmeasured(result.cases, document);
  if (!result.context.complete) {
    document.emplace_back(
        Paragraph{{"This run is incomplete. With its --out file, --resume carries it on."}, Tone::alarm});
  }
  return document;
}

std::string run_csv(const Result& result) {
  std::string text =
      "name,status,time_ns,backend,rounds,spread,call_time_ns,copy_time_ns,gflops,gbytes_per_s,speedup,"
      "speedup_with_copies,relative_error,algorithm,reason\n";
  for (const Summary& summary : summarise(result.cases)) {
    const CaseResult& entry = *summary.result;
    const auto number = [&](std::optional<double> value) {
      return value && summary.is_measured() ? fmt::format("{:.9g}", *value) : "";
    };
    text += csv_line(std::vector<std::string>{
        entry.name, to_string(entry.status), number(summary.time), entry.backend, std::to_string(entry.rounds.size()),
        number(summary.spread), number(summary.call_time), number(summary.copy_time),
        number(entry.flops / summary.time), number(entry.bytes / summary.time), number(summary.speedup),
        number(summary.speedup_with_copies), number(summary.relative_error),
        summary.is_measured() ? entry.rounds.front().algorithm : "", entry.reason});
  }
  return text;
}

}  // namespace bench
