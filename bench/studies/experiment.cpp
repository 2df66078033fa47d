#include "bench/studies/experiment.hpp"

#include <algorithm>
#include <numeric>

#include "bench/machine/interruption.hpp"

namespace bench {

Experiment::Ticket Experiment::want(const Problem& problem, std::string_view backend, int threads) {
  return add({{problem, std::string(backend), std::string(backend)},
              Task::measure,
              1,
              threads == inventory_->settings.threads ? 0 : threads});
}

Experiment::Ticket Experiment::want_epoch(const Problem& problem, std::string_view backend, int steps) {
  return add({{problem, std::string(backend), std::string(backend)}, Task::epoch, steps});
}

Experiment::Ticket Experiment::add(Job job) {
  const Ticket ticket = std::ranges::find(jobs_, job) - jobs_.begin();
  if (ticket < jobs_.size()) return ticket;
  results_.push_back(blank_results({&job, 1}).front());
  losses_.emplace_back();
  jobs_.push_back(std::move(job));
  return ticket;
}

void Experiment::measure(const std::vector<Ticket>& tickets, int rounds) {
  std::vector<Job> jobs;
  std::vector<CaseResult> results;
  for (const Ticket ticket : tickets) {
    jobs.push_back(jobs_.at(ticket));
    results.push_back(results_.at(ticket));
  }
  const auto keep = [&](std::size_t i, const Reply& reply) {
    results_[tickets[i]] = results[i];
    losses_[tickets[i]] = reply.losses;
  };
  if (!run_rounds(runner_, *inventory_, jobs, rounds, results, {.after_job = keep})) throw Interrupted{};
}

void Experiment::measure_all(int rounds) {
  std::vector<Ticket> all(jobs_.size());
  std::iota(all.begin(), all.end(), 0);
  measure(all, rounds);
}

std::optional<double> Experiment::time(Ticket ticket, TimeOf which) const {
  return has(ticket) ? std::optional(median(times(result(ticket), which))) : std::nullopt;
}

std::optional<Interval> Experiment::speedup(Ticket cpu, Ticket gpu, TimeOf which) const {
  if (!has(cpu) || !has(gpu)) return std::nullopt;
  return ratio_interval(times(result(cpu), call_time), times(result(gpu), which));
}

}  // namespace bench
