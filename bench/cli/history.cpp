#include "bench/cli/commands.hpp"
#include "bench/cli/common.hpp"
#include "bench/cli/judging.hpp"
#include "bench/import/read_result.hpp"
#include "bench/report/history_report.hpp"
#include "bench/support/files.hpp"

namespace bench {

int history_command(const Options& options) {
  const NameFilter passes = name_filter(options.selection.filter);
  const Thresholds thresholds = load_thresholds(options);
  ResultFolder folder = read_folder(options.files.front(), true);
  // One damaged night must not hide the others.
  for (const std::string& message : folder.unreadable) warn("left out: " + message);
  if (folder.results.empty()) throw InputError(options.files.front() + " holds no readable result");
  sort_by_date(folder.results);
  const std::vector<Trend> trends = find_trends(folder.results, passes, thresholds);
  const std::vector<Loss> losses = find_losses(folder.results, trends, passes);
  if (trends.empty() && losses.empty()) throw InputError("no measured case in " + options.files.front() + " matches");
  const HistoryReport report{folder.results, trends, losses};
  if (!options.html.empty()) write_atomically(options.html, report.html());
  print_report(options.format, report);
  return kDone;
}

}  // namespace bench
