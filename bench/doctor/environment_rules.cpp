#include <fmt/format.h>

#include <algorithm>

#include "bench/doctor/rules.hpp"
#include "bench/support/mapped.hpp"
#include "bench/support/text.hpp"

namespace bench::doctor {
namespace {

using enum Severity;

void judge_variables(const Facts& facts, Diagnoses& found) {
  const auto& variables = facts.system.variables;
  for (const std::string& name : facts.system.homeless_variables) {
    const std::string& value = variables.at(name);
    std::vector<std::string> parts = split(value, ":");
    const bool is_list = parts.size() > 1;
    std::erase(parts, "");
    found.push_back(
        {"bad-environment", warning,
         fmt::format("{} is '{}', {}.", name, value,
                     is_list ? "a list, where one folder is meant" : "and there is no such folder"),
         is_list && !parts.empty() ? fmt::format("export {}={}", name, pasteable(parts.back())) : "unset " + name});
  }
  const auto path = variables.find("LD_LIBRARY_PATH");
  if (path == variables.end() || path->second.empty()) return;
  std::vector<std::string> folders = split(path->second, ":");
  std::vector<std::string> faults;
  if (std::erase(folders, "") > 0) faults.emplace_back("an empty entry, which loads libraries from the current folder");
  std::erase_if(folders, [&](const std::string& folder) {
    const bool has_headers = folder.ends_with("/include") || folder.ends_with("/include/");
    if (has_headers) faults.push_back(folder + ", which holds headers and no libraries");
    return has_headers;
  });
  if (faults.empty()) return;
  found.push_back(
      {"bad-environment", warning, "LD_LIBRARY_PATH has " + join(faults, "; and ") + ".",
       folders.empty() ? "unset LD_LIBRARY_PATH" : "export LD_LIBRARY_PATH=" + pasteable(join(folders, ":"))});
}

void judge_copies(const Facts& facts, Diagnoses& found) {
  std::vector<std::string> lists;
  const auto compilers = mapped(facts.toolkits, [](const Toolkit& each) {
    return fmt::format("{} ({}{})", each.compiler, cuda_text(each.cuda), each.is_on_path ? ", wins" : "");
  });
  if (compilers.size() > 1) lists.push_back("nvcc: " + join(compilers, ", "));
  for (const Library& library : facts.libraries) {
    std::vector<std::string> copies;
    for (const LibraryFile& file : facts.files) {
      const std::string copy = file.target + (file.target == library.path ? " (wins)" : "");
      if (file.soname == library.soname && std::ranges::count(copies, copy) == 0) copies.push_back(copy);
    }
    if (copies.size() > 1) lists.push_back(library.name + ": " + join(copies, ", "));
  }
  if (lists.empty()) return;
  found.push_back(
      {"several-toolkits", warning,
       "There are several copies, and a program may be built with one and run with another. " + join(lists, "; ") + ".",
       "module purge; conda deactivate  # as they apply; then load only the one that you mean"});
}

}  // namespace

void environment_rules(const Facts& facts, Diagnoses& found) {
  judge_variables(facts, found);
  judge_copies(facts, found);
  const auto toolkit = std::ranges::find(facts.toolkits, true, &Toolkit::is_on_path);
  if (toolkit == facts.toolkits.end() || toolkit->cuda == 0 || facts.driver.cuda == 0 ||
      toolkit->cuda == facts.driver.cuda)
    return;
  const bool is_harmless = toolkit->cuda / 1000 <= facts.driver.cuda / 1000;
  found.push_back({"smi-nvcc-differ", is_harmless ? info : warning,
                   fmt::format("nvidia-smi shows CUDA {}, the newest that the driver supports, and nvcc shows {}, the "
                               "toolkit that is installed. {}",
                               cuda_text(facts.driver.cuda), cuda_text(toolkit->cuda),
                               is_harmless ? "That is harmless." : "What this nvcc builds will not run."),
                   is_harmless ? ""
                               : fmt::format("micromamba install -c conda-forge cuda-nvcc cuda-version={}",
                                             facts.driver.cuda / 1000)});
}

}  // namespace bench::doctor
