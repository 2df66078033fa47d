#include "bench/cli/common.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "bench/report/escape.hpp"
#include "bench/report/run_report.hpp"
#include "bench/results/files.hpp"
#include "bench/results/result_file.hpp"
#include "bench/run/interruption.hpp"
#include "kernels/api/errors.hpp"

namespace bench {

void warn(std::string_view message) { std::cerr << "bench: " << printable(message) << '\n'; }

void print(std::string_view text) {
  if (!(std::cout << text << std::flush)) throw InputError("cannot write to standard output");
}

bool try_to_store(const std::string& path, std::string_view text) {
  try {
    write_atomically(path, text);
    return true;
  } catch (const InputError& error) {
    warn(error.what());
    return false;
  }
}

std::string render(const Document& document, Format format, bool to_screen) {
  if (format == Format::markdown) return to_markdown(document);
  const char* no_colour = std::getenv("NO_COLOR");
  return to_terminal(document, to_screen && isatty(STDOUT_FILENO) != 0 && (no_colour == nullptr || *no_colour == '\0'));
}

std::string render(const Result& result, Format format, bool to_screen) {
  if (format == Format::json) return to_json_text(result);
  return format == Format::csv ? run_csv(result) : render(run_report(result), format, to_screen);
}

void require_backends(const Options& options, const Inventory& inventory) {
  const auto& unavailable = inventory.machine.unavailable;
  for (const std::string& backend : options.selection.backends) {
    if (unavailable.contains(backend))
      throw Unavailable(fmt::format("{} is unavailable: {}", backend, unavailable.at(backend)));
  }
  const auto no_gpu = unavailable.find(std::string(kGpuBackend));
  if (no_gpu != unavailable.end()) {
    if (options.require_gpu || options.all_devices || options.settings.device > 0)
      throw Unavailable("no usable GPU: " + no_gpu->second);
    warn("skipping the GPU: " + no_gpu->second);
  }
  for (const auto& [backend, reason] : unavailable) {
    if (no_gpu == unavailable.end() || backend == kCpuBackend) warn(fmt::format("skipping {}: {}", backend, reason));
  }
}

std::vector<Job> jobs_for(std::span<const Case> cases, Task task, int repeats) {
  std::vector<Job> jobs;
  for (const Case& each : cases) jobs.push_back({each, task, repeats});
  return jobs;
}

int exit_code(std::span<const CaseResult> results) {
  if (stop_signal() != 0) return kSignalBase + stop_signal();
  return std::ranges::any_of(results, &CaseResult::is_fault) ? kCaseFault : kDone;
}

}  // namespace bench
