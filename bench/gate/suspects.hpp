// Which cases deserve more rounds before they are blamed.
#pragma once

#include <array>
#include <set>
#include <string>

#include "bench/analysis/verdicts.hpp"

namespace bench {

/// The rounds that a suspect has after each further look.
inline constexpr std::array kSuspectRounds{9, 18, 27};

inline bool is_suspect_on_host(const Judgement& each) {
  return (each.call && each.call->is_suspect) || (each.copy && each.copy->is_suspect);
}

/// The cases that seem slower by more than their threshold, or in some rounds. A GPU is steady, so one further look
/// settles a clear case there; on the host a busy spell can outlast one.
inline std::set<std::string> suspects_of(const Comparison& comparison, const Result& measured, int rounds) {
  std::set<std::string> steady;
  for (const CaseResult& entry : measured.cases) {
    if (!depends_on_host(entry)) steady.insert(entry.name);
  }
  const bool is_first_look = rounds == kSuspectRounds.front();
  std::set<std::string> names;
  for (const Judgement& each : comparison.cases) {
    if (!each.change) continue;
    const Interval& ratio = each.change->ratio;
    const double limit = 1 + each.threshold.value_or(0);
    if (!is_first_look && each.is_slower_by_ratio() && steady.contains(each.name)) continue;
    // A few noisy rounds can hide a slowdown, so at first it is enough that there could be one.
    const bool could_be = (ratio.value > 1 && ratio.high > limit * each.change->usual) || each.slow_rounds.count > 0 ||
                          is_suspect_on_host(each);
    if (ratio.value > limit || each.verdict == Verdict::slower || (is_first_look && could_be)) names.insert(each.name);
  }
  return names;
}

}  // namespace bench
