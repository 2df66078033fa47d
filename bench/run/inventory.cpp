#include "bench/run/inventory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "bench/machine/context.hpp"
#include "bench/machine/cpu.hpp"
#include "bench/records/name_parts.hpp"
#include "bench/run/worker_process.hpp"
#include "bench/support/installation.hpp"
#include "bench/support/mapped.hpp"
#include "bench/support/system_files.hpp"
#include "bench/support/text.hpp"
#include "kernels/sdk/errors.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

void resolve(Settings& settings, const CpuFacts& cpu) {
  if (settings.threads == 0) settings.threads = cpu.threads;
  if (settings.threads > cpu.threads) {
    throw InputError(fmt::format("--threads={} is more than this process may use; the most is --threads={}",
                                 settings.threads, cpu.threads));
  }
  const std::vector<std::string> levels = supported_isas();
  if (settings.isa.empty()) settings.isa = cpu.isa;
  if (std::ranges::count(levels, settings.isa) == 0) {
    throw InputError(fmt::format("this CPU has no --isa={}; did you mean '{}'? (it has: {})", settings.isa,
                                 nearest(settings.isa, levels), join(levels, ", ")));
  }
}

Reply ask_about(const BackendInfo& backend, const Inventory& inventory) {
  const std::string module = backend.module(inventory.settings);
  if (!fs::exists(module)) {
    if (const std::string note = system_text(module_folder() / (backend.name + ".left-out")); !note.empty())
      return {Status::skipped, note};
    const auto* released = std::ranges::find(kReleasedBackends, backend.name, &ReleasedBackend::name);
    return {Status::skipped, released == kReleasedBackends.end() || backend.kind == kOwnCpu
                                 ? module + " is missing; build or install bench again"
                                 : fmt::format("bench was built without {}", released->needs)};
  }
  try {
    Reply reply =
        WorkerProcess({.verbose = inventory.verbose})
            .ask({.task = Task::describe, .backend = backend.name, .module = module, .settings = inventory.settings},
                 std::max(kLeastLoadSeconds, inventory.settings.timeout));
    if (reply.description && reply.description->name != backend.name)
      reply = {Status::skipped, "it calls itself " + reply.description->name};
    if (!reply.description) reply.reason = fmt::format("{}: {}", fs::path(module).filename().string(), reply.reason);
    return reply;
  } catch (const WorkerLost& lost) {
    return {Status::failed, fmt::format("while loading {}, {}", backend.name, lost.what())};
  }
}

void describe(BackendInfo& backend, Inventory& inventory) {
  Machine& machine = inventory.machine;
  const Reply reply = backend.plugin.empty() ? ask_about(backend, inventory) : Reply{};
  if (reply.description) static_cast<Description&>(backend) = *reply.description;
  machine.libraries.insert(backend.versions.begin(), backend.versions.end());
  if (!backend.commit.empty() && backend.commit != kCommit) machine.stale_modules[backend.name] = backend.commit;
  if (reply.gpu) machine.gpu = reply.gpu;
  if (reply.status == Status::measured && reply.no_gpu_reason.empty()) return;
  machine.unavailable[backend.name] = reply.reason + reply.no_gpu_reason;
  if (backend.kind == kOwnGpu) inventory.has_gpu_fault = reply.status != Status::measured;
}

}  // namespace

std::string BackendInfo::module(const Settings& settings) const {
  if (!plugin.empty()) return plugin;
  const fs::path for_isa = module_folder() / fmt::format("{}-{}.so", name, settings.isa);
  return fs::exists(for_isa) ? for_isa : module_folder() / (name + ".so");
}

const BackendInfo* Inventory::find(std::string_view name) const {
  const auto found = std::ranges::find(backends, name, &BackendInfo::name);
  return found == backends.end() ? nullptr : &*found;
}

const BackendInfo& Inventory::own(DeviceKind device) const {
  return backends.at(std::ranges::find(backends, BackendKind{device, BackendRole::own}, &BackendInfo::kind) -
                     backends.begin());
}

std::vector<BackendInfo> installed_backends() {
  std::vector<BackendInfo> backends;
  for (const ReleasedBackend& each : kReleasedBackends) {
    if (!each.needs.empty()) backends.push_back({{std::string(each.name), each.kind}});
  }
  for (const fs::path& file : entries_of(module_folder())) {
    const std::string name = backend_of(file.stem());
    if (file.extension() == ".so" && std::ranges::count(backends, name, &BackendInfo::name) == 0)
      backends.push_back({{name}});
  }
  return backends;
}

Inventory take_inventory(Settings settings, const Wanted& wanted, bool verbose) {
  Inventory inventory{{.cpu = describe_cpu()}, std::move(settings), installed_backends(), verbose};
  resolve(inventory.settings, inventory.machine.cpu);
  std::vector<BackendInfo>& backends = inventory.backends;
  backends.insert(backends.end(), wanted.plugins.begin(), wanted.plugins.end());
  const std::vector<std::string> names = mapped(backends, &BackendInfo::name);
  for (const std::string& name : wanted.backends) {
    if (inventory.find(name) == nullptr) throw InputError("--backend: " + unknown_word("backend", name, names));
  }

  std::set<std::string> asked;
  const auto ask = [&](const std::string& name) {
    if (asked.insert(name).second) describe(*std::ranges::find(backends, name, &BackendInfo::name), inventory);
  };
  if (wanted.gpu) ask(inventory.own(DeviceKind::gpu).name);
  std::map<std::string, std::string>& unavailable = inventory.machine.unavailable;
  for (const std::string& name : wanted.backends.empty() ? names : wanted.backends) {
    ask(name);
    const std::string owner = inventory.own(inventory.find(name)->kind.device).name;
    ask(owner);
    if (unavailable.contains(owner)) unavailable[name] = unavailable[owner];
  }
  return inventory;
}

}  // namespace bench
