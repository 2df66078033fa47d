#include <fmt/format.h>

#include "bench/analysis/thresholds.hpp"
#include "bench/cli/commands.hpp"
#include "bench/cli/common.hpp"
#include "bench/cli/prices.hpp"
#include "bench/import/load_workload.hpp"
#include "bench/report/fleet_report.hpp"
#include "bench/report/ranking_report.hpp"
#include "bench/support/files.hpp"
#include "bench/support/text.hpp"

namespace bench {
namespace {

void require_known_backends(const Options& options, std::span<const StoredResult> files) {
  std::set<std::string> known;
  for (const BackendInfo& backend : installed_backends()) known.insert(backend.name);
  for (const StoredResult& file : files) {
    for (const CaseResult& entry : file.result.cases) known.insert(entry.backend);
  }
  for (const std::string& name : options.selection.backends) {
    if (!known.contains(name))
      throw InputError("--backend: " + unknown_word("backend", name, std::vector(known.begin(), known.end())));
  }
}

int report_fleet(const Options& options) {
  for (const char* option : {"--price", "--workload", "--reference", "--time", "--chart", "--backend", "--card",
                             "--electricity", "--years"}) {
    if (options.named.contains(option)) throw InputError(fmt::format("{} does not go with --fleet", option));
  }
  const std::vector<StoredResult> files = read_filtered(options, keep_only_fleet_facts);
  require_own_results(files);
  const std::vector<FleetGroup> groups = survey_fleet(files, options.threshold.value_or(Thresholds::kDefault));
  const std::vector<LostGpu> lost_gpus = find_lost_gpus(files);
  const FleetReport report{groups, lost_gpus};
  if (!options.html.empty()) write_atomically(options.html, report.html());
  print_report(options.format, report);
  return kDone;
}

bool involves_a_trace(const Options& options, const Candidates& candidates) {
  const auto has_one = [](const std::vector<Workload>& workloads) {
    return std::ranges::any_of(workloads, [](const Workload& each) { return each.recording.has_value(); });
  };
  return has_one(options.selection.workloads) || std::ranges::any_of(candidates.results, [&](const StoredResult& each) {
           return has_one(each.result.context.selection.workloads);
         });
}

}  // namespace

int report_command(const Options& options) {
  if (options.fleet) return report_fleet(options);
  if (options.threshold) throw InputError("--threshold needs --fleet");
  const Candidates candidates = read_candidates(options);
  require_known_backends(options, candidates.results);
  RankingRequest request{
      .backends = options.selection.backends,
      .gpu_time = options.gpu_time,
      .reference = options.reference.empty() ? 0 : candidates.place_of("--reference", options.reference),
      .workloads = options.selection.workloads};
  for (Workload& workload : request.workloads) count_work(workload);
  read_prices(options, candidates, request);
  const auto published = involves_a_trace(options, candidates) ? read_published() : std::vector<StoredResult>{};
  request.published = published;
  RankingReport report{rank(candidates.results, request)};
  Ranking& ranking = report.ranking;
  ranking.joined.insert(ranking.joined.end(), candidates.joined.begin(), candidates.joined.end());
  if (!options.html.empty()) write_atomically(options.html, report.html());
  if (!options.chart.empty()) write_atomically(options.chart, report.chart());
  print_report(options.format, report);
  const auto has_no_verdict = [](const Standing& standing) { return standing.speeds.empty(); };
  const bool lacks_one = ranking.asks_for_workloads && std::ranges::any_of(ranking.workloads, has_no_verdict);
  return lacks_one || has_no_verdict(ranking.headline()) ? kUnavailable : kDone;
}

}  // namespace bench
