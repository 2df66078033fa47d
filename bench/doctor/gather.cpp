#include "bench/doctor/gather.hpp"

#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include "bench/doctor/facts_json.hpp"
#include "bench/doctor/probes.hpp"
#include "bench/doctor/system.hpp"
#include "bench/run/runner.hpp"
#include "bench/support/installation.hpp"
#include "bench/support/patterns.hpp"
#include "bench/support/subprocess.hpp"
#include "bench/support/system_files.hpp"
#include "bench/support/text.hpp"

namespace bench::doctor {
namespace {

constexpr double kLeastImportSeconds = 180;  // TensorFlow on a network file system.
constexpr int kNewestCuda = 13;

std::string last_words(const Finished& finished) {
  const std::string line = split(trim(finished.errors), "\n").back().substr(0, 300);
  const std::string end =
      finished.trouble.empty() ? fmt::format("exited with code {}", finished.exit_code) : finished.trouble;
  return line.empty() ? end : end + ": " + line;
}

/// The last facts that the child printed, with its end if that was bad.
template <class Record>
Record facts_from(const Finished& finished) {
  const std::vector<std::string> told = split(finished.output, kFactsMark);
  const Json json = Json::parse(split(told.back(), "\n").front(), nullptr, false);
  Record record = told.size() > 1 && json.is_object() ? json.get<Record>() : Record{};
  if (finished.exit_code != 0) record.trouble = "the probe " + last_words(finished);
  return record;
}

template <class Record>
Record probe(std::vector<std::string> arguments, double timeout) {
  arguments.insert(arguments.begin(), {kOwnProgram, std::string(kProbeArgument)});
  return facts_from<Record>(run_program(arguments, timeout));
}

std::vector<Library> probe_libraries(const Facts& facts, double timeout) {
  int major = facts.build.cuda / 1000;
  if (major == 0 && !facts.toolkits.empty()) major = facts.toolkits.front().cuda / 1000;
  if (major == 0) major = kNewestCuda;
  const auto examine = [&](const std::string& name, const std::string& soname) {
    auto library = probe<Library>({name, soname, module_folder() / (lower_case(name) + ".so")}, timeout);
    library.name = name;
    library.soname = soname;
    return library;
  };
  return {examine("cuBLAS", fmt::format("libcublas.so.{}", major)), examine("cuDNN", "libcudnn.so.9")};
}

std::vector<Proof> prove(const Inventory& inventory) {
  Runner runner(inventory);
  std::vector<Proof> proofs;
  for (const char* name : {"add/n:4099/fp32/cuda", "gemm/m:64/n:48/k:32/fp32/cublas",
                           "conv/n:1/c:8/h:8/w:8/k:8/r:3/s:3/stride:1/pad:1/fp32/cudnn",
                           "lstm_step/input:32/hidden:32/batch:8/fp32/cudnn"}) {
    const CaseName parsed = parse_case(name);
    const Reply reply = runner.run({best_case(parsed.problem, *inventory.find(parsed.implementation)), Task::verify});
    proofs.push_back({name, parsed.implementation, reply.status, reply.reason});
  }
  return proofs;
}

std::vector<Framework> ask_frameworks(const std::string& python, double timeout) {
  std::vector<Framework> frameworks;
  for (const char* module : {"torch", "jax", "tensorflow"}) {
    const Finished finished =
        run_program({python, "-B", "-c", kFrameworkScript, module}, std::max(timeout, kLeastImportSeconds));
    if (finished.output.find(kFactsMark) == std::string::npos)
      throw InputError(
          fmt::format("--python={} is no Python 3.8 or newer that runs: it {}", python, last_words(finished)));
    if (auto framework = facts_from<Framework>(finished); !framework.name.empty())
      frameworks.push_back(std::move(framework));
  }
  return frameworks;
}

/// Replaces it where no character of a name follows.
std::string replaced(const std::string& text, const std::string& from, const std::string& to) {
  const std::vector<std::string> pieces = split(text, from);
  std::string result = pieces.front();
  for (const std::string& piece : std::span(pieces).subspan(1))
    result.append(piece.empty() || std::isalnum(static_cast<unsigned char>(piece.front())) == 0 ? to : from)
        .append(piece);
  return result;
}

}  // namespace

Facts gather_driver_facts(double timeout_seconds) {
  return {this_build(), read_system(), probe<DriverFacts>({"cuda"}, timeout_seconds),
          probe<DriverFacts>({"nvml"}, timeout_seconds)};
}

Facts gather_facts(const Settings& settings, const std::string& python) {
  Facts facts = gather_driver_facts(settings.timeout);
  if (!python.empty()) {
    facts.python = python;
    facts.frameworks = ask_frameworks(python, settings.timeout);
  }
  const std::string cpu(released_name(kOwnCpu));
  Wanted wanted{{cpu}};
  if (!facts.driver.cards.empty()) wanted.backends = {cpu, "cuda", "cublas", "cudnn"};
  Inventory inventory = take_inventory(settings, wanted, false);
  facts.toolkits = find_toolkits();
  facts.files = find_library_files(facts.toolkits);
  facts.libraries = probe_libraries(facts, settings.timeout);
  if (!facts.driver.cards.empty()) facts.proofs = prove(inventory);
  facts.build.cpu_trouble = inventory.machine.unavailable[cpu];
  return facts;
}

Facts without_user_names(const Facts& facts) {
  std::string text = dump(facts);
  std::string home = variable("HOME");
  if (home.ends_with('/')) home.pop_back();
  if (home.size() > 1) text = replaced(text, home, "$HOME");
  const passwd* account = getpwuid(getuid());
  for (const std::string& user :
       {variable("USER"), variable("LOGNAME"), std::string(account == nullptr ? "" : account->pw_name)}) {
    if (user.empty()) continue;
    for (const char* before : {"/", "-", "_"}) {
      // Part of a file's name is replaced only for a name too long to be there by chance.
      if (*before == '/' || user.size() > 4)
        text = replaced(text, fmt::format("{}{}", before, user), fmt::format("{}$USER", before));
    }
  }
  for (const char* homes : {"/home/", "/Users/", "/users/"})
    text = substituted(text, fmt::format(R"(({})[^/:"\\ $]+)", homes), "${1}someone");
  return Json::parse(text).get<Facts>();
}

}  // namespace bench::doctor
