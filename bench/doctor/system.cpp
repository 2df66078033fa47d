#include "bench/doctor/system.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "bench/support/subprocess.hpp"
#include "bench/support/system_files.hpp"
#include "bench/support/text.hpp"

namespace bench::doctor {
namespace {

namespace fs = std::filesystem;

void read_devices(const fs::path& root, SystemFacts& system) {
  for (const fs::path& device : entries_of(root / "sys/bus/pci/devices")) {
    // Class 03 is a display or 3D controller; a card's sound device has the same vendor.
    if (system_text(device / "vendor") != "0x10de" || !system_text(device / "class").starts_with("0x03")) continue;
    ++system.pci_cards;
    const auto id = static_cast<int>(std::strtol(system_text(device / "device").c_str(), nullptr, 0));
    system.newest_pci_device = std::max(system.newest_pci_device, id);
  }
  for (const fs::path& node : entries_of(root / "dev")) {
    const std::string name = node.filename();
    const bool is_card = name.starts_with("nvidia") && leading_number(name.substr(6));
    if (!is_card && name != "nvidiactl" && name != "nvidia-uvm") continue;
    system.has_device_nodes = system.has_device_nodes || is_card;
    system.has_uvm_node = system.has_uvm_node || name == "nvidia-uvm";
    if (access(node.c_str(), R_OK | W_OK) != 0) system.denied_nodes.push_back("/dev/" + name);
  }
}

void read_module(const fs::path& root, SystemFacts& system) {
  const std::string banner = system_text(root / "proc/driver/nvidia/version");
  system.module_loaded = !banner.empty() || is_there(root / "sys/module/nvidia");
  system.module_is_proprietary = banner.starts_with("NVRM") && banner.find("Open Kernel Module") == std::string::npos;
  system.module_version = system_text(root / "sys/module/nvidia/version");
  for (const std::string& word : split(split(banner, "\n").front(), " ")) {
    if (system.module_version.empty() && leading_number(word) && word.find('.') != std::string::npos)
      system.module_version = word;
  }
  system.secure_boot =
      system_text(root / "sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c").ends_with('\1');
}

int version_of(const std::string& compiler) {
  constexpr double kSeconds = 10;
  const std::vector<std::string> parts = split(run_program({compiler, "--version"}, kSeconds).output, "release ");
  const std::vector<int> numbers = version_numbers(parts.back());
  return parts.size() < 2 || numbers.size() < 2 ? 0 : 1000 * numbers[0] + 10 * numbers[1];
}

/// Distributions put a script on the PATH that starts the real nvcc.
std::vector<Toolkit> without_wrappers(std::vector<Toolkit> toolkits) {
  const auto is_program = [](const Toolkit& each) { return std::ifstream(each.compiler).get() != '#'; };
  const auto scripts = std::ranges::stable_partition(toolkits, is_program);
  std::vector<Toolkit> kept(toolkits.begin(), scripts.begin());
  for (const std::size_t programs = kept.size(); const Toolkit& script : scripts) {
    const std::size_t real = std::ranges::find(kept, script.cuda, &Toolkit::cuda) - kept.begin();
    if (real >= programs) kept.push_back(script);
    if (real < programs && script.is_on_path) kept[real].is_on_path = true;
  }
  return kept;
}

}  // namespace

SystemFacts read_system(const fs::path& root) {
  SystemFacts system;
  read_devices(root, system);
  read_module(root, system);
  system.in_container = is_there(root / ".dockerenv") || is_there(root / "run/.containerenv") ||
                        is_there(root / ".singularity.d") || is_there(root / "var/run/secrets/kubernetes.io");
  system.in_wsl = lower_case(system_text(root / "proc/sys/kernel/osrelease")).find("microsoft") != std::string::npos;
  for (const char* name :
       {"CUDA_VISIBLE_DEVICES", "CUDA_HOME", "CUDA_PATH", "LD_LIBRARY_PATH", "NVIDIA_VISIBLE_DEVICES",
        "NVIDIA_DRIVER_CAPABILITIES", "SLURM_JOB_ID", "SLURM_JOB_GPUS", "SLURM_STEP_GPUS", "SLURM_GPUS_ON_NODE"}) {
    if (const char* value = std::getenv(name)) system.variables[name] = value;
  }
  for (const char* name : {"CUDA_HOME", "CUDA_PATH"}) {
    if (!variable(name).empty() && !is_there(variable(name))) system.homeless_variables.emplace_back(name);
  }
  return system;
}

std::vector<Toolkit> find_toolkits() {
  std::vector<fs::path> folders;
  for (const std::string& folder : split(variable("PATH"), ":")) folders.emplace_back(folder);
  const std::size_t on_path = folders.size();
  for (const char* name : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"})
    folders.push_back(fs::path(variable(name)) / "bin");
  for (const char* parent : {"/usr/local", "/opt"}) {
    for (const fs::path& entry : entries_of(parent)) {
      if (entry.filename().string().starts_with("cuda")) folders.push_back(entry / "bin");
    }
  }
  std::vector<Toolkit> toolkits;
  for (std::size_t i = 0; i < folders.size(); ++i) {
    // Nothing is run from the current folder, whatever the PATH says.
    const std::string compiler = folders[i].is_absolute() ? real_path(folders[i] / "nvcc") : "";
    if (compiler.empty() || std::ranges::count(toolkits, compiler, &Toolkit::compiler) > 0) continue;
    toolkits.push_back({compiler, version_of(compiler), toolkits.empty() && i < on_path});
  }
  return without_wrappers(std::move(toolkits));
}

}  // namespace bench::doctor
