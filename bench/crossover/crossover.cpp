#include "bench/crossover/crossover.hpp"

#include <algorithm>
#include <set>

#include "bench/problems/names.hpp"
#include "bench/problems/suites.hpp"
#include "bench/support/text.hpp"
#include "kernels/sdk/errors.hpp"

namespace bench {

Climb::Climb(Experiment& experiment, const Operation& operation, Ladder ladder)
    : experiment_(&experiment), operation_(&operation), ladder_(std::move(ladder)) {
  for (Index size = ladder_.smallest; size <= ladder_.largest; size *= 2) add_rung(size);
}

Problem Climb::problem_at(Index size) const {
  return parse_problem(operation_->name + "/" + ladder_.sizes(size) + "/fp32");
}

void Climb::add_rung(Index size) {
  if (rungs_.contains(size)) return;
  const Problem problem = problem_at(size);
  Rung& rung = rungs_[size];
  rung.cpus = experiment_->want_on_cpu(problem);
  for (const Case& each : cases_of(problem.with(ladder_.on_gpu), experiment_->inventory())) {
    // The own kernel and the first library. Where two can do the job, the second's calls cost more at these sizes.
    if (each.on_gpu() && each.implementation == each.backend && rung.gpus.size() < 2)
      rung.gpus.push_back(experiment_->want(each.problem, each.backend));
  }
}

void Climb::refine() {
  for (const auto& [below, above] : {break_even(call_time), break_even(copy_time)}) {
    const Index from = below.value_or(Race{}).size;
    const Index to = above.value_or(Race{}).size;
    if (from == 0 || to == 0) continue;
    for (const Index quarter : {1, 2, 3}) add_rung(from + (to - from) * quarter / 4);
  }
}

std::optional<MeasurementId> Climb::fastest_gpu(const Rung& rung, TimeOf which) const {
  if (rung.gpus.empty()) return std::nullopt;
  const MeasurementId best = experiment_->fastest(rung.gpus, which);
  return experiment_->has(best) ? std::optional(best) : std::nullopt;
}

std::vector<MeasurementId> Climb::contenders() const {
  std::set<MeasurementId> ids;
  for (const auto& [size, rung] : rungs_) {
    const MeasurementId cpu = experiment_->fastest(rung.cpus);
    ids.insert({cpu, fastest_gpu(rung, call_time).value_or(cpu), fastest_gpu(rung, copy_time).value_or(cpu)});
  }
  return {ids.begin(), ids.end()};
}

BreakEven Climb::break_even(TimeOf which, double Interval::* end) const {
  std::vector<Race> races;
  for (const auto& [size, rung] : rungs_) {
    const auto gpu = fastest_gpu(rung, which);
    const auto cpu_time = experiment_->time(experiment_->fastest(rung.cpus));
    if (gpu && cpu_time) races.push_back({size, *cpu_time, estimate(experiment_->result(*gpu), which)});
  }
  return find_break_even(races, end);
}

std::map<Index, Estimate> Climb::cpu_times() const {
  std::map<Index, Estimate> found;
  for (const auto& [size, rung] : rungs_) {
    if (const auto time = experiment_->time(experiment_->fastest(rung.cpus))) found[size] = *time;
  }
  return found;
}

Crossover find_crossover(Experiment& experiment, const std::function<bool(const std::string&)>& is_wanted) {
  Crossover crossover;
  std::vector<std::string> names;
  for (const Operation* operation : operations()) {
    if (!operation->ladder) continue;
    names.push_back(operation->name);
    if (is_wanted(operation->name)) crossover.climbs.emplace_back(experiment, *operation, *operation->ladder);
  }
  if (crossover.climbs.empty()) throw InputError("--filter matches none of " + join(names, ", "));
  for (const Problem& problem : suite_problems(Suite::standard)) {
    if (problem.operation->name == "copy")
      crossover.copies.push_back(experiment.want(problem, experiment.inventory().own(DeviceKind::gpu).name));
  }

  // A first round of everything places the brackets; only then are the sizes inside them known.
  experiment.measure_all(1);
  for (Climb& climb : crossover.climbs) climb.refine();
  experiment.measure_all(1);
  std::vector<MeasurementId> contenders = crossover.copies;
  for (const Climb& climb : crossover.climbs) std::ranges::copy(climb.contenders(), std::back_inserter(contenders));
  experiment.measure(contenders, experiment.inventory().settings.rounds);
  return crossover;
}

}  // namespace bench
