// Stands in a real module's place, which it loads from its own path with ".real" added, and makes some cases slower.
// Its own path with ".plant" added holds a share, such as 0.1, and the cases' names. A GPU case launches its kernel
// once more every so often; a CPU case stays busy for that share of each call.
#include <dlfcn.h>

#include <fstream>
#include <iterator>
#include <set>

#include "bench/worker/module.hpp"
#include "kernels/sdk/c_module.hpp"
#include "kernels/sdk/stopwatch.hpp"

namespace bench {
namespace {

std::function<void()> slowed(const std::function<void()>& run, double share, bool on_gpu) {
  return [run, share, on_gpu, owed = std::make_shared<double>(0)] {
    const Stopwatch watch;
    run();
    if (on_gpu) {
      for (*owed += share; *owed >= 1; --*owed) run();
      return;
    }
    for (const double end = watch.seconds() * (1 + share); watch.seconds() < end;) {
    }
  };
}

const Register kPlanted([](Backend& backend) {
  Dl_info info{};
  dladdr(&backend, &info);
  const std::string path = info.dli_fname;
  backend = load_module(path + ".real", "").backend;
  std::ifstream plant(path + ".plant");
  double share = 0;
  plant >> share;
  const std::set<std::string> names(std::istream_iterator<std::string>(plant), {});
  for (Implementation& each : backend.implementations) {
    each.prepare = [prepare = each.prepare, suffix = "/" + each.name, names, share](const Setup& setup) {
      Launch launch = prepare(setup);
      if (names.contains(setup.problem.name() + suffix))
        launch.run = slowed(launch.run, share, setup.device->stream() != nullptr);
      return launch;
    };
  }
});

}  // namespace
}  // namespace bench
