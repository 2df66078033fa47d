#include <fmt/format.h>

#include <algorithm>

#include "bench/doctor/rules.hpp"
#include "bench/support/system_files.hpp"
#include "bench/support/text.hpp"

namespace bench::doctor {
namespace {

using enum Severity;
using Maybe = std::optional<Diagnosis>;

// CUDA's error codes, and one of NVML's.
constexpr int kStubLibrary = 34;
constexpr int kInsufficientDriver = 35;
constexpr int kNoDevice = 100;
constexpr int kSystemNotReady = 802;
constexpr int kDriverMismatch = 803;
constexpr int kNoForwardCompatibility = 804;
constexpr int kUnknownError = 999;
constexpr int kNvmlMismatch = 18;

constexpr const char* kCuda12 =
    "micromamba create -f environment-cuda12.yml && micromamba run -n bench-cuda12 scripts/run";

bool is_set(const Facts& facts, const char* name) { return facts.system.variables.contains(name); }
bool cuda_has_cards(const Facts& facts) { return !facts.driver.cards.empty(); }
bool path_has(const Facts& facts, const char* part) { return facts.driver.path.find(part) != std::string::npos; }
bool is_stub(const Facts& facts) { return facts.driver.status == kStubLibrary || path_has(facts, "/stubs/"); }

Maybe stub_driver(const Facts& facts) {
  if (!is_stub(facts)) return {};
  return Diagnosis{
      "stub-driver", facts.has_card() ? error : warning,
      fmt::format("libcuda.so.1 is the toolkit's stub, {}, which is only for linking (error 34).", facts.driver.path),
      "export LD_LIBRARY_PATH=$(echo \"$LD_LIBRARY_PATH\" | tr : '\\n' | grep -v stubs | paste -sd:)  # and remove any "
      "libcuda.so.1 link to the stub"};
}

Maybe empty_driver(const Facts& facts) {
  const std::string& trouble = facts.driver.trouble;
  const std::size_t end = trouble.find(": file too short");
  if (end == std::string::npos) return {};
  const std::string path = trouble.substr(0, end);
  return Diagnosis{
      "empty-driver", facts.has_card() ? error : warning,
      fmt::format("{} is empty, as an image that was made on a machine with a GPU may leave it. It hides "
                  "the driver's library.",
                  path),
      fmt::format("sudo rm \"$(realpath {0})\" {0}; sudo ldconfig  # in a container, remove it from the image",
                  pasteable(path))};
}

Maybe proprietary_module(const Facts& facts) {
  constexpr int kFirstBlackwellDevice = 0x2900;
  const auto is_blackwell = [](const Card& card) { return card.capability >= 100; };
  const bool has_blackwell =
      facts.system.newest_pci_device >= kFirstBlackwellDevice || std::ranges::any_of(facts.nvml.cards, is_blackwell);
  if (!facts.system.module_is_proprietary || !has_blackwell || std::ranges::any_of(facts.driver.cards, is_blackwell))
    return {};
  return Diagnosis{
      "proprietary-module", error,
      "The proprietary kernel module is loaded, and Blackwell and later cards work only with the open one.",
      "sudo apt-get install nvidia-open && sudo reboot  # on Ubuntu: nvidia-driver-VERSION-open"};
}

Maybe wsl_linux_driver(const Facts& facts) {
  if (!facts.system.in_wsl || facts.driver.path.empty() || path_has(facts, "/wsl/") || is_stub(facts)) return {};
  return Diagnosis{
      "wsl-linux-driver", cuda_has_cards(facts) ? warning : error,
      fmt::format("This is WSL, where the driver comes from Windows through /usr/lib/wsl, but libcuda is {}.",
                  facts.driver.path),
      "sudo apt-get purge 'nvidia-driver-*' 'libnvidia-compute-*'  # then install the driver in Windows only"};
}

Maybe slurm_no_gpu(const Facts& facts) {
  const bool is_granted =
      is_set(facts, "SLURM_JOB_GPUS") || is_set(facts, "SLURM_STEP_GPUS") || is_set(facts, "SLURM_GPUS_ON_NODE");
  if (!is_set(facts, "SLURM_JOB_ID") || is_granted || cuda_has_cards(facts)) return {};
  return Diagnosis{"slurm-no-gpu", facts.has_card() ? error : warning,
                   "This Slurm job was granted no GPU: SLURM_JOB_ID is set, and SLURM_JOB_GPUS is not.",
                   "srun --gres=gpu:1 bench doctor"};
}

Maybe container_no_gpu(const Facts& facts) {
  const bool lacks_compute = !facts.nvml.path.empty() && facts.driver.path.empty() && !empty_driver(facts);
  const bool sees_nothing = facts.nvml.cards.empty() && (facts.driver.path.empty() || facts.driver.status == kNoDevice);
  const bool lacks_nodes = sees_nothing && !facts.system.has_device_nodes && !facts.system.in_wsl &&
                           (facts.has_card() || is_set(facts, "NVIDIA_VISIBLE_DEVICES"));
  if (!facts.system.in_container || cuda_has_cards(facts) || (!lacks_compute && !lacks_nodes)) return {};
  return Diagnosis{"container-no-gpu", facts.has_card() ? error : info,
                   lacks_compute
                       ? "This container has NVML but no libcuda: it was started without the `compute` capability."
                       : "This container was started without a GPU: it has no /dev/nvidia0.",
                   "docker run --gpus all -e NVIDIA_DRIVER_CAPABILITIES=compute,utility IMAGE  # with Apptainer: --nv"};
}

Maybe driver_not_loaded(const Facts& facts) {
  const SystemFacts& system = facts.system;
  if (system.pci_cards == 0 || system.module_loaded || system.in_wsl || !facts.cards().empty()) return {};
  return Diagnosis{"driver-not-loaded", error,
                   fmt::format("The PCI bus has an NVIDIA card, but the kernel module `nvidia` is not loaded. {}",
                               system.secure_boot ? "Secure Boot is on, and refuses unsigned modules."
                                                  : "A kernel update may have left it unbuilt."),
                   system.secure_boot
                       ? "sudo mokutil --import /var/lib/dkms/mok.pub  # then reboot and enrol the key"
                       : "sudo dkms autoinstall && sudo modprobe nvidia  # or install the driver, if there is none"};
}

Maybe driver_mismatch(const Facts& facts) {
  const std::string library = version_in_name(facts.driver.path);
  const std::string& module = facts.system.module_version;
  // A forward-compatibility package differs on purpose.
  const bool differs = library.find('.') != std::string::npos && version_numbers(library).front() > 1 &&
                       !module.empty() && library != module && !path_has(facts, "/compat/");
  if (!differs && facts.nvml.status != kNvmlMismatch && facts.driver.status != kDriverMismatch) return {};
  return Diagnosis{
      "driver-mismatch", cuda_has_cards(facts) ? warning : error,
      fmt::format(
          "The kernel module (version {}) and the driver's library ({}) differ, as after an upgrade without a reboot.",
          module.empty() ? "unknown" : module, facts.driver.path.empty() ? facts.nvml.path : facts.driver.path),
      "sudo reboot"};
}

Maybe gpu_too_old(const Facts& facts) {
  const int oldest = facts.build.cuda >= 13000 ? 75 : 50;
  const auto is_old = [&](const Card& card) { return card.capability > 0 && card.capability < oldest; };
  const auto card = std::ranges::find_if(facts.cards(), is_old);
  if (card == facts.cards().end()) return {};
  std::string serves = "CUDA 12.9 with cuDNN 9.10, on a driver up to R580";
  if (card->capability < 50) serves = "CUDA 11.8 with cuDNN 8.2, on driver R470";
  if (card->capability < 35) serves = "CUDA 10.2 with cuDNN 8.2, on driver R470";
  return Diagnosis{
      "gpu-too-old", std::ranges::all_of(facts.cards(), is_old) ? error : warning,
      fmt::format("{} has compute capability {:.1f}, and this build needs {:.1f}. The last to serve it is {}.",
                  card->name, card->capability / 10.0, oldest / 10.0, serves),
      card->capability >= 50 ? kCuda12
                             : "bench --backend=eigen  # bench needs CUDA 12, so it can measure only the CPU here"};
}

Maybe driver_too_old(const Facts& facts) {
  const int major = facts.build.cuda / 1000;
  const bool is_behind =
      facts.driver.cuda > 0 && (facts.driver.cuda / 1000 < major || facts.driver.status == kInsufficientDriver);
  const auto is_kepler = [](const Card& card) { return card.capability > 0 && card.capability < 50; };
  if (!is_behind || is_stub(facts) || std::ranges::any_of(facts.cards(), is_kepler))
    return {};  // No newer driver serves those.
  return Diagnosis{
      "driver-too-old", error,
      fmt::format("The driver supports CUDA {}, and bench was built with {}, which needs driver {} or newer.",
                  cuda_text(facts.driver.cuda), cuda_text(facts.build.cuda), major >= 13 ? "580" : "525.60.13"),
      facts.driver.cuda / 1000 == 12 && major > 12
          ? std::string(kCuda12) + "  # or upgrade the driver"
          : "sudo apt-get install nvidia-driver-580 && sudo reboot  # the package's name varies"};
}

Maybe device_permission(const Facts& facts) {
  if (facts.system.denied_nodes.empty() || cuda_has_cards(facts)) return {};
  return Diagnosis{"device-permission", error,
                   fmt::format("This user may not open {}.", join(facts.system.denied_nodes, ", ")),
                   fmt::format("sudo usermod -aG \"$(stat -c %G {})\" \"$USER\"  # then log in again",
                               facts.system.denied_nodes.front())};
}

Maybe devices_hidden(const Facts& facts) {
  const bool finds_none = facts.driver.status == kNoDevice || (facts.driver.status == 0 && !cuda_has_cards(facts));
  if (!is_set(facts, "CUDA_VISIBLE_DEVICES") || !finds_none) return {};
  const std::string& value = facts.system.variables.at("CUDA_VISIBLE_DEVICES");
  return Diagnosis{
      "devices-hidden", facts.has_card() ? error : warning,
      fmt::format("CUDA_VISIBLE_DEVICES is {}, which leaves CUDA no GPU (error 100), while NVML counts {}.",
                  value.empty() ? "set but empty" : "'" + value + "'", facts.nvml.cards.size()),
      "unset CUDA_VISIBLE_DEVICES"};
}

Maybe failed_start(const Facts& facts) {
  switch (facts.driver.status.value_or(0)) {
    case kUnknownError:
      return Diagnosis{
          "uvm-missing", error,
          fmt::format("CUDA fails with error 999, and /dev/nvidia-uvm is {}.",
                      facts.system.has_uvm_node ? "there, so its module may be stuck after a suspend" : "missing"),
          "sudo modprobe -r nvidia_uvm; sudo nvidia-modprobe -u -c=0"};
    case kSystemNotReady:
      return Diagnosis{"fabric-manager", error,
                       "CUDA fails with error 802: on a machine with NVSwitch, the fabric manager must run, in the "
                       "driver's version.",
                       "sudo systemctl enable --now nvidia-fabricmanager"};
    case kNoForwardCompatibility:
      return Diagnosis{
          "forward-compat", error,
          fmt::format(
              "CUDA fails with error 804: {} is a forward-compatibility library, which this GPU does not support.",
              facts.driver.path),
          "sudo apt-get purge 'cuda-compat-*'  # or take its folder off LD_LIBRARY_PATH"};
    default:
      return {};
  }
}

/// Where CUDA has no card and no rule says why.
Diagnosis last_resort(const Facts& facts) {
  if (facts.driver.path.empty()) {
    return {"library-missing", error,
            fmt::format("There is an NVIDIA GPU, but the driver's library does not load: {}.", facts.driver.trouble),
            "sudo apt-get install libcuda1  # on Ubuntu: libnvidia-compute-VERSION"};
  }
  return {"probe-failed", error,
          fmt::format("The driver at {} offers no GPU: {}.", facts.driver.path,
                      facts.driver.trouble.empty() ? fmt::format("error {}", facts.driver.status.value_or(0))
                                                   : facts.driver.trouble),
          "nvidia-smi; sudo dmesg | grep NVRM  # these say more"};
}

}  // namespace

Diagnoses driver_rules(const Facts& facts) {
  Diagnoses found;
  for (const auto rule : {driver_not_loaded, proprietary_module, empty_driver, slurm_no_gpu, container_no_gpu,
                          stub_driver, wsl_linux_driver, driver_mismatch, gpu_too_old, driver_too_old,
                          device_permission, devices_hidden, failed_start}) {
    if (const Maybe diagnosis = rule(facts)) found.push_back(*diagnosis);
  }
  if (count_of(found, error) > 0) return found;
  if (cuda_has_cards(facts)) {
    if (facts.build.cuda == 0)
      found.push_back({"library-missing", error, "bench was built without a CUDA toolkit, so it cannot use this GPU.",
                       "micromamba create -f environment.yml && micromamba run -n bench scripts/run"});
    return found;
  }
  const bool is_quiet =
      facts.driver.path.empty() || is_stub(facts) || facts.driver.status == kNoDevice || facts.driver.status == 0;
  if (facts.has_card() || !is_quiet) {
    found.push_back(last_resort(facts));
  } else {
    found.insert(found.begin(), {"no-gpu", info,
                                 facts.driver.path.empty() ? "This machine has no NVIDIA GPU and no NVIDIA driver."
                                                           : "This machine has no NVIDIA GPU.",
                                 "bench  # measures the CPU; on a cluster, try: srun --gres=gpu:1 bench doctor"});
  }
  return found;
}

}  // namespace bench::doctor
