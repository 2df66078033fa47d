#include <fmt/format.h>

#include "bench/doctor/rules.hpp"
#include "bench/support/system_files.hpp"

namespace bench::doctor {
namespace {

std::string reinstall(const Facts& facts, const Framework& framework) {
  const bool is_cuda12 = facts.driver.cuda / 1000 == 12;
  std::string package = "'tensorflow[and-cuda]'";
  if (framework.name == "jax") package = is_cuda12 ? "'jax[cuda12]'" : "'jax[cuda13]'";
  if (framework.name == "torch")
    package = is_cuda12 ? "torch --index-url https://download.pytorch.org/whl/cu126" : "torch";
  return fmt::format("{} -m pip install --upgrade --force-reinstall {}", pasteable(facts.python.value_or("python3")),
                     package);
}

/// Why its packages do not go together, or with the driver; empty if they do.
std::string mismatch_of(const Facts& facts, const Framework& framework) {
  const std::vector<int> wanted = version_numbers(framework.cuda.value_or(""));
  if (!wanted.empty() && facts.driver.cuda > 0 && wanted[0] > facts.driver.cuda / 1000)
    return fmt::format("is built for CUDA {}, and the driver supports {}", framework.cuda.value_or(""),
                       cuda_text(facts.driver.cuda));
  for (const auto& [name, version] : framework.companions) {
    if (!framework.version.empty() && version_numbers(version) != version_numbers(framework.version))
      return fmt::format("comes with {} {}", name, version);
  }
  return {};
}

std::string cause_of(const Facts& facts, const Framework& framework) {
  if (framework.cuda == "") return "this package is built for the CPU alone";
  if (!framework.trouble.empty()) return framework.trouble;
  if (framework.sees_gpu) return "its result there was wrong";
  if (!facts.has_card()) return "this machine has none";
  return facts.driver.cards.empty() ? "the driver offers none; see above"
                                    : "it is built for CUDA, so one of its libraries does not load";
}

}  // namespace

void framework_rules(const Facts& facts, Diagnoses& found) {
  for (const Framework& framework : facts.frameworks) {
    const Severity failing = facts.has_card() ? Severity::error : Severity::warning;
    if (const std::string mismatch = mismatch_of(facts, framework); !mismatch.empty()) {
      found.push_back({"framework-mismatch", framework.computes ? Severity::warning : failing,
                       fmt::format("{} {} {}.", framework.name, framework.version, mismatch),
                       reinstall(facts, framework)});
    }
    if (framework.computes) continue;
    const bool is_blameless = framework.cuda != "" && framework.trouble.empty() && facts.driver.cards.empty();
    found.push_back({"framework-cpu-only", facts.has_card() || !framework.trouble.empty() ? failing : Severity::info,
                     fmt::format("{} {} {}: {}.", framework.name, framework.version,
                                 framework.sees_gpu ? "sees a GPU and cannot compute on it" : "sees no GPU",
                                 cause_of(facts, framework)),
                     is_blameless ? "" : reinstall(facts, framework)});
  }
}

}  // namespace bench::doctor
