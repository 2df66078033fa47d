#include "bench/analysis/verdicts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "bench/analysis/differences.hpp"
#include "bench/records/hardware.hpp"
#include "bench/records/host_state.hpp"

namespace bench {
namespace {

constexpr const char* kIgnored = "ignored by the thresholds file";
constexpr const char* kAtCacheEdge =
    "its tensors only just fit the L2, where cards of one model differ: --against an older build would settle it";

Verdict verdict_of(const Change& change, double threshold) {
  const Interval& ratio = change.ratio;
  const double limit = 1 + threshold + 1e-9;  // Exactly the threshold is within it, whatever the rounding.
  // A baseline from a slow card or day must not hide a slowdown on the others.
  if (change.over_usual() > limit && ratio.low > 1) return Verdict::slower;
  if (ratio.value > limit) return Verdict::inconclusive;
  return ratio.value < 1 / limit && ratio.high < 1 ? Verdict::faster : Verdict::same;
}

bool is_measured(const CaseResult* result) { return result != nullptr && !result->rounds.empty(); }

std::vector<std::string> why_missing(const CaseResult& old, const CaseResult* now) {
  if (now != nullptr) return {"skipped now: " + now->reason};
  std::vector<std::string> notes{"it is not in the new run"};
  if (old.kind().role == BackendRole::user) notes.emplace_back("it needs its --plugin");
  return notes;
}

std::optional<ErrorGrowth> error_growth_of(const CasePair& pair) {
  constexpr double kMuchLarger = 5;
  const auto worst = [](const CaseResult* result) {
    return std::ranges::max_element(result->rounds, {}, &Round::relative_error)->relative_error;
  };
  const ErrorGrowth errors{worst(pair.old), worst(pair.now)};
  return errors.new_error > kMuchLarger * errors.old_error ? std::optional(errors) : std::nullopt;
}

/// A call holds the device's time, and a call with copies holds the call. Each answers only for what it adds to its
/// `inner` time, which is judged more finely.
TimeVerdict judge_outer_time(const CasePair& pair, TimeOf time, const Change& change, const Change& inner,
                             const Judgement& so_far) {
  const double threshold = so_far.threshold.value_or(0);
  const bool is_blamed = so_far.verdict == Verdict::slower;
  // A faster kernel need not shorten a call that waits for the host, so its gain is no growth of the call.
  const double own_growth = (change.new_time - change.old_time) - std::max(0.0, inner.new_time - inner.old_time);
  const bool has_grown = own_growth > std::max(kLeastCallGrowth, threshold * change.old_time);
  const Verdict verdict = has_grown ? verdict_of(change, threshold) : Verdict::same;
  // Rounds that the inner time already answers for are told once.
  const SlowRounds slow = is_blamed ? SlowRounds{} : find_slow_rounds(pair, time, threshold);
  const bool is_slower = verdict == Verdict::slower || slow.are_a_good_part();
  // Nearly every call is beyond its threshold on a bad day, so only those near their limit are measured again.
  const bool is_near = verdict == Verdict::inconclusive && change.ratio.value * change.ratio.low > 1;
  return {change, slow, is_slower, is_slower && verdict != Verdict::slower, is_slower || is_near || slow.count > 0};
}

bool newly_shares_cores(const Result& old, const Result& now) {
  constexpr double kClearlyMore = 1.3;
  const HostState before = host_state(old.cases).value_or(HostState{});
  const HostState after = host_state(now.cases).value_or(HostState{});
  return before.crowding && after.crowding && after.shares_cores() &&
         *after.crowding / *before.crowding >= kClearlyMore;
}

class Judge {
 public:
  Judge(const Result& old, const Result& now, const Thresholds& thresholds)
      : old_(&old.context),
        now_(&now.context),
        thresholds_(&thresholds),
        is_newly_crowded_(newly_shares_cores(old, now)),
        obstacles_{why_not_comparable(*old_, *now_, false), why_not_comparable(*old_, *now_, true)} {
    // The same machine without its GPU has lost it. To pass over that would hide a dead driver.
    if (old_->machine.gpu && !now_->machine.gpu && same_cpu(old_->machine, now_->machine)) obstacles_[1].clear();
  }

  /// Either may be null.
  void take(const CaseResult* old, const CaseResult* now, Comparison& comparison) {
    const CaseResult& either = old == nullptr ? *now : *old;
    Judgement judgement{.name = either.name, .on_gpu = either.on_gpu(), .threshold = thresholds_->of(either.name)};
    const auto settle = [&](Verdict verdict, std::string note) {
      judgement.verdict = verdict;
      if (!note.empty()) judgement.notes.push_back(std::move(note));
    };
    std::string obstacle = obstacles_.at(either.on_gpu() ? 1 : 0);
    if (obstacle.empty() && old != nullptr && now != nullptr) obstacle = why_not_one_card(*old, *now);
    if (now != nullptr && now->is_fault()) {
      settle(now->status == Status::wrong ? Verdict::wrong : Verdict::failed, now->reason);
      if (old != nullptr && old->is_fault()) judgement.notes.push_back(to_string(old->status) + " before too");
    } else if (!is_measured(old) && !is_measured(now)) {
      ++comparison.skipped;
      return;
    } else if (!obstacle.empty() || !judgement.threshold) {
      settle(Verdict::not_comparable, obstacle.empty() ? kIgnored : obstacle);
    } else if (!is_measured(old)) {
      settle(Verdict::added, old == nullptr ? "" : fmt::format("{} before: {}", to_string(old->status), old->reason));
    } else if (!is_measured(now)) {
      judgement.verdict = Verdict::missing;
      judgement.notes = why_missing(*old, now);
    } else {
      pairs_.push_back({old, now});
      positions_.push_back(comparison.cases.size());
    }
    comparison.cases.push_back(std::move(judgement));
  }

  void weigh_pairs(Comparison& comparison) const {
    const Method method{comparison.sampling, comparison.foreign_noise, same_cpu(old_->machine, now_->machine),
                        is_newly_crowded_, Cards{gpu_id_of(old_->machine), now_->machine.gpu}};
    const std::vector<Change> changes = estimate_changes(pairs_, method);
    for (std::size_t i = 0; i < changes.size(); ++i) {
      Judgement& judgement = comparison.cases[positions_[i]];
      const double threshold = judgement.threshold.value_or(0);
      judgement.change = changes[i];
      judgement.verdict = verdict_of(changes[i], threshold);
      if (judgement.verdict != Verdict::slower && (judgement.on_gpu || !is_newly_crowded_))
        judgement.slow_rounds = find_slow_rounds(pairs_[i], real_time, threshold);
      if (judgement.slow_rounds.are_a_good_part()) judgement.verdict = Verdict::slower;
      if (method.sampling != Sampling::one_process) judgement.less_exact = error_growth_of(pairs_[i]);
    }
    if (method.sampling != Sampling::one_process) {
      weigh_outer_times(comparison, method, call_time);
      if (old_->settings.host_memory == now_->settings.host_memory) weigh_outer_times(comparison, method, copy_time);
    }
    for (std::size_t i = 0; i < pairs_.size(); ++i) explain(pairs_[i], method, comparison.cases[positions_[i]]);
    comparison.notes = run_differences(*old_, *now_, pairs_);
    if (is_newly_crowded_ && method.sampling == Sampling::separate)
      comparison.notes.emplace_back("the CPU's threads shared cores in the new run, which can hide a large slowdown");
  }

 private:
  void weigh_outer_times(Comparison& comparison, const Method& method, TimeOf time) const {
    std::vector<CasePair> pairs;
    std::vector<Judgement*> judgements;
    for (std::size_t i = 0; i < pairs_.size(); ++i) {
      if (!pairs_[i].old->on_gpu() || !has_time(*pairs_[i].old, time) || !has_time(*pairs_[i].now, time)) continue;
      pairs.push_back(pairs_[i]);
      judgements.push_back(&comparison.cases[positions_[i]]);
    }
    const std::vector<Change> changes = estimate_changes(pairs, method, time);
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      Judgement& judgement = *judgements[i];
      const Change inner = judgement.call ? judgement.call->change : judgement.change.value_or(Change{});
      const TimeVerdict verdict = judge_outer_time(pairs[i], time, changes[i], inner, judgement);
      (time == call_time ? judgement.call : judgement.copy) = verdict;
      if (verdict.is_slower) judgement.verdict = Verdict::slower;
    }
  }

  void explain(const CasePair& pair, const Method& method, Judgement& judgement) const {
    if (judgement.verdict == Verdict::same && !judgement.less_exact) return;
    judgement.notes = case_differences(*pair.old, *pair.now);
    if (judgement.verdict == Verdict::inconclusive && method.sampling == Sampling::separate &&
        cache_edge_reach(*pair.old, method.cards) > 0)
      judgement.notes.insert(judgement.notes.begin(), kAtCacheEdge);
    if (std::string card = card_change(old_->machine, now_->machine); judgement.on_gpu && !card.empty()) {
      if (judgement.is_slower_by_ratio() && judgement.change.value_or(Change{}).ratio.value < kMostDeviceRatio)
        card += ", which can explain this much: --against an older build would settle it";
      judgement.notes.insert(judgement.notes.begin(), card);
    }
    if (const std::string power = power_change(old_->machine, now_->machine); judgement.on_gpu && !power.empty())
      judgement.notes.insert(judgement.notes.begin(), power);
    if (const auto& software = pair.old->software)
      std::ranges::move(software_changes(*software, software_of(*now_)), std::back_inserter(judgement.notes));
  }

  const Context* old_;
  const Context* now_;
  const Thresholds* thresholds_;
  bool is_newly_crowded_;
  std::array<std::string, 2> obstacles_;  ///< For the CPU's cases, and the GPU's.
  std::vector<CasePair> pairs_;
  std::vector<std::size_t> positions_;
};

}  // namespace

bool Judgement::is_slower_by_ratio() const {
  return change && verdict_of(*change, threshold.value_or(0)) == Verdict::slower;
}

std::optional<double> Judgement::detectable() const {
  if (!change || !threshold) return std::nullopt;
  return std::max(*threshold, change->over_usual() / change->ratio.low - 1);
}

std::size_t Comparison::count(Verdict verdict) const { return std::ranges::count(cases, verdict, &Judgement::verdict); }

bool Comparison::compares_anything() const {
  return std::ranges::any_of(cases, [](const Judgement& each) {
    return each.change || (!each.threshold && each.notes == std::vector<std::string>{kIgnored});
  });
}

bool Comparison::judges_a_gpu_case() const {
  return std::ranges::any_of(cases, [](const Judgement& each) { return each.on_gpu && each.is_judged(); });
}

std::size_t Comparison::count_unjudged() const {
  return skipped + cases.size() - std::ranges::count_if(cases, &Judgement::is_judged);
}

std::size_t Comparison::count_too_noisy() const {
  return std::ranges::count_if(cases, [](const Judgement& each) {
    return each.verdict > Verdict::slower && each.detectable() > each.threshold;
  });
}

Comparison compare(const Result& old, const Result& now, const Thresholds& thresholds, bool alternating) {
  Comparison comparison{.threshold = thresholds.usual(),
                        .sampling = alternating ? Sampling::alternating : Sampling::separate,
                        .foreign_noise = thresholds.foreign_noise()};
  if (old.context.is_foreign() || now.context.is_foreign()) comparison.sampling = Sampling::one_process;
  std::unordered_map<std::string_view, const CaseResult*> unmatched;
  for (const CaseResult& result : now.cases) unmatched.emplace(result.name, &result);

  Judge judge(old, now, thresholds);
  for (const CaseResult& result : old.cases) {
    const auto match = unmatched.extract(result.name);
    judge.take(&result, match ? match.mapped() : nullptr, comparison);
  }
  for (const CaseResult& result : now.cases) {
    if (unmatched.contains(result.name)) judge.take(nullptr, &result, comparison);
  }
  judge.weigh_pairs(comparison);
  std::ranges::stable_sort(comparison.cases, {}, [](const Judgement& each) {
    return std::pair(each.verdict, each.change ? -each.change->ratio.value : 0);
  });
  return comparison;
}

}  // namespace bench
