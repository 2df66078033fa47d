// What the doctor knows of a machine. CUDA's versions count as CUDA does (13000 is 13.0), and cuDNN's likewise
// (91900 is 9.19.0).
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bench/records/result.hpp"

namespace bench::doctor {

struct BuildFacts {
  int cuda = 0;  ///< 0 if built without.
  int cudnn = 0;
  std::string architectures;
  std::string cpu_trouble;  ///< Why bench's own CPU module does not load.
};

struct SystemFacts {
  int pci_cards = 0;
  bool module_loaded = false;
  std::string module_version;
  bool has_device_nodes = false;
  bool has_uvm_node = false;
  std::vector<std::string> denied_nodes;
  bool secure_boot = false;
  bool in_container = false;
  bool in_wsl = false;
  std::map<std::string, std::string> variables;  ///< Only those that a rule judges.
  std::vector<std::string> homeless_variables;   ///< Those that should name a folder and do not.
  bool module_is_proprietary = false;
  int newest_pci_device = 0;  ///< The highest id among the cards; NVIDIA's rise with each architecture.
};

struct Card {
  std::string name;
  int capability = 0;  ///< 90 for 9.0; 0 if unknown.
};

/// What libcuda or NVML says.
struct DriverFacts {
  std::string path;     ///< The real one; empty if it does not load.
  std::string trouble;  ///< The loader's error, a crash or a hang.
  int cuda = 0;
  std::string version;
  std::optional<int> status;  ///< Of its initialisation.
  std::vector<Card> cards;
};

/// An NVIDIA library in a folder that the loader searches, or in one where it may have been meant to.
struct LibraryFile {
  std::string path;
  std::string target;  ///< The real path, or where a dangling link points.
  std::string soname;
  bool is_dangling = false;
  bool is_damaged = false;  ///< Cut short, or no ELF file.
  bool is_searched = true;
};

struct Library {
  std::string name;    ///< "cuBLAS" or "cuDNN".
  std::string soname;  ///< The one that this build needs.
  std::string path;    ///< The real one; empty if it does not load.
  std::string trouble;
  std::string version;
  int cuda = 0;                              ///< What it was built for, if it says.
  std::map<std::string, std::string> parts;  ///< Each sub-library's real path; empty where none is found.
  std::vector<std::string> failed_checks;
  std::string part_version;   ///< cuBLASLt's.
  int newest_capability = 0;  ///< Of the cards that it has compiled code for, if it says.
};

struct Toolkit {
  std::string compiler;
  int cuda = 0;
  bool is_on_path = false;  ///< It is the one that `nvcc` starts.
};

/// A small case, run and checked.
struct Proof {
  std::string name;
  std::string backend;
  Status status = Status::measured;
  std::string reason;
};

struct Framework {
  std::string name;
  std::string version;
  std::optional<std::string> cuda;  ///< What its package was built for: "" for the CPU alone; absent if unknown.
  std::map<std::string, std::string> companions;  ///< The versions of packages that have to match it.
  bool sees_gpu = false;
  bool computes = false;
  std::string trouble;
};

struct Facts {
  BuildFacts build;
  SystemFacts system;
  DriverFacts driver;
  DriverFacts nvml;
  std::vector<Toolkit> toolkits;
  std::vector<LibraryFile> files;  ///< In the loader's order.
  std::vector<Library> libraries;
  std::vector<Proof> proofs;
  std::optional<std::string> python;
  std::vector<Framework> frameworks;

  [[nodiscard]] bool has_card() const {
    return system.pci_cards > 0 || system.has_device_nodes || !driver.cards.empty() || !nvml.cards.empty();
  }
  /// CUDA's view, or NVML's where CUDA has none.
  [[nodiscard]] const std::vector<Card>& cards() const { return driver.cards.empty() ? nvml.cards : driver.cards; }
  /// A kernel ran on the GPU and was right.
  [[nodiscard]] bool gpu_usable() const { return std::ranges::count(proofs, Status::measured, &Proof::status) > 0; }
};

/// "13.0"
inline std::string cuda_text(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

/// "9.19.0"
inline std::string cudnn_text(int version) {
  return fmt::format("{}.{}.{}", version / 10000, version / 100 % 100, version % 100);
}

}  // namespace bench::doctor
