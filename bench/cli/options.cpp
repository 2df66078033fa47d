#include "bench/cli/options.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <limits>

#include "bench/cli/commands.hpp"
#include "bench/cli/option_values.hpp"
#include "bench/machine/context.hpp"
#include "bench/run/inventory.hpp"
#include "bench/run/problems.hpp"
#include "bench/run/workload.hpp"
#include "kernels/api/errors.hpp"
#include "kernels/api/text.hpp"

namespace bench {
namespace {

constexpr const char* kExamples = R"(Examples:
  bench --filter=lstm                         every LSTM case: Eigen, own CUDA, cuBLAS and cuDNN
  bench --suite=quick --out=result.json       a few problems an operation, kept in a file
  bench --problem=gemm/m:512/n:512/k:512/bf16 any size, by name
  bench verify                                check the edge shapes without timing
  bench show result.json --format=markdown    print a stored result
  bench claims                                published claims beside this machine's figures

Exit codes: 0 done, 2 bad usage or input, 3 a case was wrong or failed, 4 cannot be done here.)";

/// Adds options to one command. Values arrive as text and are judged by option_values, whose messages name the fix.
class OptionSet {
 public:
  using Setter = std::function<void(const std::string& option, const std::string& text)>;

  OptionSet(CLI::App* command, Options* options) : command_(command), options_(options) {}

  void selecting() {
    filtering();
    Selection* selection = &options_->selection;
    value("--suite", "NAME", "quick, standard (the default), full or edge",
          [options = options_](const auto& option, const auto& text) {
            options->selection.suite = suite_names()[choice_index(option, text, suite_names())];
            options->suite_named = true;
          });
    value("--problem", "NAME", "A problem or a case, in place of the suite; repeatable",
          [selection](const auto&, const auto& text) { selection->problems.push_back(text); });
    value("--workload", "FILE", "A file of problems, in place of the suite",
          [selection](const auto&, const auto& text) {
            for (const WorkloadEntry& entry : read_workload(text)) selection->problems.push_back(entry.name);
          });
    value("--backend", "A,B", "Only these of eigen, cuda, cublas and cudnn",
          [selection](const auto& option, const auto& text) {
            for (const std::string& name : split(text, ","))
              selection->backends.push_back(backend_names()[choice_index(option, name, backend_names())]);
          });
  }

  void filtering() {
    group_ = "Selecting";
    value("--filter,--benchmark_filter", "REGEX", "Cases whose name it is found in; a leading - excludes them",
          [options = options_](const auto& option, const auto& text) {
            options->selection.filter = option == "--benchmark_filter" && text == "all" ? "" : text;
          });
  }

  void running() {
    group_ = "Measuring";
    Settings* settings = &options_->settings;
    count("--threads", "CPU threads (default: all that the process may use)", &settings->threads);
    value("--isa", "LEVEL", "x86-64, x86-64-v3 or x86-64-v4 (default: the CPU's best)",
          [settings](const auto&, const auto& text) {
            const std::string level = lower_case(text);
            settings->isa = level == "v3" || level == "v4" ? "x86-64-" + level : level;
          });
    value("--device", "N", "Which GPU (default 0); `run` also takes all",
          [options = options_](const auto& option, const auto& text) {
            options->all_devices =
                lower_case(text) == "all" && (options->command == run_command || options->command == list_command);
            if (!options->all_devices) options->settings.device = static_cast<int>(whole_number(option, text, 0, 1023));
          });
    seconds("--timeout", "The time limit of one case (default 120)", &settings->timeout);
    value("--seed", "N", "Seeds the inputs and the order (default 1)",
          [settings](const auto& option, const auto& text) {
            settings->seed = whole_number(option, text, 0, std::numeric_limits<std::uint64_t>::max());
          });
    flag("--require-gpu", "Exit 4 instead of carrying on without a GPU", &options_->require_gpu);
    flag("--verbose", "Show each case, each tuning candidate and what the libraries print", &options_->verbose);
  }

  void timing() {
    running();
    Settings* settings = &options_->settings;
    count("--rounds,--benchmark_repetitions", "Fresh processes that measure each case (default 3)", &settings->rounds);
    word("--cache", {"warm", "cold"}, "cold rotates through buffers (default warm)", &settings->cache);
    word("--host-memory", {"pinned", "pageable"}, "What timed copies use (default pinned)", &settings->host_memory);
    seconds("--min-time,--benchmark_min_time", "How long to sample a case in a round", &settings->min_time);
    seconds("--sustain", "Hold the load this long, and time its steady state", &settings->sustain);
  }

  void printing() {
    group_ = "Output";
    format("--format,--benchmark_format", "table (the default), json, csv or markdown", &options_->format);
  }

  void storing() {
    printing();
    value("--out,--benchmark_out", "FILE", "Write the result file",
          [options = options_](const auto& option, const auto& text) {
            if (text.empty()) throw InputError(fmt::format("{0} needs a file name, such as {0}=result.json", option));
            options->out = text;
          });
  }

  void format(const std::string& names, const std::string& help, Format* target) {
    value(names, "FORMAT", help, [target](const auto& option, const auto& text) {
      *target = text == "console"
                    ? Format::table
                    : static_cast<Format>(choice_index(option, text, {"table", "json", "csv", "markdown"}));
    });
  }

  void count(const std::string& names, const std::string& help, int* target) {
    value(names, "N", help, [target](const auto& option, const auto& text) {
      *target = static_cast<int>(whole_number(option, text, 1, 100'000));
    });
  }

  void flag(const std::string& name, const std::string& help, bool* target) {
    command_->add_flag(name, *target, help)->group(group_);
  }

 private:
  /// The names after the first are Google Benchmark's, and stay out of the help.
  void value(const std::string& names, const std::string& type, const std::string& help, const Setter& set) {
    std::string group = group_;
    for (const std::string& name : split(names, ",")) {
      command_
          ->add_option(name, CLI::callback_t([name, set](const CLI::results_t& texts) {
                         for (const std::string& text : texts) set(name, text);
                         return true;
                       }),
                       help)
          ->type_name(type)
          ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
          ->group(std::exchange(group, ""));
    }
  }

  void seconds(const std::string& names, const std::string& help, double* target) {
    value(names, "SECONDS", help,
          [target](const auto& option, const auto& text) { *target = seconds_value(option, text); });
  }

  void word(const std::string& name, const std::vector<std::string>& choices, const std::string& help,
            std::string* target) {
    value(name, join(choices, "|"), help,
          [=](const auto& option, const auto& text) { *target = choices[choice_index(option, text, choices)]; });
  }

  CLI::App* command_;
  Options* options_;
  std::string group_ = "Options";
};

void define_commands(CLI::App& app, Options& options, bool& list_only) {
  const auto command = [&](const std::string& name, const std::string& help, int (*function)(const Options&)) {
    CLI::App* added = app.add_subcommand(name, help)->allow_extras();
    added->preparse_callback([&options, function](std::size_t) { options.command = function; });
    return OptionSet(added, &options);
  };
  OptionSet run = command("run", "Verify and time the selected cases, and print speed-ups (the default)", run_command);
  OptionSet list = command("list", "Print the selected cases' names", list_command);
  // `list` takes all that `run` does, so that it can preview any command line.
  for (OptionSet* set : {&run, &list}) {
    set->selecting();
    set->timing();
    set->flag("--resume", "Carry on an incomplete --out file", &options.resume);
    set->storing();
    set->format("--benchmark_out_format", "The format of --out (default json)", &options.out_format);
    set->flag("--benchmark_list_tests", "The same as `bench list`", &list_only);
  }

  OptionSet verify =
      command("verify", "Check outputs without timing; with no selection, on the edge shapes", verify_command);
  verify.selecting();
  verify.count("--random", "N seeded random shapes an operation, in place of the suite", &options.random_shapes);
  verify.running();
  verify.count("--repeat", "Launch and check each case N times", &options.repeats);
  verify.flag("--variants", "Check every kernel that a tuner could pick, not only the fastest", &options.variants);
  verify.printing();

  OptionSet show = command("show", "Print a stored result", show_command);
  app.get_subcommand("show")->add_option("FILE", options.file, "A result file")->required();
  show.filtering();
  show.printing();

  for (OptionSet study :
       {command("claims", "Hold published CPU-versus-GPU claims against this machine", claims_command),
        command("crossover", "Find the size from which the GPU beats the CPU", crossover_command)}) {
    study.filtering();
    study.timing();
    study.storing();
  }
}

std::vector<std::string> command_names(CLI::App& app) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands([](CLI::App*) { return true; }))
    names.push_back(command->get_name());
  return names;
}

[[noreturn]] void refuse_extra(CLI::App& app, const CLI::App& command, const std::string& extra) {
  if (!extra.starts_with('-')) {
    std::string hint = "see `bench " + command.get_name() + " --help`";
    if (extra.find(':') != std::string::npos) hint = "did you mean --problem=" + extra + "?";
    if (std::ranges::count(command_names(app), extra) > 0) hint = "the command goes first";
    throw InputError(fmt::format("unexpected argument '{}'; {}", extra, hint));
  }
  std::vector<std::string> names;
  for (const CLI::Option* option : command.get_options()) {
    if (option->nonpositional()) names.push_back("--" + option->get_lnames().front());
  }
  const std::string name = split(extra, "=").front();
  throw InputError(
      fmt::format("`bench {}` has no option {}; did you mean {}?", command.get_name(), name, nearest(name, names)));
}

/// Puts the default command in, and splits "--name=" so that CLI11 does not take the next argument for its value.
std::vector<std::string> normalised(CLI::App& app, std::vector<std::string> arguments) {
  if (!arguments.empty() && arguments.front() == "help") arguments.front() = "--help";
  const std::string first = arguments.empty() ? "" : arguments.front();
  if (first.empty() || (first.starts_with('-') && first != "--help" && first != "-h" && first != "--version")) {
    arguments.insert(arguments.begin(), "run");
  } else if (!first.starts_with('-') && std::ranges::count(command_names(app), first) == 0) {
    if (first.find(':') != std::string::npos)
      throw InputError(fmt::format("unknown command '{0}'; did you mean --problem={0}?", first));
    throw InputError(unknown_word("command", first, command_names(app)));
  }
  std::vector<std::string> split_up;
  for (const std::string& argument : arguments) {
    const bool empty_value = argument.starts_with("--") && argument.find('=') == argument.size() - 1;
    split_up.push_back(empty_value ? argument.substr(0, argument.size() - 1) : argument);
    if (empty_value) split_up.emplace_back();
  }
  return split_up;
}

}  // namespace

Options parse_options(std::vector<std::string> arguments) {
  Options options;
  bool list_only = false;
  CLI::App app("How much faster is this GPU than this CPU? Checked micro-benchmarks of Eigen, CUDA, cuBLAS and cuDNN.",
               "bench");
  app.set_version_flag("--version", fmt::format("bench {} ({})", kVersion, kCommit));
  app.footer(kExamples);
  app.require_subcommand(0, 1);
  define_commands(app, options, list_only);
  arguments = normalised(app, std::move(arguments));
  std::ranges::reverse(arguments);  // As CLI11 wants them.
  try {
    app.parse(arguments);
  } catch (const CLI::Success& request) {
    app.exit(request);
    if (app.get_subcommands().empty() && request.get_name() == "CallForHelp") {
      std::cout << "\n`bench COMMAND --help` lists a command's options.\n";
    }
    return {};
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what());
  }
  const CLI::App& command = *app.get_subcommands().at(0);
  if (const auto extras = command.remaining(); !extras.empty()) refuse_extra(app, command, extras.front());
  if (list_only) options.command = list_command;
  return options;
}

}  // namespace bench
