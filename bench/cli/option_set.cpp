#include "bench/cli/option_set.hpp"

#include "bench/analysis/thresholds.hpp"
#include "bench/cli/commands.hpp"
#include "bench/problems/suites.hpp"
#include "bench/support/system_files.hpp"
#include "bench/support/text.hpp"

namespace bench {
namespace {

using CLI::App;
using Level = Setting::Level;

/// Heads the options that follow.
void start_group(App& app, const std::string& title) { app.option_defaults()->group(title); }

CLI::Option* checked_as(const ValueKind& kind, CLI::Option* option) {
  return option->type_name(kind.form)->transform(
      [kind, name = option->get_name()](const std::string& text) { return kind.checked(name, text); });
}

/// `target` is a variable, or a function that is called with each value given.
CLI::Option* add(App& app, const std::string& names, const ValueKind& kind, const std::string& help, auto&& target) {
  if constexpr (std::is_invocable_v<decltype(target), std::string>) {
    return checked_as(kind, app.add_option(names)->description(help)->each(target));
  } else {
    return checked_as(kind, app.add_option(names, target, help));
  }
}

auto appending_to(std::vector<std::string>& list) {
  return [&list](const std::string& text) { list.push_back(text); };
}

void add_flag(App& app, const std::string& name, const std::string& help, bool& target) {
  checked_as(one_of({"true", "false", "yes", "no", "on", "off", "1", "0"}), app.add_flag(name, target, help))
      ->type_name("");
}

void add_format(App& app, const std::string& names, const std::string& help, Format& target, bool junit = false) {
  std::vector<std::string> words{"table", "json", "csv", "markdown"};
  if (junit) words.emplace_back("junit");
  add(app, names, one_of(words), help, [&target, words](const std::string& word) {
    target = static_cast<Format>(std::ranges::find(words, word) - words.begin());
  })->transform([](const std::string& word) { return word == "console" ? "table" : word; });
}

void add_percent(App& app, const std::string& name, const std::string& help, std::optional<double>& share) {
  add(app, name, {"PERCENT"}, help, [name, &share](const std::string& text) {
    share = prefixing_errors(name + ": ", [&] { return parse_percent(text); });
  });
}

void filtering(App& app, Options& options) {
  std::string& filter = options.selection.filter;
  start_group(app, "Selecting");
  add(app, "--filter", {"REGEX"}, "Cases whose name it is found in; a leading - excludes them", filter);
  // No plain alias, since Google Benchmark gives "all" a meaning.
  add(app, "--benchmark_filter", {}, "", [&filter](const std::string& text) {
    filter = text == "all" ? "" : text;
  })->group("");
}

void weighting(App& app, Options& options) {
  filtering(app, options);
  add(app, "--workload", {"FILE|NAME"},
      "A file of problems, a PyTorch trace, or a built-in model such as llama8b-decode/batch:4; repeatable",
      appending_to(options.workloads));
  add(app, "--precision", one_of({kPrecisionNames.begin(), kPrecisionNames.end()}),
      "Replaces the precision of a workload's rows", options.precision);
  add(app, "--backend", {"A,B"}, "Only these backends", [&options](const std::string& text) {
    for (const std::string& name : split(lower_case(text), ",")) options.selection.backends.emplace_back(trim(name));
  });
  add(app, "--plugin", path_name(), "A kernel of your own: a .cpp or .cu file to compile, or a .so; repeatable",
      appending_to(options.selection.plugins));
  app.preparse_callback([&options](std::size_t) {
    options.selection.plugins = split(variable("BENCH_PLUGINS"), ":");
    std::erase(options.selection.plugins, "");
  });
}

void selecting(App& app, Options& options) {
  weighting(app, options);
  add(app, "--suite", one_of(kSuiteNames), "Which problems (default standard)", options.selection.suite);
  add(app, "--problem", {"NAME"},
      "A problem, a case or a sweep such as add/n:64..4096/fp32, in place of the suite; repeatable",
      appending_to(options.selection.problems));
}

template <Level kLevel>
void measuring(App& app, Options& options) {
  start_group(app, "Measuring");
  for (const Setting& setting : all_settings()) {
    if (setting.level > kLevel) continue;
    const std::string usual = setting.text({});
    add(app, setting.option() + (setting.alias.empty() ? "" : "," + setting.alias), {setting.kind.form},
        setting.help + (usual.empty() || usual == "0" ? "" : " (default " + usual + ")"),
        [&](const std::string& text) { setting.parse(text, options.settings); });
  }
  add_flag(app, "--require-gpu", "Exit 4 if no GPU can be used", options.require_gpu);
  if (kLevel > Level::probing)
    add_flag(app, "--verbose", "Show each case, each tuning candidate and what the libraries print", options.verbose);
}
constexpr auto timing = measuring<Level::timing>;

void with_roofs(App& app, Options& options) {
  add_flag(app, "--no-roofs", "Do not measure the devices' roofs", options.no_roofs);
}

void printing(App& app, Options& options) {
  start_group(app, "Output");
  add_format(app, "--format,--benchmark_format", "How to print (default table)", options.format);
}

void detailing(App& app, Options& options) {
  add_flag(app, "--details", "Every implementation and all its times, in place of a line a problem", options.details);
}

void writing(App& app, Options& options) {
  add(app, "--out,--benchmark_out", path_name(), "Write the result file", options.out);
}

void drawing(App& app, Options& options) {
  add(app, "--html", path_name(), "Also write a self-contained page with charts", options.html);
}

void in_folder(App& app, Options& options) {
  start_group(app, "Baselines");
  add(app, "--dir", path_name("DIR"), "The folder of baselines and thresholds.csv (default baselines)", options.dir);
}

void with_thresholds(App& app, Options& options) {
  in_folder(app, options);
  add_percent(app, "--threshold", "The change that counts, where the thresholds file has no rule (default 5)",
              options.threshold);
  add(app, "--thresholds", path_name(), "In place of thresholds.csv in --dir", options.thresholds);
}

void with_noise(App& app, Options& options) {
  start_group(app, "Baselines");
  add_percent(app, "--noise", "How far two runs of another tool differ on your machine, in place of the assumed 25",
              options.noise);
}

void as_compare(App& app, Options& options) {
  with_noise(app, options);
  add_flag(app, "--require-gpu", "Exit 4 if no GPU case was judged", options.require_gpu);
}

void judging(App& app, Options& options) {
  with_thresholds(app, options);
  add(app, "--fail-on", one_of({"slower", "inconclusive"}), "The mildest verdict that gives exit 1 (default slower)",
      options.fail_on);
  start_group(app, "Output");
  add_format(app, "--format", "How to print (default table)", options.format, /*junit=*/true);
  add(app, "--junit", path_name(), "Also write JUnit XML", options.junit);
  add_flag(app, "--all", "Print every case's ratio", options.every_case);
}

/// `list` takes all that `run` does, so that it can preview any command line.
void as_run(App& app, Options& options) {
  for (const auto group : {selecting, timing, with_roofs, printing, detailing, writing, drawing}) group(app, options);
  app.get_option("--device")
      ->description("Which GPU (default 0), or all, for a file each")
      ->transform([&options](const std::string& text) {
        options.all_devices = lower_case(text) == "all";
        return options.all_devices ? "0" : text;
      });
  add_flag(app, "--resume", "Carry on an incomplete --out file", options.resume);
  add_format(app, "--benchmark_out_format", "The format of --out (default json)", options.out_format);
  add_flag(app, "--benchmark_list_tests", "The same as `bench list`", options.list_only);
}

void as_verify(App& app, Options& options) {
  add(app, "--random", whole_number(), "N seeded random shapes an operation, in place of the suite",
      options.random_shapes);
  measuring<Level::running>(app, options);
  add(app, "--repeat", whole_number(), "Launch and check each case N times", options.repeats);
  add_flag(app, "--variants", "Check each candidate of each tuner at least once", options.variants);
}

void as_save(App& app, Options& options) {
  add_flag(app, "--replace", "Drop the stored cases that this run does not measure", options.replace);
}

void as_check(App& app, Options& options) {
  start_group(app, "Baselines");
  add(app, "--baseline", path_name(), "Judge against this result, in place of the one in --dir", options.baseline);
  add(app, "--against", path_name("OTHER_BENCH"), "Judge against another build, a round of each in turn",
      options.against);
  add(app, "--history", path_name("DIR"), "Learn each case's spread between days from the latest results there",
      options.history);
  add_flag(app, "--or-save", "If no baseline fits this machine, save one", options.or_save);
  app.get_option("--require-gpu")->description("Exit 4 if no GPU case was judged");
}

void as_import(App& app, Options& options) {
  add(app, "--out", path_name(), "Write the problems as a workload", options.out);
  add_flag(app, "--all", "Print every problem and operator, and not only the largest", options.every_case);
}

void as_report(App& app, Options& options) {
  app.get_option("--backend")->description("The backends to compare (default: the libraries)");
  add(app, "--chart", path_name(), "Also write the main bar chart as SVG", options.chart);
  start_group(app, "Comparing");
  add(app, "--time", one_of({"device", "call", "copy"}), "Which of a GPU's times (default device; call beside a CPU)",
      options.gpu_time);
  add(app, "--reference", path_name(), "The machine that the others are relative to (default: the first)",
      options.reference);
  add(app, "--price", {"FILE=AMOUNT"},
      "What a machine costs to buy or to rent, such as $25000 or 2.50EUR/h; repeatable", appending_to(options.prices));
  add(app, "--electricity", {"AMOUNT"}, "The price of a kilowatt hour, for machines that are bought",
      options.electricity);
  add(app, "--years", {"N"}, "How long a bought machine runs (default 3)", options.years);
  add(app, "--card", path_name(), "Estimate the cards in this table of datasheet figures; repeatable",
      appending_to(options.cards));
  add_flag(app, "--fleet", "Group identical hardware, and name what is slower than its peers", options.fleet);
  add_percent(app, "--threshold", "With --fleet: how much slower counts (default 5)", options.threshold);
}

void as_doctor(App& app, Options& options) {
  // CLI11 does not validate an optional value that is empty.
  const auto set = [&options](const std::string& text) { options.python = path_name().checked("--python", text); };
  app.add_option_function<std::string>("--python", set,
                                       "Also ask this interpreter's PyTorch, JAX and TensorFlow (default python3)")
      ->type_name("PATH")
      ->expected(0, 1)
      ->default_str("python3");
  measuring<Level::probing>(app, options);
  app.get_option("--timeout")->description("The time limit of one probe (default 20)");
}

}  // namespace

void add_commands(App& program, Options& options) {
  program.require_subcommand(0, 1)->option_defaults()->take_last();
  const auto command = [&](App& parent, const char* name, const char* help, int (*function)(const Options&),
                           std::initializer_list<void (*)(App&, Options&)> groups,
                           std::initializer_list<const char*> operands = {}) {
    App* app = parent.add_subcommand(name, help)->callback([&options, function] { options.command = function; });
    for (const std::string operand : operands) {
      CLI::Option* option = add(*app, split(operand, "...").front(), {}, "", appending_to(options.files))->required();
      if (operand.ends_with("...")) option->expected(1, -1)->allow_extra_args();
    }
    for (const auto group : groups) group(*app, options);
  };
  command(program, "run", "Verify and time the selected cases, and print speed-ups (the default)", run_command,
          {as_run});
  command(program, "list", "Print the selected cases' names", list_command, {as_run});
  command(program, "verify", "Check outputs without timing; with no selection, on the edge shapes", verify_command,
          {selecting, as_verify, printing});
  command(program, "show", "Print a stored result: bench's, Google Benchmark's, nvbench's or pytest-benchmark's",
          show_command, {filtering, printing, detailing, drawing}, {"FILE"});
  command(program, "claims", "Hold published CPU-versus-GPU claims against this machine", claims_command,
          {filtering, timing, printing, writing});
  command(program, "crossover", "Find the size from which the GPU beats the CPU", crossover_command,
          {filtering, timing, printing, writing});
  App& baseline = *program.add_subcommand("baseline", "Save, teach or list baselines");
  command(baseline, "save", "Measure, and store this machine's baseline", baseline_save_command,
          {selecting, timing, with_roofs, in_folder, as_save, printing, detailing});
  command(baseline, "learn", "Teach the baselines each case's spread between days, from result files or folders",
          baseline_learn_command, {with_thresholds}, {"PATH..."});
  command(baseline, "list", "List the stored baselines", baseline_list_command, {in_folder, printing});
  command(program, "check", "Measure, and judge against this machine's baseline or another build", check_command,
          {selecting, timing, as_check, judging, writing});
  command(program, "compare", "Judge two stored results", compare_command, {filtering, as_compare, judging},
          {"OLD", "NEW"});
  command(program, "history", "Show trends and change points over a folder of results", history_command,
          {filtering, with_thresholds, with_noise, printing, drawing}, {"DIR"});
  command(program, "import", "Print the problems of a PyTorch profiler's trace", import_command, {printing, as_import},
          {"TRACE"});
  command(program, "report", "Set machines side by side: result files, or the published h100 and h200", report_command,
          {weighting, printing, drawing, as_report}, {"FILE..."});
  command(program, "doctor", "Say what is installed, what is wrong with it, and the fix", doctor_command,
          {as_doctor, printing});
}

}  // namespace bench
