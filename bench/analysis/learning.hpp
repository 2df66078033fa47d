// How a baseline learns each case's spread between days from other runs.
#pragma once

#include <span>

#include "bench/analysis/thresholds.hpp"
#include "bench/records/result.hpp"

namespace bench {

/// A case keeps its latest days, so many of them.
inline constexpr std::size_t kMostDays = 30;

/// Counts of nights.
struct Learned {
  std::size_t fitting = 0;  ///< With a case that the baseline has, on its hardware and with its settings.
  std::size_t taught = 0;
};

/// Adds what the nights, which are in order, show of each case. A time that looks like a regression is no noise, and
/// is left out.
Learned learn_days(Result& baseline, std::span<const StoredResult> nights, const Thresholds& thresholds);

/// Gives a case that was saved again the days of its forerunner. The forerunner's own day joins them, unless other
/// software has moved the time.
void inherit_days(const CaseResult& earlier, const Context& earlier_run, bool same_software, CaseResult& fresh);

}  // namespace bench
