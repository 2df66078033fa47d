#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bench/cli/options.hpp"

namespace bench {

/// An option as the parser, the help, the manual page and the completion all see it.
struct OptionSpec {
  using Setter = std::function<void(const std::string& option, const std::string& text)>;

  std::vector<std::string> names;  ///< Those after the first are Google Benchmark's, and stay out of the help.
  std::string type;                ///< Empty for a flag.
  std::string help;
  std::string group;
  Setter set;
  std::string bare_value;  ///< Makes the value optional: what the option means without one.
};

struct CommandSpec {
  std::string name;  ///< "run", "baseline save"
  std::string help;
  int (*function)(const Options&) = nullptr;
  std::string operands;  ///< "FILE", "OLD NEW", "FILE..."
  std::vector<OptionSpec> options;
};

/// Every command. Their options write into `options`. Values arrive as text and are judged by option_values, whose
/// messages name the fix.
std::vector<CommandSpec> command_specs(Options& options);

}  // namespace bench
