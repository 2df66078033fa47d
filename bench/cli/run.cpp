#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "bench/cli/commands.hpp"
#include "bench/cli/common.hpp"
#include "bench/cli/plan.hpp"
#include "bench/cli/result_output.hpp"
#include "bench/import/read_result.hpp"
#include "bench/machine/context.hpp"
#include "bench/report/run_page.hpp"
#include "bench/run/resume.hpp"
#include "bench/run/roofs.hpp"
#include "bench/support/files.hpp"
#include "kernels/sdk/errors.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

Result reached(Result result) {
  drop_unreached(result.cases);
  return result;
}

/// The short table has no use for them.
bool shows_roofs(const Options& options) {
  return options.details || !options.out.empty() || !options.html.empty() || options.format == Format::json ||
         options.format == Format::csv;
}

int run_on_one_device(const Options& options, Plan plan) {
  ResultOutput output(options.out, options.resume);
  const auto earlier =
      options.resume && fs::exists(options.out) ? std::optional(read_result(options.out)) : std::nullopt;
  if (earlier) inherit_former_ways(options, earlier->context, plan.inventory);
  const std::vector<Job> jobs = jobs_for(plan.cases, Task::measure);
  Result result{make_context(options.selection, plan.inventory.settings, plan.inventory.machine), blank_results(jobs)};
  if (earlier) carry_on(*earlier, result);

  const auto file_text = [&](const Result& kept) {
    return render(kept, options.out_format, options.details, /*to_screen=*/false);
  };
  RoofMeter roofs(plan.inventory, result, shows_roofs(options) && !options.no_roofs);
  const RoundHooks hooks{.after_round = [&] {
    // A kill then costs at most one round.
    if (!options.out.empty()) output.keep_progress(file_text(reached(result)));
    roofs.after_round();
  }};
  Runner runner(plan.inventory);
  result.context.complete = run_rounds(runner, plan.inventory, jobs, options.settings.rounds,
                                       std::span(result.cases).first(jobs.size()), hooks);
  result = reached(std::move(result));
  roofs.finish();

  // The file goes first, since a closed pipe ends the program.
  const bool stored =
      options.out.empty() || output.store(file_text(result), worth_of(result.cases, result.context.complete));
  const bool drawn = options.html.empty() || try_to_store(options.html, run_page(result));
  print(render(result, options.format, options.details));
  return stored && drawn ? exit_code(result.cases) : kBadInput;
}

Options for_device(Options options, int device) {
  options.settings.device = device;
  for (std::string* output : {&options.out, &options.html}) {
    if (output->empty()) continue;
    const fs::path path = *output;
    *output = path.parent_path() / fmt::format("{}.gpu{}{}", path.stem().string(), device, path.extension().string());
    require_writable(*output);
  }
  return options;
}

}  // namespace

int run_command(const Options& options) {
  if (options.out.empty() && (options.resume || options.all_devices)) {
    throw InputError(fmt::format("{} needs --out=FILE", options.resume ? "--resume" : "--device=all"));
  }
  if (options.resume && options.out_format != Format::json) throw InputError("--resume needs a JSON result file");

  const Plan plan = make_plan(options);
  require_backends(options, plan.inventory);
  if (!options.all_devices) return run_on_one_device(options, plan);

  int code = kDone;
  for (int device = 0; device < plan.inventory.machine.gpu.value_or(GpuFacts{}).count && code < kSignalBase; ++device) {
    const Options own = for_device(options, device);
    const Plan own_plan = make_plan(own);
    require_backends(own, own_plan.inventory);
    code = std::max(code, run_on_one_device(own, own_plan));
  }
  return code;
}

}  // namespace bench
