#include "bench/analysis/standings.hpp"

#include <algorithm>

#include "bench/records/hardware.hpp"
#include "bench/support/mapped.hpp"

namespace bench {
namespace {

Speed speed_from(const Estimate& estimate) {
  const Interval ratio = estimate.interval();
  return {ratio, ratio.low <= 1 && ratio.high >= 1};
}

/// Over those of the problems that both have.
std::optional<Estimate> speed_over(const Timings& base, const Timings& other, std::span<const std::string> problems,
                                   std::span<const double> counts) {
  std::vector<Estimate> of_base;
  std::vector<Estimate> of_other;
  std::vector<double> weights;
  for (std::size_t i = 0; i < problems.size(); ++i) {
    const std::optional<Timing> one = base.of(problems[i]);
    const std::optional<Timing> two = other.of(problems[i]);
    if (!one || !two) continue;
    of_base.push_back(one->time);
    of_other.push_back(two->time);
    if (!counts.empty()) weights.push_back(counts[i]);
  }
  if (of_base.empty()) return std::nullopt;
  if (counts.empty()) return geometric_mean(of_base) / geometric_mean(of_other);
  return weighted_sum(of_base, weights) / weighted_sum(of_other, weights);
}

/// The measured card of that name; the reference, if it is one.
std::optional<std::size_t> recorder_of(const Ranking& ranking, const Recording& recording) {
  const auto is_recorder = [&](const Contender& machine) {
    const std::optional<GpuFacts>& gpu = machine.context().machine.gpu;
    return machine.timings.uses_gpu() && gpu && gpu->name == recording.device;
  };
  if (is_recorder(ranking.machines[ranking.reference])) return ranking.reference;
  const auto found = std::ranges::find_if(ranking.machines, is_recorder);
  return found == ranking.machines.end() ? std::nullopt : std::optional(found - ranking.machines.begin());
}

Performer performer_of(const Ranking& ranking, const Contender& machine) {
  Performer performer(machine.context(), machine.timed_by(real_time));
  const auto twin = std::ranges::find_if(ranking.published, [&](const StoredResult& each) {
    return same_gpu(each.result.context.machine, machine.context().machine);
  });
  if (twin == ranking.published.end() || !machine.timings.uses_gpu() || machine.is_estimate()) return performer;
  // Every GPU's paths, since a trace's problems may need fewer than their neighbours do.
  PathChoice paths{{}, real_time};
  for (const Contender& each : ranking.machines) {
    if (each.timings.uses_gpu()) std::ranges::copy(each.timings.backends(), std::back_inserter(paths.backends));
  }
  performer.twin = std::make_shared<Performer>(twin->result.context, Timings(twin->result, paths));
  return performer;
}

void predict_steps(const Ranking& ranking, const Recording& recording, WorkloadStanding& standing) {
  const auto performers = mapped(ranking.machines, [&](const Contender& each) { return performer_of(ranking, each); });
  const std::optional<std::size_t> recorder = recorder_of(ranking, recording);
  for (const Performer& performer : performers)
    standing.steps.push_back(predict(standing.workload, performer, recorder ? &performers[*recorder] : nullptr));
  const Prediction& reference = standing.steps[ranking.reference];
  standing.speeds = mapped(standing.steps, [&](const Prediction& step) {
    Estimate speed = reference.time / step.time;
    if (step.scales_recording == reference.scales_recording) speed.shared_reach = 0;
    return speed_from(speed);
  });
  standing.speeds[ranking.reference] = {{1, 1, 1}};
}

/// The unmeasured problems count with the time that the machine's roofs allow them.
Prediction sum_of_shared(const Contender& machine, const Workload& workload, std::span<const WorkloadShare> shares) {
  const Capability capability(machine.context(), machine.timings.uses_gpu());
  Prediction step{total_estimate(shares)};
  double all = 0;
  for (const WorkloadEntry& entry : workload.entries) all += entry.count * capability.time_of(entry);
  for (const WorkloadShare& share : shares) {
    if (share.timing) step.measured_share += share.entry.count * capability.time_of(share.entry) / all;
    step.by_kind.at(work_kind_of(share.entry.name)) += share.time();
  }
  return step;
}

}  // namespace

bool is_shared(const Ranking& ranking, const std::string& problem) {
  return std::ranges::all_of(ranking.machines, [&](const Contender& machine) {
    return !ranking.sets_problems(machine) || machine.timings.of(problem);
  });
}

Standing standing_of(const Ranking& ranking, std::string name, std::span<const std::string> problems,
                     std::span<const double> counts) {
  const Contender& anchor = ranking.machines[ranking.anchor];
  const auto over_anchor = mapped(ranking.machines, [&](const Contender& machine) {
    const bool is_apart = ranking.beside_cpus && !machine.timings.uses_gpu();
    const std::optional<Estimate> speed =
        speed_over(is_apart ? *ranking.beside_cpus : anchor.timings, machine.timings, problems, counts);
    return speed && &machine == &anchor ? Estimate{1} : speed;
  });
  Standing standing{std::move(name), problems.size()};
  const std::optional<Estimate>& reference = over_anchor[ranking.reference];
  if (!reference) return standing;
  for (const std::optional<Estimate>& speed : over_anchor)
    standing.speeds.push_back(speed ? speed_from(*speed / *reference) : Speed{{0, 0, 0}, true});
  standing.speeds[ranking.reference] = {{1, 1, 1}};
  return standing;
}

WorkloadStanding standing_of(const Ranking& ranking, const Workload& workload) {
  WorkloadStanding standing{.workload = workload};
  for (const Contender& machine : ranking.machines) {
    std::vector<WorkloadShare>& shares = standing.shares.emplace_back(time_workload(workload, machine.timings));
    standing.left_out =
        std::erase_if(shares, [&](const WorkloadShare& share) { return !is_shared(ranking, share.entry.name); });
  }
  const auto entries = mapped(standing.shares.front(), &WorkloadShare::entry);
  static_cast<Standing&>(standing) = standing_of(ranking, workload.name, mapped(entries, &WorkloadEntry::name),
                                                 mapped(entries, &WorkloadEntry::count));
  if (workload.recording) {
    predict_steps(ranking, *workload.recording, standing);
  } else if (!standing.speeds.empty()) {
    for (std::size_t i = 0; i < ranking.machines.size(); ++i)
      standing.steps.push_back(sum_of_shared(ranking.machines[i], workload, standing.shares[i]));
  }
  return standing;
}

double margin_between(const Standing& standing, std::size_t one, std::size_t other) {
  const auto margin = [&](std::size_t i) { return standing.speeds[i].ratio.high / standing.speeds[i].ratio.value; };
  return std::max(margin(one), margin(other));
}

}  // namespace bench
