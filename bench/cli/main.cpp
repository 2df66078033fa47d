#include <string>
#include <vector>

#include "bench/cli/commands.hpp"
#include "bench/cli/common.hpp"
#include "bench/run/interruption.hpp"
#include "bench/worker/worker.hpp"
#include "kernels/api/errors.hpp"

namespace bench {
namespace {

int dispatch(const std::vector<std::string>& arguments) {
  if (!arguments.empty() && arguments.front() == kWorkerArgument) {
    serve_requests(arguments.size() > 1);
    return kDone;
  }
  const Options options = parse_options(arguments);
  if (options.command == nullptr) return kDone;
  if (options.command != show_command) catch_stop_signals();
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
