#include "bench/plugins/compiler.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <iostream>
#include <sstream>

#include "bench/machine/cpu.hpp"
#include "bench/support/installation.hpp"
#include "bench/support/subprocess.hpp"
#include "bench/support/system_files.hpp"
#include "bench/support/text.hpp"
#include "kernels/sdk/errors.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;
using Command = std::vector<std::string>;

Command operator+(Command command, const Command& more) {
  command.insert(command.end(), more.begin(), more.end());
  return command;
}

/// Splits at white space, unless a backslash comes before it, as in a makefile.
Command words_of(const std::string& text) {
  Command words;
  std::istringstream stream(text);
  for (std::string word, more; stream >> word;) {
    if (word == "\\") continue;
    while (word.ends_with('\\') && stream >> more) word.replace(word.size() - 1, 1, " " + more);
    words.push_back(word);
  }
  return words;
}

std::string bytes_of(const fs::path& file) {
  return (std::ostringstream() << std::ifstream(file, std::ios::binary).rdbuf()).str();
}

std::string fingerprint_of(const std::string& bytes) {
  return fmt::format("{:016x}", std::hash<std::string>{}(bytes)).substr(0, 12);
}

Command cuda_compiler(int capability) {
  const std::string usual = variable("CUDA_HOME", "/usr/local/cuda") + "/bin/nvcc";
  const bool is_on_path = run_program({"nvcc", "--version"}).exit_code == 0;
  Command command = words_of(variable("CUDACXX", is_on_path || !fs::exists(usual) ? "nvcc" : usual)) +
                    Command{"--expt-relaxed-constexpr", "-lineinfo", "-Xcompiler=-fPIC,-fvisibility=hidden"};
  // From Hopper on, only the target with an "a" has all of a card's instructions.
  if (capability > 0)
    command.push_back(
        fmt::format("-gencode=arch=compute_{0}{1},code=sm_{0}{1}", capability, capability >= 90 ? "a" : ""));
  return command;
}

Command host_compiler() {
  return words_of(variable("CXX", "c++")) + Command{"-march=native", "-fopenmp", "-fPIC", "-fvisibility=hidden"};
}

/// Returns what it printed to standard output.
std::string run_compiler(const Command& command, bool shows_warnings = false) {
  constexpr int kNotFound = 127;
  const Finished finished = run_program(command);
  if (finished.exit_code != 0 || shows_warnings) std::cerr << finished.errors;
  if (finished.exit_code == kNotFound)
    throw InputError(command.front() + " is not installed; CXX and CUDACXX name the compilers");
  if (finished.exit_code != 0)
    throw InputError(finished.trouble.empty() ? "it does not compile" : "its compiler " + finished.trouble);
  return finished.output;
}

fs::path cache_folder() {
  const fs::path folder = fs::absolute(variable("XDG_CACHE_HOME", variable("HOME") + "/.cache")) / "bench" / "plugins";
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    throw InputError(
        fmt::format("cannot make {}: {}; XDG_CACHE_HOME names another place", folder.string(), error.message()));
  return folder;
}

}  // namespace

BuiltPlugin build_plugin(const fs::path& file, const std::function<int()>& gpu_capability) {
  const std::string ending = file.extension();
  if (!fs::is_regular_file(file)) throw InputError("there is no such file");
  if (ending == ".so") return {fs::absolute(file), fingerprint_of(bytes_of(file))};
  if (ending != ".cu" && ending != ".cpp" && ending != ".cc" && ending != ".cxx")
    throw InputError("it must end in .cpp, .cu or .so");
  const Command compile = (ending == ".cu" ? cuda_compiler(gpu_capability()) : host_compiler()) +
                          Command{"-std=c++20", "-O3", "-I" + sdk_folder().string(), fs::absolute(file)} +
                          words_of(variable("BENCH_PLUGIN_FLAGS"));

  // All that the code depends on. A home folder may be shared by machines with different CPUs.
  const CpuFacts cpu = describe_cpu();
  std::string inputs =
      join(compile, " ") + cpu.model + cpu.isa + run_compiler({compile.front(), "--version"}) + bytes_of(file);
  for (const std::string& header : words_of(run_compiler(compile + Command{"-M"})))
    inputs += fingerprint_of(bytes_of(header));
  const fs::path library = cache_folder() / fmt::format("{}-{}.so", file.stem().string(), fingerprint_of(inputs));
  if (!fs::exists(library)) {
    std::cerr << "Compiling " << file.string() << '\n';
    const std::string draft =
        fmt::format("{}.{}", library.string(), getpid());  // So that no other run loads half a file.
    run_compiler(compile + Command{"-shared", "-o", draft}, true);
    fs::rename(draft, library);
  }
  return {library, fingerprint_of(inputs)};
}

}  // namespace bench
