#include "bench/report/run_notes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "bench/records/hardware.hpp"
#include "bench/records/host_state.hpp"
#include "bench/report/units.hpp"
#include "bench/support/text.hpp"

namespace bench {
namespace {

std::optional<std::string> why_no_gpu(const Machine& machine) {
  const auto found = machine.unavailable.find(std::string(released_name(kOwnGpu)));
  return found == machine.unavailable.end() ? std::nullopt : std::optional(found->second);
}

std::string gpu_line(const Machine& machine) {
  if (machine.gpu) return gpu_description(machine) + ", driver " + machine.gpu->driver;
  const std::optional<std::string> reason = why_no_gpu(machine);
  return reason ? "none: " + *reason : "not used";
}

}  // namespace

Paragraph short_header(const Context& context) {
  const Machine& machine = context.machine;
  const Settings& settings = context.settings;
  Paragraph header{
      {fmt::format("{}{}, {}{}{}{}", machine.gpu ? machine.gpu->name + " against " : "", cpu_name(machine.cpu),
                   counted(settings.threads, "thread"), settings.isa == machine.cpu.isa ? "" : ", " + settings.isa,
                   settings.cache == "cold" ? ", cold cache" : "",
                   settings.sustain > 0 ? fmt::format(", sustained for {:g} s", settings.sustain) : "")}};
  if (const auto reason = why_no_gpu(machine); reason && !machine.gpu) header.lines.push_back("No GPU: " + *reason);
  return header;
}

Paragraph machine_header(const Context& context) {
  const Machine& machine = context.machine;
  const Settings& settings = context.settings;
  std::vector<std::string> software;
  software.reserve(machine.libraries.size() + machine.environment.size());
  for (const auto& [name, version] : machine.libraries) software.push_back(fmt::format("{} {}", name, version));
  for (const auto& [name, value] : machine.environment) software.push_back(fmt::format("{}={}", name, value));
  return {
      {fmt::format("CPU  {}, {}, {}", cpu_name(machine.cpu), counted(settings.threads, "thread"), settings.isa),
       "GPU  " + gpu_line(machine), "Libs " + join(software, ", "),
       fmt::format("Run  bench {} ({}), {}, {}, {} cache, {} host memory{}{}{}", context.version, context.commit,
                   context.date.substr(0, context.date.find('T')), counted(settings.rounds, "round"), settings.cache,
                   settings.host_memory, machine.gpu && settings.launch_cost == "fresh" ? ", fresh launch cost" : "",
                   settings.data == Settings().data ? "" : ", " + settings.data + " data",
                   settings.sustain > 0 ? fmt::format(", sustained for {:g} s", settings.sustain) : "")}};
}

void append_host_state(std::span<const CaseResult> cases, std::vector<std::string>& lines) {
  const std::optional<HostState> host = host_state(cases);
  if (!host) return;
  if (host->shares_cores()) {
    lines.push_back(fmt::format(
        "The CPU's threads shared cores. On whole cores it may be {:.1f} times as fast, even beyond a range.",
        host->crowding.value_or(1)));
    return;
  }
  if (!host->busy) return;
  const auto [slowdown, probe] = std::max({std::pair(host->arithmetic_slowdown.value_or(1), "arithmetic"),
                                           std::pair(host->memory_slowdown.value_or(1), "memory"),
                                           std::pair(host->launch_slowdown.value_or(1), "launching")});
  lines.push_back("The host was busy, which widens the ranges: " +
                  (host->other_load >= kBusyLoad
                       ? fmt::format("other programs took {} of its CPUs' time.", format_percent(host->other_load))
                       : fmt::format("{} was often {} slower than at its best.", probe, format_percent(slowdown - 1))));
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
    const std::string which =
        members.size() == 1
            ? members.front()->name
            : fmt::format("{} cases{}", members.size(),
                          backends.begin()->empty() ? "" : fmt::format(" ({})", fmt::join(backends, ", ")));
    skips.lines.push_back(fmt::format("Skipped {}: {}", which, reason));
  }
  if (!skips.lines.empty()) document.emplace_back(std::move(skips));
  if (!faults.lines.empty()) document.emplace_back(std::move(faults));
}

}  // namespace bench
