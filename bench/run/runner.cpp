#include "bench/run/runner.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "bench/machine/context.hpp"
#include "bench/machine/cpu.hpp"
#include "bench/machine/limits.hpp"
#include "bench/support/affinity.hpp"
#include "kernels/sdk/operation.hpp"

namespace bench {

namespace {

/// The one that opens the device, the one that brings the operation if any does, and the case's own.
std::vector<std::string> backends_for(const Case& subject, const Inventory& inventory) {
  std::vector names{inventory.own(subject.kind.device).name, subject.backend};
  for (const BackendInfo& backend : inventory.backends) {
    if (std::ranges::count(backend.operations, subject.problem.operation->name, &OperationInfo::name) > 0)
      names.push_back(backend.name);
  }
  return names;
}

}  // namespace

Runner::Runner(const Inventory& inventory)
    : inventory_(&inventory),
      free_host_memory_(read_limits().free_memory),
      reference_store_(checked_call(memfd_create("references", MFD_CLOEXEC), "memfd_create")) {}

Reply Runner::run(const Job& job, const std::string& choice, std::optional<std::size_t> slot) {
  const Case& subject = job.subject;
  if (const std::string reason = obstacle(subject); !reason.empty()) return {Status::skipped, reason};
  if (!worker(subject.on_gpu()).process) start_worker(subject.on_gpu());
  for (const std::string& backend : backends_for(subject, *inventory_)) {
    // The backend was there when the run began, so losing it is a failure and not a skip.
    if (const std::string reason = load(subject.on_gpu(), backend); !reason.empty()) return {Status::failed, reason};
  }

  const Machine& machine = inventory_->machine;
  Request request{.task = job.task,
                  .backend = subject.backend,
                  .name = subject.name(),
                  .choice = choice,
                  .repeats = job.repeats,
                  .settings = inventory_->settings,
                  .store_bytes = fit_store_beside(subject.problem),
                  .slot = slot};
  if (job.threads > 0) request.settings.threads = job.threads;
  if (subject.on_gpu()) request.gpu = machine.gpu;
  request.cache_bytes = request.gpu ? request.gpu->l2_bytes : last_level_cache_bytes(machine.cpu);
  return ask(subject.on_gpu(), request, request.settings.timeout + request.settings.sustain);
}

Reply Runner::revisit(const Job& job, std::size_t slot) {
  const bool on_gpu = job.subject.on_gpu();
  if (!worker(on_gpu).process) return {Status::skipped};
  return ask(on_gpu, {.task = Task::revisit, .slot = slot}, inventory_->settings.timeout);
}

Reply Runner::ask(bool on_gpu, const Request& request, double timeout_seconds) {
  const auto exchange = [](Worker& asked, const Request& question, double seconds) {
    Reply reply;
    try {
      reply = asked.process->ask(question, seconds);
    } catch (const WorkerLost& lost) {
      reply = {Status::failed, lost.what()};
    }
    asked.is_resting = question.task == Task::rest;
    // A CUDA error poisons the context, and code that wrote a wrong result may have written elsewhere too.
    if (reply.status == Status::failed || reply.status == Status::wrong) asked = {};
    return reply;
  };
  if (!worker(!on_gpu).is_resting) exchange(worker(!on_gpu), {.task = Task::rest}, kLeastLoadSeconds);
  return exchange(worker(on_gpu), request, timeout_seconds);
}

Footprint footprint_of(const Problem& problem) {
  const Work work = problem.operation->work(problem);
  auto elements = static_cast<double>(work.scratch_elements);
  for (const TensorSpec& tensor : problem.operation->tensors(problem)) elements += static_cast<double>(tensor.count());
  return {tensor_bytes(problem) + static_cast<double>(work.scratch_elements) * sizeof(float),
          tensor_bytes(problem) + (work.streams_reference ? 0 : elements * sizeof(double))};
}

std::string Footprint::shortage(const std::optional<GpuFacts>& gpu, Index free_host_memory) const {
  if (gpu && on_device > static_cast<double>(gpu->memory_bytes)) return "does not fit in GPU memory";
  const double all_on_host = on_host + (gpu && !gpu->uses_host_memory ? 0 : on_device);
  return all_on_host > static_cast<double>(free_host_memory) ? "does not fit in host memory" : "";
}

double Runner::spare_memory() const {
  constexpr Index kMost = Index{64} << 30;
  constexpr double kShare = 0.25;
  const auto& gpu = inventory_->machine.gpu;
  return kShare * static_cast<double>(std::min({kMost, free_host_memory_, gpu ? gpu->memory_bytes : kMost}));
}

Index Runner::fit_store_beside(const Problem& problem) {
  constexpr double kShare = 0.125;
  const auto [on_device, on_host] = footprint_of(problem);
  const double room = std::max(0.0, static_cast<double>(free_host_memory_) - on_device - on_host);
  if (static_cast<double>(lseek(reference_store_.get(), 0, SEEK_END)) > room)
    checked_call(ftruncate(reference_store_.get(), 0), "ftruncate");
  return static_cast<Index>(kShare * room);
}

std::string Runner::obstacle(const Case& subject) const {
  if (const auto found = inventory_->machine.unavailable.find(subject.backend);
      found != inventory_->machine.unavailable.end()) {
    return found->second;
  }
  return footprint_of(subject.problem)
      .shortage(subject.on_gpu() ? inventory_->machine.gpu : std::nullopt, free_host_memory_);
}

void Runner::start_worker(bool on_gpu) {
  const int threads = inventory_->machine.cpu.threads;
  WorkerOptions options{{{"OMP_NUM_THREADS", std::to_string(threads)}}, reference_store_.get(), inventory_->verbose};
  // Bound threads keep their caches. Under a quota the CPUs are shared with others, and binding would only trap them.
  const cpu_set_t cpus = allowed_cpus();
  if (!on_gpu && threads == CPU_COUNT(&cpus) && std::getenv("OMP_PROC_BIND") == nullptr)
    options.environment["OMP_PROC_BIND"] = "spread";
  // Huge pages for libraries' buffers as for bench's own. They also spare large references most page faults.
  if (std::getenv("GLIBC_TUNABLES") == nullptr) options.environment["GLIBC_TUNABLES"] = "glibc.malloc.hugetlb=1";
  for (const char* name : kEmulationSwitches) {
    if (std::getenv(name) != nullptr) options.environment[name] = "0";
  }
  if (inventory_->settings.isa != inventory_->machine.cpu.isa)
    options.environment["BENCH_ISA_LIMIT"] = inventory_->settings.isa;
  worker(on_gpu).process = std::make_unique<WorkerProcess>(options);
}

std::string Runner::load(bool on_gpu, const std::string& backend) {
  if (unavailable_.contains(backend)) return unavailable_[backend];
  if (!worker(on_gpu).loaded.insert(backend).second) return {};
  const Request request{.task = Task::load,
                        .backend = backend,
                        .module = inventory_->find(backend)->module(inventory_->settings),
                        .settings = inventory_->settings};
  const Reply reply = ask(on_gpu, request, std::max(kLeastLoadSeconds, inventory_->settings.timeout));
  if (reply.status == Status::measured) return {};
  worker(on_gpu) = {};
  return unavailable_[backend] = fmt::format("while loading {}, {}", backend, reply.reason);
}

}  // namespace bench
