#include "bench/experiment/experiment.hpp"

#include <algorithm>
#include <numeric>

#include "bench/support/interruption.hpp"
#include "bench/support/mapped.hpp"

namespace bench {

MeasurementId Experiment::want(const Problem& problem, std::string_view backend, int threads, int steps) {
  Job job{best_case(problem, *inventory_->find(backend)), steps > 0 ? Task::epoch : Task::measure, std::max(1, steps),
          threads == inventory_->settings.threads ? 0 : threads};
  const MeasurementId id = std::ranges::find(jobs_, job) - jobs_.begin();
  if (id < jobs_.size()) return id;
  results_.push_back(blank_results({&job, 1}).front());
  losses_.emplace_back();
  jobs_.push_back(std::move(job));
  return id;
}

std::vector<MeasurementId> Experiment::want_on_cpu(const Problem& problem, int threads, int steps) {
  std::vector<std::string> backends{inventory_->own(DeviceKind::cpu).name};
  for (const Case& each : cases_of(problem, *inventory_)) {
    if (each.kind == kCpuLibrary && each.implementation == each.backend) backends.push_back(each.backend);
  }
  return mapped(backends, [&](const std::string& backend) { return want(problem, backend, threads, steps); });
}

MeasurementId Experiment::fastest(const std::vector<MeasurementId>& ids, TimeOf which) const {
  return std::ranges::min(ids, {}, [&](MeasurementId id) {
    return std::pair(-std::ssize(result(id).rounds), time(id, which).value_or(Estimate{}).value);
  });
}

void Experiment::measure(const std::vector<MeasurementId>& ids, int rounds) {
  const auto jobs = mapped(ids, [&](MeasurementId id) { return jobs_.at(id); });
  auto results = mapped(ids, [&](MeasurementId id) { return results_.at(id); });
  const auto keep_losses = [&](std::size_t i, const Reply& reply) { losses_[ids[i]] = reply.losses; };
  if (!run_rounds(runner_, *inventory_, jobs, rounds, results, {.after_job = keep_losses})) throw Interrupted{};
  for (std::size_t i = 0; i < ids.size(); ++i) results_[ids[i]] = std::move(results[i]);
}

void Experiment::measure_all(int rounds) {
  std::vector<MeasurementId> all(jobs_.size());
  std::iota(all.begin(), all.end(), 0);
  measure(all, rounds);
}

std::optional<Estimate> Experiment::time(MeasurementId id, TimeOf which) const {
  return has(id) ? std::optional(estimate(result(id), which)) : std::nullopt;
}

std::optional<Estimate> Experiment::speedup(MeasurementId cpu, MeasurementId gpu, TimeOf which) const {
  if (!has(cpu) || !has(gpu)) return std::nullopt;
  return estimate(result(cpu), call_time) / estimate(result(gpu), which);
}

std::string Experiment::json(const Context& context, const char* key, const Json& answers) const {
  Json measurements = Json::array();
  for (std::size_t i = 0; i < jobs_.size(); ++i) {
    const Job& job = jobs_[i];
    const CaseResult& result = results_[i];
    Json& entry = measurements.emplace_back(Json{{"name", result.name}, {"status", to_string(result.status)}});
    if (job.threads > 0) entry["threads"] = job.threads;
    if (job.task == Task::epoch) entry["epoch_steps"] = job.repeats;
    entry.update(result.rounds.empty() ? Json{{"reason", result.reason}} : Json{{"rounds", result.rounds}});
  }
  return dump_by_rows({{"context", context_json(context, results_)}, {key, answers}, {"measurements", measurements}});
}

}  // namespace bench
