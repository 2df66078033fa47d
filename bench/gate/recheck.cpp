#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "bench/gate/check.hpp"
#include "bench/gate/suspects.hpp"
#include "bench/run/rounds.hpp"

namespace bench {
namespace {

/// Keeps the run with the baseline's algorithm if that was the faster, or took no more than `allowed`: the tuner's new
/// choice may be the faster on the device and the slower to call. Returns the note for the verdict.
std::string weigh_stored_choice(CaseResult stored, const std::string& choice, double allowed, CaseResult& kept) {
  if (stored.rounds.empty() || stored.rounds.front().algorithm != choice)
    return "the baseline's algorithm is no longer on offer";
  if (typical_time(stored) >= std::max(typical_time(kept), allowed)) return "the baseline's algorithm is no faster now";
  const CaseResult tuned = std::exchange(kept, std::move(stored));
  return fmt::format("judged with the baseline's algorithm; the tuner now chose '{}', which takes {:.2f}x as long",
                     tuned.rounds.front().algorithm, typical_time(tuned) / typical_time(kept));
}

class Check {
 public:
  Check(const Result& baseline, const Context& context, const Inventory& inventory, std::span<const Case> cases)
      : baseline_(&baseline),
        inventory_(&inventory),
        runner_(inventory),
        jobs_(jobs_for(cases, Task::measure)),
        result_{context, blank_results(jobs_)} {}

  Checked run(const Thresholds& thresholds) {
    bool whole = run_rounds(runner_, *inventory_, jobs_, inventory_->settings.rounds, result_.cases);
    result_.context.complete = true;
    for (const int rounds : kSuspectRounds) {
      const std::set<std::string> suspects = suspects_of(compare(*baseline_, result_, thresholds), result_, rounds);
      if (!whole || suspects.empty()) break;
      std::cerr << fmt::format("Measuring {} suspect{} again\n", suspects.size(), suspects.size() == 1 ? "" : "s");
      whole = look_again(suspects, rounds, thresholds);
    }
    result_.context.complete = whole;
    drop_unreached(result_.cases);
    Comparison comparison = compare(*baseline_, result_, thresholds);
    for (Judgement& each : comparison.cases) {
      if (notes_.contains(each.name)) each.notes.push_back(notes_[each.name]);
    }
    return {std::move(result_), std::move(comparison)};
  }

 private:
  [[nodiscard]] const CaseResult& in_baseline(const CaseResult& suspect) const {
    return *std::ranges::find(baseline_->cases, suspect.name, &CaseResult::name);
  }

  /// A suspect's two algorithms share the rounds, so that neither has the quieter machine.
  bool look_again(const std::set<std::string>& suspects, int rounds, const Thresholds& thresholds) {
    std::vector<std::size_t> positions;
    std::vector<Job> jobs;
    std::vector<CaseResult> results;
    for (std::size_t i = 0; i < jobs_.size(); ++i) {
      const CaseResult& entry = result_.cases[i];
      if (!suspects.contains(entry.name)) continue;
      positions.push_back(i);
      jobs.push_back(jobs_[i]);
      results.push_back(entry);
      const std::string& stored = in_baseline(entry).rounds.front().algorithm;
      if (rounds != kSuspectRounds.front() || stored == entry.rounds.front().algorithm) continue;
      positions.push_back(i);
      jobs.emplace_back(jobs_[i]).choice = stored;
      results.push_back(blank_results({&jobs_[i], 1}).front());
    }
    const bool whole = run_rounds(runner_, *inventory_, jobs, rounds, results);
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      CaseResult& kept = result_.cases[positions[i]];
      if (jobs[i].choice.empty()) {
        kept = std::move(results[i]);
      } else if (whole && !kept.rounds.empty()) {
        const double allowed = typical_time(in_baseline(kept)) * (1 + thresholds.of(kept.name).value_or(0));
        notes_[kept.name] = weigh_stored_choice(std::move(results[i]), jobs[i].choice, allowed, kept);
      }
    }
    return whole;
  }

  const Result* baseline_;
  const Inventory* inventory_;
  Runner runner_;
  std::vector<Job> jobs_;
  Result result_;
  std::map<std::string, std::string> notes_;
};

}  // namespace

Checked check_against_baseline(const Result& baseline, const Context& context, const Inventory& inventory,
                               std::span<const Case> cases, const Thresholds& thresholds) {
  return Check(baseline, context, inventory, cases).run(thresholds);
}

}  // namespace bench
