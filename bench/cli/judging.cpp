#include "bench/cli/judging.hpp"

#include <algorithm>

#include "bench/cli/common.hpp"
#include "bench/support/files.hpp"
#include "bench/support/system_files.hpp"

namespace bench {

Thresholds load_thresholds(const Options& options) {
  Thresholds thresholds(options.threshold.value_or(Thresholds::kDefault), options.noise);
  const std::filesystem::path usual = std::filesystem::path(options.dir) / "thresholds.csv";
  if (options.thresholds.empty() && !is_there(usual)) return thresholds;
  parse_file(options.thresholds.empty() ? usual.string() : options.thresholds,
             [&](const std::string& text) { thresholds.add_rules(text); });
  return thresholds;
}

int deliver_verdicts(const Options& options, VerdictReport report) {
  report.inconclusive_fails = options.fail_on == "inconclusive";
  report.needs_gpu = options.require_gpu;
  const bool stored = options.junit.empty() || try_to_store(options.junit, report.junit());
  if (options.format == Format::junit) {
    print(report.junit());
  } else {
    constexpr std::size_t kMostSummaryRows = 400;  // CI services limit a summary's size.
    const std::size_t usual_rows = options.format == Format::markdown ? kMostSummaryRows : 0;
    print_report(options.format, report, options.every_case ? report.comparison->cases.size() : usual_rows);
  }
  const Comparison& comparison = *report.comparison;
  if (report.lacks_its_gpu()) return kUnavailable;
  if (std::ranges::any_of(comparison.cases, &Judgement::is_fault)) return kCaseFault;
  if (comparison.count(Verdict::slower) > 0 ||
      (report.inconclusive_fails && comparison.count(Verdict::inconclusive) > 0))
    return kAlarm;
  if (!comparison.compares_anything() && report.saved_baseline.empty()) return kUnavailable;
  return stored ? kDone : kBadInput;
}

}  // namespace bench
