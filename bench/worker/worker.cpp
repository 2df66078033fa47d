#include "bench/worker/worker.hpp"

#include <ext/stdio_filebuf.h>
#include <omp.h>

#include <algorithm>
#include <iostream>
#include <limits>
#include <map>

#include "bench/problems/names.hpp"
#include "bench/support/file_descriptor.hpp"
#include "bench/worker/case_tasks.hpp"
#include "bench/worker/check.hpp"
#include "bench/worker/measurement.hpp"
#include "bench/worker/module.hpp"
#include "bench/worker/tuner.hpp"
#include "kernels/sdk/errors.hpp"

namespace bench {
namespace {

Reply describe(const Module& module, int device) {
  const Backend& backend = module.backend;
  Description description{backend.name, {backend.device, backend.role}, backend.commit, {}, {}, backend.versions()};
  for (const Implementation& each : backend.implementations)
    description.implementations.push_back({each.name, each.operations, each.precisions, each.extensions});
  for (const Operation& each : module.operations)
    description.operations.push_back({each.name, each.keys, each.precisions, each.suites()});
  Reply reply{.description = std::move(description)};
  try {
    if (backend.describe_gpu) reply.gpu = backend.describe_gpu(device);
  } catch (const Unsupported& reason) {
    reply.no_gpu_reason = reason.what();
  } catch (const std::runtime_error& error) {
    reply.status = Status::failed;
    reply.reason = error.what();
  }
  return reply;
}

Reply size_up(const Request& request) {
  const Problem problem{*std::ranges::find(operations(), request.name, &Operation::name), request.values,
                        request.precision};
  Reply reply{.tensors = problem.operation->tensors(problem), .work = problem.operation->work(problem)};
  if (std::ranges::none_of(reply.tensors, &TensorSpec::is_result)) throw InputError("it has no output tensor to check");
  return reply;
}

void require_support(const Implementation& implementation, const Problem& problem, const Work& work) {
  if (const std::string reason = implementation.supports(problem); !reason.empty()) throw Unsupported(reason);
  Index largest = work.scratch_elements;
  for (const TensorSpec& tensor : problem.operation->tensors(problem)) largest = std::max(largest, tensor.count());
  if (!implementation.has_64_bit_indices && largest > std::numeric_limits<std::int32_t>::max())
    throw Unsupported("has a tensor of 2^31 elements or more, and this implementation has 32-bit indices");
}

/// Work on another stream than the device's would race with the check. A GPU refuses to record it, and says why.
auto with_trial_recording(const std::function<Launch(const Setup&)>& prepare) {
  return [prepare](const Setup& setup) {
    Launch launch = prepare(setup);
    setup.device->record(launch.run, launch.capturable);
    return launch;
  };
}

const Implementation& find_implementation(const Backend& backend, const CaseName& name) {
  for (const Implementation& each : backend.implementations) {
    if (each.name == name.implementation && std::ranges::count(each.operations, name.problem.operation->name) > 0 &&
        std::ranges::count(each.precisions, name.problem.precision) > 0) {
      return each;
    }
  }
  throw Unsupported("this build has no such implementation");
}

class Worker {
 public:
  Reply answer(const Request& request) {
    try {
      if (request.task == Task::size) return size_up(request);
      if (request.task == Task::revisit) return revisit(request.slot.value_or(0));
      if (request.task == Task::rest) return rest();
      return request.task == Task::load || request.task == Task::describe ? load(request) : run_with_room(request);
    } catch (const Unsupported& reason) {
      return {Status::skipped, reason.what()};
    } catch (const std::bad_alloc&) {
      return {Status::skipped, "does not fit in host memory"};
    } catch (const WrongOutput& wrong) {
      return {Status::wrong, wrong.what()};
    } catch (const std::exception& error) {
      return {Status::failed, error.what()};
    }
  }

 private:
  Reply load(const Request& request) {
    const Module& module = modules_[request.backend] = load_module(request.module, request.backend);
    for (const Operation& operation : module.operations) add_operation(operation);
    if (request.task == Task::describe) return describe(module, request.settings.device);
    if (!device_ && module.backend.open_device)
      device_ = module.backend.open_device({request.settings.device, request.settings.threads});
    return {};
  }

  /// The cases in the slots give way to one that needs their memory.
  Reply run_with_room(const Request& request) {
    try {
      return run(request);
    } catch (const OutOfMemory&) {
      if (slots_.empty()) throw;
    }
    slots_.clear();
    return run(request);
  }

  Reply run(const Request& request) {
    const CaseName name = parse_case(request.name);
    const Problem& problem = name.problem;
    const Backend& backend = modules_.at(request.backend).backend;
    Implementation implementation = find_implementation(backend, name);
    if (backend.role == BackendRole::user) implementation.prepare = with_trial_recording(implementation.prepare);
    const Work work = problem.operation->work(problem);
    require_support(implementation, problem, work);
    if (request.task == Task::peak) {
      const std::optional<double> rate = device_->peak_flops(problem.precision);
      if (!rate) throw Unsupported("the device does not measure its peak rate");
      return {.round = {.real_time = 1e9 * work.flops / *rate}};
    }
    if (device_->least_seconds(work.flops, problem.precision) > kLongestCpuCall) throw Unsupported(kTooSlow);

    const Settings& settings = request.settings;
    const InputValues values{settings.seed, settings.data};
    if (!data_ || !data_->serves(problem, values)) {
      data_.reset();  // First, so that two large problems are never held at once.
      data_ =
          std::make_shared<HostData>(problem, values, ReferenceStore(kReferenceStoreDescriptor, request.store_bytes));
    }
    // A library may have to compile a candidate again to build it again.
    const TuningCare care{.rests = request.gpu && work.flops >= flops_that_heat(problem.precision),
                          .plays_off = request.gpu && backend.role != BackendRole::library,
                          .retries = !request.gpu};
    const Setup setup{.problem = problem,
                      .device = device_.get(),
                      .threads = settings.threads,
                      .choice = request.choice,
                      .tune = [this, role = backend.role, care](const TuningTask& candidates) {
                        keep_fastest(*device_, candidates, role, care);
                      }};
    const CaseTask task{request, implementation, setup, data_, backend.role};
    if (request.task == Task::verify || request.task == Task::verify_variants) return verify_case(task);
    if (settings.launch_cost == "settled") device_->settle_launch_cost();
    return request.task == Task::epoch ? train_epoch(task) : measure(task);
  }

  Reply measure(const CaseTask& task) {
    const std::optional<std::size_t> slot = task.request.slot;
    // Before the inputs first go to the GPU, which is then several times as fast.
    if (task.on_gpu() && task.request.settings.host_memory == "pinned") task.data->pin(*device_);
    auto measurement = std::make_unique<Measurement>(task);
    while (!slot && measurement->wants_visit()) measurement->revisit();
    Reply reply{.round = measurement->round(), .is_kept = measurement->wants_visit()};
    if (slot && reply.is_kept) slots_[*slot] = std::move(measurement);
    return reply;
  }

  Reply revisit(std::size_t slot) {
    auto kept = slots_.extract(slot);
    if (kept.empty()) throw Unsupported("it gave way to another case");
    Measurement& measurement = *kept.mapped();
    measurement.revisit();
    if (!measurement.wants_visit()) return {.round = measurement.round()};
    slots_.insert(std::move(kept));
    return {.is_kept = true};
  }

  /// Idle OpenMP threads spin for many milliseconds, on the cores that the other worker needs.
  Reply rest() {
    data_.reset();
    omp_pause_resource_all(omp_pause_soft);
    return {};
  }

  std::map<std::string, Module> modules_;
  std::unique_ptr<Device> device_;
  std::shared_ptr<HostData> data_;
  std::map<std::size_t, std::unique_ptr<Measurement>> slots_;
};

}  // namespace

void serve_requests(bool verbose) {
  if (!verbose) std::clog.setstate(std::ios::badbit);  // Keeps the tuners' notes out of a crash's reason.
  __gnu_cxx::stdio_filebuf<char> channel(kChannelDescriptor, std::ios::in);
  std::istream requests(&channel);
  const FileDescriptor replies(dup(kChannelDescriptor));
  Worker worker;
  for (std::string line; std::getline(requests, line);) replies.write_all(encode(worker.answer(decode_request(line))));
}

}  // namespace bench
