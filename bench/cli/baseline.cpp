#include "bench/cli/baseline.hpp"

#include <fmt/format.h>

#include "bench/analysis/baselines.hpp"
#include "bench/analysis/history.hpp"
#include "bench/analysis/learning.hpp"
#include "bench/cli/commands.hpp"
#include "bench/cli/common.hpp"
#include "bench/cli/judging.hpp"
#include "bench/cli/plan.hpp"
#include "bench/import/read_result.hpp"
#include "bench/machine/context.hpp"
#include "bench/records/hardware.hpp"
#include "bench/records/result_file.hpp"
#include "bench/report/escape.hpp"
#include "bench/report/output.hpp"
#include "bench/report/units.hpp"
#include "bench/run/roofs.hpp"
#include "bench/support/files.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

constexpr int kBaselineRounds = 9;

/// Never that of a file that is there, which may be another machine's or a damaged one.
fs::path unused_path(const fs::path& folder, const Machine& machine) {
  fs::path path = folder / (baseline_name(machine) + ".json");
  for (int copy = 2; fs::exists(path); ++copy) path = folder / fmt::format("{}-{}.json", baseline_name(machine), copy);
  return path;
}

/// Reads the folder again under its lock, since another save may have ended while this one measured.
std::string store_baseline(const Options& options, const Result& fresh) {
  const FileDescriptor lock = lock_folder(options.dir);
  const ResultFolder folder = read_folder(options.dir, false);
  const StoredResult* earlier = own_baseline(folder.results, fresh.context.machine);
  const Result whole = earlier == nullptr || options.replace ? fresh : updated_baseline(earlier->result, fresh);
  const fs::path path = earlier == nullptr ? unused_path(options.dir, fresh.context.machine) : fs::path(earlier->path);
  write_atomically(path, to_json_text(whole));
  warn(fmt::format("saved {} in {}, which now has {}", counted(count_measured(fresh), "case"), path.string(),
                   count_measured(whole)));
  return path;
}

std::size_t most_days_in(const Result& baseline) {
  std::size_t days = 0;
  for (const CaseResult& entry : baseline.cases) days = std::max(days, entry.days.size());
  return days + 1;  // Its own.
}

}  // namespace

StoredResult save_baseline(const Options& options) {
  Plan plan = make_plan(options, /*with_gpu=*/true);
  if (!options.named.contains("--rounds")) plan.inventory.settings.rounds = kBaselineRounds;
  require_backends(options, plan.inventory);
  lock_folder(options.dir);
  require_writable(unused_path(options.dir, plan.inventory.machine));
  const ResultFolder folder = read_baselines(options);
  const StoredResult* earlier = options.replace ? nullptr : own_baseline(folder.results, plan.inventory.machine);
  if (earlier != nullptr) inherit_settings(options, earlier->result.context, plan.inventory);

  const std::vector<Job> jobs = jobs_for(plan.cases, Task::measure);
  Result result{make_context(options.selection, plan.inventory.settings, plan.inventory.machine), blank_results(jobs)};
  if (earlier != nullptr) updated_baseline(earlier->result, result);  // Refuses clashing settings before the wait.
  Runner runner(plan.inventory);
  RoofMeter roofs(plan.inventory, result, !options.no_roofs);
  result.context.complete = run_rounds(runner, plan.inventory, jobs, plan.inventory.settings.rounds, result.cases,
                                       {.after_round = [&] { roofs.after_round(); }});
  drop_unreached(result.cases);
  if (!result.context.complete || exit_code(result.cases) != kDone || count_measured(result) == 0) {
    warn("nothing was saved: a baseline needs a whole run, with a measured case and none that is wrong or failed");
    return {"", std::move(result)};
  }
  roofs.finish();
  std::string path = store_baseline(options, result);
  return {std::move(path), std::move(result)};
}

std::vector<StoredResult> read_nights(std::span<const std::string> paths) {
  std::vector<StoredResult> nights;
  for (const std::string& path : paths) {
    ResultFolder folder =
        fs::is_directory(path) ? read_latest(path, kMostDays) : ResultFolder{read_results({&path, 1})};
    for (const std::string& message : folder.unreadable) warn("left out: " + message);
    std::ranges::move(folder.results, std::back_inserter(nights));
  }
  sort_by_date(nights);
  return nights;
}

int baseline_save_command(const Options& options) {
  const auto [path, result] = save_baseline(options);
  print(render(result, options.format, options.details));
  if (!path.empty()) return kDone;
  return exit_code(result.cases) == kDone ? kUnavailable : exit_code(result.cases);
}

int baseline_learn_command(const Options& options) {
  const Thresholds thresholds = load_thresholds(options);
  const std::vector<StoredResult> nights = read_nights(options.files);
  if (!fs::is_directory(options.dir))
    throw Unavailable("there is no folder " + options.dir + "; `bench baseline save` makes it");
  const FileDescriptor lock = lock_folder(options.dir);
  bool fits_any = false;
  for (StoredResult& baseline : read_baselines(options).results) {
    const Learned learned = learn_days(baseline.result, nights, thresholds);
    if (learned.fitting == 0) continue;
    fits_any = true;
    if (learned.taught > 0) write_atomically(baseline.path, to_json_text(baseline.result));
    print(fmt::format("{} learned from {} of the {} that fit it, and knows up to {} of a case.\n",
                      printable(baseline.path), learned.taught, counted(learned.fitting, "result"),
                      counted(most_days_in(baseline.result), "day")));
  }
  if (!fits_any)
    throw Unavailable("no result is another run of the cases, hardware and settings of a baseline in " + options.dir);
  return kDone;
}

int baseline_list_command(const Options& options) {
  Document document;
  Json rows = Json::array();
  for (const StoredResult& each : read_baselines(options).results) {
    const Context& context = each.result.context;
    const std::string cpu = cpu_description(context.machine);
    const std::string gpu = gpu_description(context.machine);
    const std::size_t cases = count_measured(each.result);
    document.emplace_back(Paragraph{
        {described(each), "    CPU " + cpu, "    GPU " + (gpu.empty() ? "none" : gpu),
         fmt::format("    {}, {}, {}, {} cache", counted(cases, "case"), counted(context.settings.rounds, "round"),
                     counted(most_days_in(each.result), "day"), context.settings.cache)}});
    rows.push_back({{"file", each.path},
                    {"cpu", cpu},
                    {"gpu", gpu},
                    {"date", context.date},
                    {"commit", context.commit},
                    {"cases", cases},
                    {"rounds", context.settings.rounds},
                    {"days", most_days_in(each.result)}});
  }
  if (rows.empty()) document.emplace_back(Paragraph{{"No baselines. `bench baseline save` stores one."}});
  print_one_of(options.format, {document, csv_of(rows, "file,cpu,gpu,date,commit,cases,rounds,days"),
                                dump_by_rows({{"baselines", rows}})});
  return kDone;
}

}  // namespace bench
