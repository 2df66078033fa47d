#include "bench/records/settings.hpp"

#include <fmt/format.h>

#include <limits>
#include <sstream>

#include "bench/support/text.hpp"

namespace bench {

const std::vector<Setting>& all_settings() {
  using enum Setting::Level;
  using enum Setting::Cases;
  using enum Setting::Difference;
  const auto isa_level = [](const std::string& /*option*/, const std::string& text) {
    const std::string level = lower_case(text);
    return level == "v3" || level == "v4" ? "x86-64-" + level : level;
  };
  // clang-format off
  static const std::vector<Setting> settings{
      {.name = "rounds", .member = &Settings::rounds, .kind = whole_number(),
       .help = "Fresh processes that measure each case; 9 for a baseline", .alias = "--benchmark_repetitions",
       .is_inherited = false, .is_forwarded = false},
      {.name = "threads", .member = &Settings::threads, .kind = whole_number(),
       .help = "CPU threads (default: all that the process may use)",
       .level = running, .bears_on = cpu, .difference = incomparable, .phrase = "{} used"},
      {.name = "isa", .member = &Settings::isa, .kind = {"LEVEL", isa_level},
       .help = "x86-64, x86-64-v3 or x86-64-v4 (default: the CPU's best)",
       .level = running, .bears_on = cpu, .difference = incomparable, .phrase = "{}"},
      {.name = "device", .member = &Settings::device, .kind = whole_number(0, 1023), .help = "Which GPU (default 0)",
       .level = probing, .bears_on = gpu, .binds_resume = false, .is_inherited = false},
      {.name = "cache", .member = &Settings::cache, .kind = one_of({"warm", "cold"}),
       .help = "cold rotates through buffers", .difference = incomparable, .phrase = "{} cache"},
      {.name = "data", .member = &Settings::data, .kind = one_of({"uniform", "normal", "zeros", "wide"}),
       .help = "How the inputs are distributed", .level = running, .difference = incomparable, .phrase = "{} data"},
      {.name = "host-memory", .member = &Settings::host_memory, .kind = one_of({"pinned", "pageable"}),
       .help = "What timed copies use", .bears_on = gpu},
      {.name = "launch-cost", .member = &Settings::launch_cost, .kind = one_of({"settled", "fresh"}),
       .help = "fresh lets a GPU launch stay cheaper until a case uses two streams",
       .bears_on = gpu, .difference = noted, .before_it_existed = "fresh"},
      {.name = "sustain", .member = &Settings::sustain, .kind = some_seconds(),
       .help = "Hold the load this long, and take its steady speed and energy",
       .difference = incomparable, .phrase = "sustained for {} s"},
      {.name = "min-time", .member = &Settings::min_time, .kind = some_seconds(),
       .help = "How long to sample a case in a round", .alias = "--benchmark_min_time"},
      {.name = "timeout", .member = &Settings::timeout, .kind = some_seconds(),
       .help = "The time limit of one case", .level = probing, .binds_resume = false},
      {.name = "seed", .member = &Settings::seed, .kind = whole_number(0, std::numeric_limits<std::uint64_t>::max()),
       .help = "Seeds the inputs and the order", .level = running}};
  // clang-format on
  return settings;
}

std::string Setting::text(const Settings& settings) const {
  return std::visit([&](auto field) { return fmt::format("{}", settings.*field); }, member);
}

void Setting::parse(const std::string& given, Settings& settings) const {
  const std::string plain = kind.checked(option(), given);
  std::visit([&](auto field) { std::istringstream(plain) >> settings.*field; }, member);
}

void Setting::copy(const Settings& from, Settings& to) const {
  std::visit([&](auto field) { to.*field = from.*field; }, member);
}

std::vector<std::string> arguments_of(const Settings& settings) {
  std::vector<std::string> arguments;
  for (const Setting& each : all_settings()) {
    if (each.is_forwarded && each.differs(settings, {})) arguments.push_back(each.option() + "=" + each.text(settings));
  }
  return arguments;
}

std::string first_difference(const Settings& old, const Settings& now, bool on_gpu, Setting::Difference least) {
  for (const Setting& each : all_settings()) {
    if (each.difference >= least && each.affects(on_gpu) && each.differs(old, now))
      return fmt::format("{} differs: {} before, {} now", each.option(), each.text(old), each.text(now));
  }
  return {};
}

}  // namespace bench
