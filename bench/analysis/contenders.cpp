#include "bench/analysis/contenders.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "bench/records/hardware.hpp"
#include "bench/records/host_state.hpp"
#include "bench/support/mapped.hpp"
#include "bench/support/text.hpp"

namespace bench {
namespace {

std::string hardware_label(const Contender& machine) {
  const Machine& facts = machine.context().machine;
  if (machine.timings.uses_gpu() && facts.gpu) return facts.gpu->name;
  return cpu_name(facts.cpu, fmt::format("{} threads", machine.context().settings.threads));
}

/// The hardware's name, and where two share it, as much of the file's name as tells them apart.
void give_labels(std::vector<Contender>& machines) {
  const std::vector<std::string> names = mapped(machines, hardware_label);
  const auto part = [&](std::size_t i, int level) -> std::string {
    const std::filesystem::path path = machines[i].stored->path;
    if (level == 0) return path.stem();
    if (level == 1) return path.parent_path().filename();
    return level == 2 ? path.string() : fmt::format("{}, file {}", path.stem().string(), i + 1);
  };
  const auto tells_apart = [&](const std::string& name, int level) {
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (names[i] == name) parts.push_back(part(i, level));
    }
    std::ranges::sort(parts);
    return !parts.front().empty() && std::ranges::adjacent_find(parts) == parts.end();
  };
  for (std::size_t i = 0; i < machines.size(); ++i) {
    int level = 0;
    while (!tells_apart(names[i], level)) ++level;
    machines[i].label =
        std::ranges::count(names, names[i]) == 1 ? names[i] : fmt::format("{} [{}]", names[i], part(i, level));
  }
}

/// The burst run that a sustained one belongs to: of the same hardware, and if there are several, in the same folder
/// or from the same host.
Contender* burst_run_of(const StoredResult& sustained, std::vector<Contender>& machines) {
  const Context& context = sustained.result.context;
  const auto folder = [](const StoredResult& file) { return std::filesystem::path(file.path).parent_path(); };
  const auto closeness = [&](const Contender& each) {
    const Machine& facts = each.context().machine;
    const bool fits = each.sustained == nullptr && same_gpu(facts, context.machine) &&
                      (facts.gpu || same_cpu(facts, context.machine));
    return std::tuple(fits, folder(*each.stored) == folder(sustained), each.context().host_name == context.host_name);
  };
  const auto best = std::ranges::max_element(machines, {}, closeness);
  return best != machines.end() && std::get<0>(closeness(*best)) ? &*best : nullptr;
}

void add_machines(std::span<const StoredResult> files, const RankingRequest& request, bool sustained,
                  Ranking& ranking) {
  for (std::size_t i = 0; i < files.size(); ++i) {
    if ((files[i].result.context.settings.sustain > 0) != sustained) continue;
    Contender* machine = sustained ? burst_run_of(files[i], ranking.machines) : nullptr;
    if (machine == nullptr)
      machine = &ranking.machines.emplace_back(
          Contender{.stored = &files[i], .timings = {files[i].result, {request.backends}}});
    if (sustained) machine->sustained = &files[i];
    if (i < request.prices.size() && request.prices[i]) machine->price = request.prices[i];
    if (i == request.reference) ranking.reference = machine - ranking.machines.data();
  }
}

std::string some_of(const std::vector<std::string>& labels) {
  return labels.size() <= 2 ? join(labels, " and ") : fmt::format("{} machines", labels.size());
}

/// Whether machines that differ in it are not timed alike. Threads and instruction sets rightly differ between CPUs.
bool shapes_times(const Setting& setting, bool on_gpu) {
  return setting.level == Setting::Level::timing && setting.affects(on_gpu) &&
         (setting.difference != Setting::Difference::harmless || setting.bears_on == Setting::Cases::gpu);
}

void warn_of_run(const Contender& machine, const std::string& gpu_time, std::vector<std::string>& warnings) {
  const Context& context = machine.context();
  if (machine.is_estimate())
    warnings.push_back(fmt::format(
        "Nobody has measured {}: its figures follow from its datasheet and another card's times.", machine.label));
  if (!context.complete) warnings.push_back(fmt::format("The run on {} is incomplete.", machine.label));
  if (const auto faults = std::ranges::count_if(machine.stored->result.cases, &CaseResult::is_fault); faults > 0)
    warnings.push_back(fmt::format("Wrong or failed cases on {}: {}.", machine.label, faults));
  const HostState host = host_state(machine.stored->result.cases).value_or(HostState{});
  if (host.busy && (!machine.timings.uses_gpu() || gpu_time != "device"))
    warnings.push_back(fmt::format("The host was busy during the run on {}.", machine.label));
  if (host.shares_cores() && !machine.timings.uses_gpu()) {
    warnings.push_back(fmt::format("The threads of {} shared cores. On whole cores it may be {:.1f} times as fast.",
                                   machine.label, host.crowding.value_or(1)));
  }
  const CpuFacts& cpu = context.machine.cpu;
  if (!machine.timings.uses_gpu() && (context.settings.threads < cpu.threads || context.settings.isa != cpu.isa)) {
    warnings.push_back(fmt::format("{} ran with --threads={} and --isa={}, and has {} and {}.", machine.label,
                                   context.settings.threads, context.settings.isa, cpu.threads, cpu.isa));
  }
}

/// The software and settings that are not the same in all of these, as sentences.
std::vector<std::string> unequal_conditions(std::span<const Contender> machines, const std::string& gpu_time) {
  std::map<std::string, std::map<std::string, std::vector<std::string>>> holders;  // By what, and by its value.
  std::vector<std::string> warnings;
  for (const Contender& machine : machines) {
    const Context& context = machine.context();
    Software facts = software_of(context);
    facts["build type"] = context.build_type;
    for (const Setting& each : all_settings()) {
      if (!shapes_times(each, machine.timings.uses_gpu())) continue;
      const auto* seconds = std::get_if<double Settings::*>(&each.member);
      facts[each.option()] =
          seconds == nullptr ? each.text(context.settings) : fmt::format("{:g} s", context.settings.*(*seconds));
    }
    for (const auto& [what, value] : facts) holders[what][value].push_back(machine.label);
    warn_of_run(machine, gpu_time, warnings);
  }
  for (const auto& [what, values] : holders) {
    constexpr std::size_t kMostShown = 4;
    if (values.size() < 2) continue;
    std::vector<std::string> parts;
    for (const auto& [value, labels] : values) parts.push_back(fmt::format("{} on {}", value, some_of(labels)));
    warnings.push_back(
        fmt::format("The runs differ in {}: {}.", what,
                    parts.size() > kMostShown ? fmt::format("{} values", parts.size()) : join(parts, "; ")));
  }
  return warnings;
}

std::size_t measured_problems(const std::vector<Workload>& workloads, const Timings& timings) {
  std::size_t count = 0;
  for (const Workload& workload : workloads) {
    for (const WorkloadShare& share : time_workload(workload, timings)) count += share.timing ? 1 : 0;
  }
  return count;
}

/// One machine alone is its CPU against its GPU, unless that would hide most of what the GPU ran of the workloads.
void add_own_cpu(const std::vector<Workload>& workloads, std::vector<Contender>& machines) {
  const StoredResult* only = machines.front().stored;
  const auto on_cpu = usual_backends(only->result, DeviceKind::cpu);
  if (on_cpu.empty()) return;
  Timings cpu(only->result, {on_cpu});
  if (2 * measured_problems(workloads, cpu) < measured_problems(workloads, machines.front().timings)) return;
  machines.insert(machines.begin(), {.stored = only, .timings = std::move(cpu)});
}

}  // namespace

Ranking gather_contenders(std::span<const StoredResult> files, const RankingRequest& request) {
  Ranking ranking{.gpu_time = request.gpu_time,
                  .asks_for_workloads = !request.workloads.empty(),
                  .ownership = request.ownership,
                  .published = request.published};
  for (const bool sustained : {false, true}) add_machines(files, request, sustained, ranking);
  std::vector<Contender>& machines = ranking.machines;
  if (machines.size() == 1 && machines.front().timings.uses_gpu()) add_own_cpu(request.workloads, machines);
  const auto is_gpu = [](const Contender& each) { return each.timings.uses_gpu(); };
  const auto gpus = std::ranges::count_if(machines, is_gpu);
  if (ranking.gpu_time.empty()) ranking.gpu_time = gpus > 1 || gpus == std::ssize(machines) ? "device" : "call";
  for (Contender& machine : machines) {
    if (ranking.gpu_time == "device") break;
    machine.timings = machine.timed_by(ranking.gpu_time == "call" ? call_time : copy_time);
  }
  ranking.anchor = ranking.reference;
  if (gpus > 1 && gpus < std::ssize(machines)) {
    if (!is_gpu(machines[ranking.anchor])) ranking.anchor = std::ranges::find_if(machines, is_gpu) - machines.begin();
    const Contender& anchor = machines[ranking.anchor];
    ranking.beside_cpus = request.gpu_time.empty() ? anchor.timed_by(call_time) : anchor.timings;
  }
  give_labels(machines);
  ranking.warnings = unequal_conditions(ranking.machines, ranking.gpu_time);
  for (const Contender& machine : ranking.machines) {
    if (machine.sustained == nullptr || machine.sustained == machine.stored) continue;
    ranking.joined.push_back(fmt::format("{} was run with --sustain, so it is shown as the steady state of {}.",
                                         machine.sustained->path, machine.label));
  }
  return ranking;
}

}  // namespace bench
