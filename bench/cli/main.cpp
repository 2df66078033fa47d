#include <fmt/format.h>

#include <string>
#include <vector>

#include "bench/cli/commands.hpp"
#include "bench/cli/common.hpp"
#include "bench/cli/output_guard.hpp"
#include "bench/doctor/probes.hpp"
#include "bench/import/load_workload.hpp"
#include "bench/plugins/plugins.hpp"
#include "bench/support/interruption.hpp"
#include "bench/worker/worker.hpp"
#include "kernels/sdk/errors.hpp"

namespace bench {
namespace {

/// Leaves the selection with plain names: those of the sweeps and of the workloads.
void expand_problems(Options& options) {
  if (options.workloads.empty() && !options.precision.empty())
    throw InputError("--precision needs --workload; to select a precision, use --filter=/" + options.precision);
  ProblemTally tally;
  options.selection.problems = expand_sweeps(options.selection.problems, tally);
  for (const std::string& name : options.workloads) {
    auto [workload, warnings] = load_workload(name, parse_precision(options.precision), tally);
    for (const std::string& warning : warnings) warn(fmt::format("{}: {}", name, warning));
    if (workload.is_whole_model() && !options.named.contains("--cache")) options.settings.cache = "cold";
    for (const WorkloadEntry& entry : workload.entries) options.selection.problems.push_back(entry.name);
    options.selection.workloads.push_back(std::move(workload));
  }
}

int dispatch(const std::vector<std::string>& arguments) {
  if (!arguments.empty() && arguments.front() == kWorkerArgument) {
    serve_requests(arguments.size() > 1);
    return kDone;
  }
  if (!arguments.empty() && arguments.front() == doctor::kProbeArgument) {
    doctor::run_probe(std::span(arguments).subspan(1));
    return kDone;
  }
  Options options = parse_options(arguments);
  if (options.command == nullptr) return kDone;
  options.plugins = load_plugins(options.selection.plugins, options.settings, options.verbose);
  expand_problems(options);
  if (options.command != list_command) require_safe_outputs(options);
  // A command that only reads files has nothing to keep.
  if (options.files.empty()) catch_stop_signals();
  return options.command(options);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  using namespace bench;
  try {
    return dispatch({argv + 1, argv + argc});
  } catch (const Interrupted&) {
    return kSignalBase + stop_signal();
  } catch (const InputError& error) {
    warn(error.what());
    return kBadInput;
  } catch (const std::exception& error) {
    warn(error.what());
    return kUnavailable;
  }
}
