#include "bench/cli/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bench/cli/common.hpp"
#include "bench/doctor/gather.hpp"
#include "bench/doctor/rules.hpp"
#include "bench/machine/context.hpp"

namespace bench {
namespace {

bool insists_on_gpu(const Options& options) { return options.require_gpu || options.all_devices; }

bool wants_gpu(const Options& options, const Inventory& inventory) {
  const std::vector<std::string>& backends = options.selection.backends;
  const auto is_gpu = [&](const std::string& name) { return inventory.find(name)->kind.device == DeviceKind::gpu; };
  return backends.empty() || std::ranges::any_of(backends, is_gpu) || insists_on_gpu(options);
}

void explain_gpu_fault(Inventory& inventory) {
  Machine& machine = inventory.machine;
  const doctor::Diagnoses found =
      doctor::driver_rules(doctor::without_user_names(doctor::gather_driver_facts(doctor::kProbeSeconds)));
  const auto cause = std::ranges::min_element(found, {}, &doctor::Diagnosis::precedence);
  if (cause == found.end() || cause->severity == doctor::Severity::warning) return;
  const std::string symptom = machine.unavailable.at(inventory.own(DeviceKind::gpu).name);
  for (auto& [backend, reason] : machine.unavailable) {
    if (reason == symptom) reason = fmt::format("{} [{}]", cause->message, cause->id);
  }
}

}  // namespace

Inventory survey_machine(const Options& options, bool with_gpu) {
  name_filter(options.selection.filter);  // Refuses a bad one before any worker starts.
  Inventory inventory = take_inventory(
      options.settings, {options.selection.backends, with_gpu || insists_on_gpu(options), options.plugins},
      options.verbose);
  for (const auto& [backend, commit] : inventory.machine.stale_modules)
    warn(fmt::format("the module {} was built at {}, and bench at {}; results name both. Rebuild them together",
                     backend, commit, kCommit));
  if (inventory.has_gpu_fault) explain_gpu_fault(inventory);
  return inventory;
}

Plan make_plan(const Options& options, const std::vector<CaseName>& problems, bool techniques, bool with_gpu) {
  Inventory inventory = survey_machine(options, with_gpu);
  std::vector<Case> cases = select_cases(problems, options.selection, inventory, techniques);
  return {std::move(inventory), std::move(cases)};
}

Plan make_plan(const Options& options, bool with_gpu) {
  const std::string& suite = options.selection.suite;
  return make_plan(options, selected_problems(options.selection), suite == "full" || suite == "edge", with_gpu);
}

void require_backends(const Options& options, const Inventory& inventory) {
  const auto& unavailable = inventory.machine.unavailable;
  for (const std::string& backend : options.selection.backends) {
    if (unavailable.contains(backend))
      throw Unavailable(fmt::format("{} is unavailable: {}", backend, unavailable.at(backend)));
  }
  const auto no_gpu = unavailable.find(inventory.own(DeviceKind::gpu).name);
  if (no_gpu != unavailable.end() && wants_gpu(options, inventory)) {
    if (insists_on_gpu(options) || options.settings.device > 0) throw Unavailable("no usable GPU: " + no_gpu->second);
    warn("skipping the GPU: " + no_gpu->second + (inventory.has_gpu_fault ? " `bench doctor` says more." : ""));
  }
  for (const auto& [backend, reason] : unavailable) {
    if (no_gpu == unavailable.end() || inventory.find(backend)->kind.device == DeviceKind::cpu)
      warn(fmt::format("skipping {}: {}", backend, reason));
  }
}

}  // namespace bench
