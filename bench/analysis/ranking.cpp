#include "bench/analysis/ranking.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "bench/analysis/contenders.hpp"
#include "bench/analysis/standings.hpp"
#include "bench/records/name_parts.hpp"
#include "bench/support/mapped.hpp"

namespace bench {
namespace {

/// One for each name that `name_of` gives, in the order of their first problems.
std::vector<Standing> standings_by(const Ranking& ranking, std::span<const std::string> problems,
                                   std::string (*name_of)(const std::string&)) {
  std::vector<std::string> names;
  std::map<std::string, std::vector<std::string>> groups;
  for (const std::string& problem : problems) {
    const auto [group, is_new] = groups.try_emplace(name_of(problem));
    if (is_new) names.push_back(group->first);
    group->second.push_back(problem);
  }
  auto standings = mapped(names, [&](const std::string& name) { return standing_of(ranking, name, groups[name]); });
  std::erase_if(standings, [](const Standing& each) { return each.speeds.empty(); });
  return standings;
}

void add_problems(Ranking& ranking) {
  std::set<std::string> seen;
  for (const Contender& machine : ranking.machines) {
    for (const std::string& problem : machine.timings.problems()) {
      const std::optional<Timing> timing = machine.timings.of(problem);
      const bool counts =
          timing ? !timing->is_fp32_stand_in : machine.timings.why_not(problem).starts_with("does not fit");
      if (counts && seen.insert(problem).second) ranking.problems.push_back(problem);
    }
  }
  std::vector<std::string> shared;
  for (const std::string& problem : ranking.problems)
    (is_shared(ranking, problem) ? shared : ranking.left_out).push_back(problem);
  ranking.overall = standing_of(ranking, "all", shared);
  ranking.groups = standings_by(ranking, shared, group_of);
  ranking.operations = standings_by(ranking, shared, operation_of);
}

/// `entries` are what a verdict rests on. They weigh by their time if `by_time`, and else alike.
void warn_of_cache(const std::string& verdict, const Workload& entries, bool by_time, Ranking& ranking) {
  constexpr double kNotableShare = 0.25;
  double cached = 0;
  double all = 0;
  const auto capabilities = mapped(
      ranking.machines, [](const Contender& each) { return Capability(each.context(), each.timings.uses_gpu()); });
  for (const WorkloadShare& share : time_workload(entries, ranking.machines[ranking.anchor].timings)) {
    if (!is_shared(ranking, share.entry.name)) continue;
    bool is_cached = false;
    for (std::size_t i = 0; i < capabilities.size(); ++i) {
      const std::optional<Timing> timing = ranking.machines[i].timings.of(share.entry.name);
      is_cached = is_cached || (timing && capabilities[i].ran_from_cache(*timing));
    }
    const double weight = by_time ? share.time() : 1;
    all += weight;
    cached += is_cached ? weight : 0;
  }
  if (cached == 0 || cached < kNotableShare * all) return;
  ranking.warnings.push_back(
      fmt::format("{:.0f}% of {} ran from a GPU's cache. Within a model, weights come from memory, and faster memory "
                  "counts for more: measure with --cache=cold.",
                  100 * cached / all, verdict));
}

void warn_of_verdicts(Ranking& ranking) {
  if (ranking.machines.size() == 1) return;
  for (const WorkloadStanding& standing : ranking.workloads) {
    if (!standing.workload.recording) warn_of_cache("the workload " + standing.name, standing.workload, true, ranking);
  }
  if (&ranking.headline() == &ranking.overall)
    warn_of_cache("the shared problems",
                  {.entries = mapped(ranking.problems, [](const std::string& name) { return WorkloadEntry{name}; })},
                  false, ranking);
  if (!ranking.beside_cpus) return;
  for (const Contender& machine : ranking.machines) {
    const auto lacks = [&](const std::string& problem) {
      return is_shared(ranking, problem) && !machine.timings.of(problem);
    };
    if (const auto count = std::ranges::count_if(ranking.problems, lacks); count > 0)
      ranking.warnings.push_back(fmt::format("{} lacks {} of the GPUs' {} problems, and its speeds are over the rest.",
                                             machine.label, count, ranking.overall.problems));
  }
}

/// A card draws what it was measured to draw under load, or else its limit.
void add_costs(Ranking& ranking) {
  for (std::size_t i = 0; i < ranking.machines.size(); ++i) {
    Contender& machine = ranking.machines[i];
    if (!machine.price) continue;
    std::vector<double> readings;
    for (const Endurance& entry : ranking.endurance) {
      if (entry.machine == i && entry.watts) readings.push_back(*entry.watts);
    }
    std::optional<double> watts = machine.context().machine.gpu.value_or(GpuFacts{}).power_limit_watts;
    if (!readings.empty()) watts = median(readings);
    if (!machine.timings.uses_gpu()) watts.reset();
    machine.hourly_cost = ranking.ownership.hourly_cost(*machine.price, watts);
    if (ranking.ownership.electricity && !watts && !machine.price->is_hourly)
      ranking.warnings.push_back(
          fmt::format("The power of {} is unknown, so its cost has no electricity.", machine.label));
  }
}

/// Against the very same case: the burst run's best path may be one that was not held under load.
std::optional<double> share_of_burst(const Contender& machine, const Timing& steady) {
  const std::vector<CaseResult>& cases = machine.stored->result.cases;
  const auto burst = std::ranges::find(cases, steady.result->name, &CaseResult::name);
  if (machine.sustained == machine.stored || burst == cases.end() || burst->rounds.empty()) return std::nullopt;
  return estimate(*burst, real_time).value / steady.time.value;
}

void add_endurance(const RankingRequest& request, Ranking& ranking) {
  for (std::size_t i = 0; i < ranking.machines.size(); ++i) {
    const Contender& machine = ranking.machines[i];
    if (machine.sustained == nullptr) continue;
    // Only the device's time is taken under load.
    const Timings steady(machine.sustained->result, {request.backends});
    for (const std::string& problem : steady.problems()) {
      const std::optional<Timing> timing = steady.of(problem);
      if (!timing || timing->is_fp32_stand_in) continue;
      ranking.endurance.push_back({i, problem, timing->result, timing->time.value, share_of_burst(machine, *timing),
                                   median_reading(*timing->result, &Round::watts),
                                   median_reading(*timing->result, &Round::joules)});
    }
  }
}

void add_work_per_joule(Ranking& ranking) {
  std::map<std::size_t, std::map<std::string, double>> joules;
  for (const Endurance& entry : ranking.endurance) {
    if (entry.joules) joules[entry.machine][entry.problem] = *entry.joules;
  }
  ranking.work_per_joule.resize(ranking.machines.size());
  if (joules.empty()) return;
  const auto& base = joules.contains(ranking.reference) ? joules[ranking.reference] : joules.begin()->second;
  for (const auto& [machine, own] : joules) {
    std::vector<double> ratios;
    for (const auto& reading : base) {
      if (std::ranges::all_of(joules, [&](const auto& other) { return other.second.contains(reading.first); }))
        ratios.push_back(reading.second / own.at(reading.first));
    }
    if (!ratios.empty()) ranking.work_per_joule[machine] = geometric_mean(ratios);
  }
}

}  // namespace

const WorkloadStanding* Ranking::headline_workload() const {
  const auto timed = std::ranges::find_if(workloads, [](const Standing& each) { return !each.speeds.empty(); });
  if (timed != workloads.end()) return &*timed;
  return asks_for_workloads ? &workloads.front() : nullptr;
}

const Standing& Ranking::headline() const {
  const Standing* workload = headline_workload();
  return workload == nullptr ? overall : *workload;
}

std::optional<double> Ranking::value_for_money(std::size_t machine, const Standing& standing) const {
  const auto per_price = [&](std::size_t i) {
    return standing.speeds[i].ratio.value / machines[i].hourly_cost.value_or(1);
  };
  if (!machines[machine].price || standing.speeds.empty()) return std::nullopt;
  const auto priced = std::ranges::find_if(machines, [](const Contender& each) { return each.price.has_value(); });
  const double base = per_price(machines[reference].price ? reference : priced - machines.begin());
  return base > 0 && per_price(machine) > 0 ? std::optional(per_price(machine) / base) : std::nullopt;
}

std::vector<std::size_t> Ranking::order(const Standing& standing) const {
  std::vector<std::size_t> indices(machines.size());
  std::iota(indices.begin(), indices.end(), 0);
  const std::vector<Speed>& speeds = standing.speeds;
  if (!speeds.empty()) std::ranges::stable_sort(indices, {}, [&](std::size_t i) { return -speeds[i].ratio.value; });
  return indices;
}

Ranking rank(std::span<const StoredResult> files, const RankingRequest& request) {
  Ranking ranking = gather_contenders(files, request);
  add_problems(ranking);
  std::vector<Workload> workloads = request.workloads;
  for (const Contender& machine : ranking.machines) {
    if (!request.workloads.empty()) break;
    std::ranges::copy_if(machine.context().selection.workloads, std::back_inserter(workloads),
                         [&](const Workload& each) { return std::ranges::count(workloads, each) == 0; });
  }
  for (const Workload& workload : workloads) ranking.workloads.push_back(standing_of(ranking, workload));
  warn_of_verdicts(ranking);
  add_endurance(request, ranking);
  add_work_per_joule(ranking);
  add_costs(ranking);
  const std::vector<Contender>& machines = ranking.machines;
  if (machines.size() == 2 && machines[0].stored == machines[1].stored && ranking.gpu_time != "copy" &&
      !ranking.headline().speeds.empty() &&
      std::ranges::none_of(workloads, [](const Workload& each) { return each.recording.has_value(); })) {
    RankingRequest copied = request;
    copied.gpu_time = "copy";
    ranking.with_copies = rank(files, copied).headline().speeds[1];
  }
  return ranking;
}

}  // namespace bench
