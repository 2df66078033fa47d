// A backend for tests, named after the file that it is loaded from. It adds fp32 arrays in host memory.
// BENCH_FAKE scripts it as "backend:subject=behaviour,...", where the subject is an add's n, "load" or "gpu".
// The behaviour "xF" takes F times as long, and "tuned:xF" does so only with an algorithm that it chose itself.
// With F below 1, that algorithm also takes 2 ms a call on the host.
// "gpu=none" takes the GPU away, "gpu=other" changes its model, and "version=V" sets the library's version.
// "gpu=unsettled" makes launches slower once their cost is settled, and "gpu=delayed" makes them wait for the host.
// "card=ID" names the card.
// "commit=C" makes it another commit's. The behaviour "later" is unsupported once the log has a line for the case.
// The behaviour "spells" takes 2 ms a call, except while the log has exactly one line for the case.
// The behaviour "displaced" is wrong once its process has prepared another case.
// BENCH_FAKE_LOG names a file that gets a line "pid backend n" for each prepare.
#include <dlfcn.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>
#include <thread>

#include "bench/support/text.hpp"
#include "kernels/sdk/backend.hpp"
#include "kernels/sdk/errors.hpp"
#include "kernels/sdk/host_device.hpp"
#include "kernels/sdk/stopwatch.hpp"

namespace bench {
namespace {

constexpr double kLaunchSeconds = 4e-5;
constexpr Index kLargestAdd = Index{1} << 20;  // Keeps sweeps quick.
constexpr double kLargestInstant = 1000;       // Larger adds take longer, or the fake would outrun its own memory.
constexpr double kWatts = 250;
constexpr double kSettledSlowdown = 1.2;

std::string backend_name() {
  Dl_info info{};
  dladdr(&kLaunchSeconds, &info);
  return split(std::filesystem::path(info.dli_fname).stem().string(), "-").front();
}

std::string scripted(const std::string& subject) {
  const char* script = std::getenv("BENCH_FAKE");
  const std::string prefix = backend_name() + ":" + subject + "=";
  for (const std::string& entry : split(script == nullptr ? "" : script, ",")) {
    if (entry.starts_with(prefix)) return entry.substr(prefix.size());
  }
  return {};
}

/// Its clock moves only when a launch moves it, through `stream`.
class FakeGpu : public HostDevice {
 public:
  void* stream() override { return &clock_; }
  Conditions conditions() override { return {1234, {"power cap"}, scripted("gpu") == "shared" ? 1 : 0}; }
  std::optional<double> joules_used() override {
    if (scripted("gpu") == "unmetered") return std::nullopt;
    return kWatts * std::floor(age_.seconds() * 10) / 10;
  }
  void settle_launch_cost() override { slowdown_ = scripted("gpu") == "unsettled" ? kSettledSlowdown : 1; }
  Replay record(std::function<void()> work, bool capturable) override {
    return {[this, work = std::move(work)] {
              clock_ = 0;
              work();
              return clock_ * slowdown_;
            },
            capturable ? "graph" : "stream", [] { return scripted("gpu") == "delayed"; }};
  }

 private:
  double clock_ = 0;
  double slowdown_ = 1;
  Stopwatch age_;
};

void misbehave(const std::string& behaviour) {
  if (behaviour == "crash") {
    std::cerr << "last words\n";
    std::abort();
  }
  if (behaviour == "exit") _exit(0);
  if (behaviour == "hang") std::this_thread::sleep_for(std::chrono::hours(1));
  if (behaviour == "slow") std::this_thread::sleep_for(std::chrono::milliseconds(5100));
  if (behaviour == "error") throw std::runtime_error("an illegal memory access was encountered");
  if (behaviour == "unsupported") throw Unsupported("not this one");
  if (behaviour == "chatter") std::cout << "{\"status\": 2}\n" << std::flush;
}

/// Returns how often the case was prepared before.
int write_log(Index n, const std::string& behaviour) {
  const char* log = std::getenv("BENCH_FAKE_LOG");
  if (log == nullptr) return 0;
  const std::string line = " " + backend_name() + " " + std::to_string(n) + "\n";
  const std::string earlier = (std::ostringstream() << std::ifstream(log).rdbuf()).str();
  int count = 0;
  for (auto at = earlier.find(line); at != std::string::npos; at = earlier.find(line, at + 1)) ++count;
  if (behaviour == "later" && count > 0) throw OutOfMemory("does not fit any more");
  std::ofstream(log, std::ios::app) << getpid() << line;
  return count;
}

struct Pace {
  double factor;  ///< Of the device's time.
  std::chrono::milliseconds on_host;
};

Pace pace_of(const std::string& behaviour, const Setup& setup, int earlier_prepares) {
  double factor = behaviour.starts_with('x') ? std::stod(behaviour.substr(1)) : 1;
  const bool is_tuned = behaviour.starts_with("tuned:x") && !setup.choice.starts_with("chosen");
  if (is_tuned) factor = std::stod(behaviour.substr(7));
  const bool dawdles = (behaviour == "spells" && earlier_prepares != 1) || (is_tuned && factor < 1);
  return {factor * std::max(1.0, 2 * static_cast<double>(setup.problem.size("n")) / kLargestInstant - 1),
          std::chrono::milliseconds(dawdles ? 2 : 0)};
}

Launch prepare(const Setup& setup) {
  const Index n = setup.problem.size("n");
  const std::string behaviour = scripted(std::to_string(n));
  const Pace pace = pace_of(behaviour, setup, write_log(n, behaviour));
  const char* emulates = std::getenv("CUBLAS_EMULATE_SINGLE_PRECISION");
  if (emulates != nullptr && *emulates != '0') throw std::runtime_error("fp32 is emulated");
  const std::string choice =
      (behaviour.starts_with("tuned:") ? "badly chosen by " : "chosen by ") + std::to_string(getpid());
  const auto sum = [n, a = setup.tensor<float>(0), b = setup.tensor<float>(1)] {
    std::vector<float> sums(n);
    for (Index i = 0; i < n; ++i) sums[i] = a[i] + b[i];
    return sums;
  };
  static int prepared = 0;
  const auto run = [=, number = ++prepared, early = sum(), c = setup.tensor<float>(2),
                    clock = static_cast<double*>(setup.device->stream()), launches = std::make_shared<int>(0)] {
    misbehave(behaviour);
    std::this_thread::sleep_for(pace.on_host);
    if (clock != nullptr) *clock += behaviour == "impossible" ? 1e-13 : kLaunchSeconds * pace.factor;
    if (behaviour == "once" && ++*launches > 1) return;
    std::copy_n((behaviour == "early" ? early : sum()).begin(), behaviour == "tail" ? n - 1 : n, c);
    if (behaviour == "wrong" || (behaviour == "displaced" && prepared > number)) c[n / 2] += 0.01F;
  };
  return {run, setup.choice.empty() ? choice : setup.choice, behaviour != "uncapturable"};
}

const Register kFake([](Backend& backend) {
  const std::string name = backend_name();
  misbehave(scripted("load"));
  backend.name = name;
  backend.device = name.starts_with("cu") || name.ends_with("gpu") ? DeviceKind::gpu : DeviceKind::cpu;
  backend.role = name == "eigen" || name == "cuda" ? BackendRole::own : BackendRole::library;
  if (!scripted("commit").empty()) backend.commit = scripted("commit");
  backend.implementations.push_back(
      {.name = name,
       .operations = {"add"},
       .precisions = {Precision::fp32},
       .supports =
           [](const Problem& problem) { return problem.size("n") > kLargestAdd ? "too large for the fake" : ""; },
       .prepare = prepare});
  backend.versions = [name] {
    return std::map<std::string, std::string>{{name, scripted("version").empty() ? "1.2.3" : scripted("version")}};
  };
  if (name == "eigen") backend.open_device = [](const DeviceOptions&) { return std::make_unique<HostDevice>(); };
  if (name != "cuda") return;
  backend.open_device = [](const DeviceOptions&) { return std::make_unique<FakeGpu>(); };
  backend.describe_gpu = [](int index) {
    if (scripted("gpu") == "none" || index > 1) throw Unsupported("the fake GPU is away");
    return GpuFacts{scripted("gpu") == "other" ? "Other GPU" : "Fake GPU",
                    index,
                    2,
                    90,
                    10,
                    Index{1} << 30,
                    Index{1} << 16,
                    8,
                    1000,
                    100,
                    300,
                    "1.0",
                    false,
                    scripted("card").empty() ? std::nullopt : std::optional(scripted("card"))};
  };
});

}  // namespace
}  // namespace bench
