// Each rule, on a healthy machine's facts with one thing broken.
#include "bench/doctor/rules.hpp"
#include "bench/doctor/system.hpp"
#include "tests/unit/support.hpp"

namespace bench::doctor {
namespace {

Facts healthy() {
  const DriverFacts driver{"/usr/lib/libcuda.so.580.1.2", "", 13000, "580.1.2", 0, {{"H100", 90}}};
  return {{13000, 91400, "90"},
          {.pci_cards = 1,
           .module_loaded = true,
           .module_version = "580.1.2",
           .has_device_nodes = true,
           .has_uvm_node = true},
          driver,
          driver,
          {{"/cuda/bin/nvcc", 13000, true}},
          {{"/usr/lib/libcudnn.so.9", "/usr/lib/libcudnn.so.9.14.0", "libcudnn.so.9"}},
          {{"cuDNN",
            "libcudnn.so.9",
            "/usr/lib/libcudnn.so.9.14.0",
            "",
            "9.14.0",
            13010,
            {{"libcudnn_ops", "/usr/lib/libcudnn_ops.so.9.14.0"}}}},
          {{"add", "cuda"}, {"conv", "cudnn"}}};
}

void fail_to_start(Facts& facts, int status) {
  facts.driver.status = status;
  facts.driver.cards.clear();
  facts.proofs.clear();
}

void remove_driver(Facts& facts) {
  facts.driver = facts.nvml = {};
  facts.system = {};
  facts.proofs.clear();
}

struct Fault {
  std::string id;
  Severity severity;
  std::string evidence;
  void (*plant)(Facts&);
};

void expect_each_first(const std::vector<Fault>& faults) {
  for (const Fault& fault : faults) {
    Facts facts = healthy();
    fault.plant(facts);
    const Diagnoses found = diagnose(facts);
    ASSERT_FALSE(found.empty()) << fault.id;
    EXPECT_EQ(found[0].id, fault.id);
    EXPECT_EQ(found[0].severity, fault.severity) << fault.id;
    EXPECT_NE(found[0].message.find(fault.evidence), std::string::npos) << found[0].message;
    EXPECT_EQ(found[0].fix.empty(), fault.evidence == "harmless") << fault.id;  // Every other fault has a fix.
  }
}

using enum Severity;

TEST(Doctor, FindsNothingOnAHealthyMachine) {
  EXPECT_TRUE(diagnose(healthy()).empty());
  EXPECT_TRUE(healthy().gpu_usable());
}

TEST(Doctor, NamesWhatKeepsTheDriverFromTheGpu) {
  expect_each_first({{"no-gpu", info, "no NVIDIA GPU", remove_driver},
                     {"driver-not-loaded", error, "Secure Boot",
                      [](Facts& f) {
                        remove_driver(f);
                        f.system = {.pci_cards = 1, .secure_boot = true};
                      }},
                     {"driver-too-old", error, "580", [](Facts& f) { f.driver.cuda = 12040; }},
                     {"driver-mismatch", error, "575.0",
                      [](Facts& f) {
                        fail_to_start(f, 803);
                        f.system.module_version = "575.0";
                      }},
                     {"stub-driver", error, "/stubs/",
                      [](Facts& f) {
                        fail_to_start(f, 34);
                        f.driver.path = "/cuda/stubs/libcuda.so";
                      }},
                     {"devices-hidden", error, "empty",
                      [](Facts& f) {
                        fail_to_start(f, 100);
                        f.system.variables["CUDA_VISIBLE_DEVICES"] = "";
                      }},
                     {"slurm-no-gpu", error, "SLURM_JOB_ID",
                      [](Facts& f) {
                        fail_to_start(f, 100);
                        f.system.variables = {{"SLURM_JOB_ID", "1"}, {"CUDA_VISIBLE_DEVICES", ""}};
                      }},
                     {"container-no-gpu", error, "compute",
                      [](Facts& f) {
                        f.driver = {};
                        f.system.in_container = true;
                      }},
                     {"wsl-linux-driver", error, "/usr/lib/libcuda",
                      [](Facts& f) {
                        fail_to_start(f, 100);
                        f.system.in_wsl = true;
                      }},
                     {"device-permission", error, "/dev/nvidia0",
                      [](Facts& f) {
                        fail_to_start(f, 100);
                        f.system.denied_nodes = {"/dev/nvidia0"};
                      }},
                     {"uvm-missing", error, "999", [](Facts& f) { fail_to_start(f, 999); }},
                     {"fabric-manager", error, "802", [](Facts& f) { fail_to_start(f, 802); }},
                     {"forward-compat", error, "804", [](Facts& f) { fail_to_start(f, 804); }},
                     {"probe-failed", error, "error 3", [](Facts& f) { fail_to_start(f, 3); }}});
}

TEST(Doctor, NamesCardsThatTheBuildDoesNotServe) {
  expect_each_first({{"gpu-too-old", error, "cuDNN 9.10", [](Facts& f) { f.driver.cards = {{"GTX 750 Ti", 50}}; }},
                     {"gpu-too-old", error, "CUDA 11.8",
                      [](Facts& f) {
                        f.driver.cards = {{"GT 710", 35}};
                        f.driver.cuda = 11040;
                      }},
                     {"gpu-too-new", warning, "needs CUDA 12.9",
                      [](Facts& f) {
                        f.driver.cards = {{"GB10", 121}};
                        f.build.cuda = 12060;
                        f.libraries.clear();
                      }},
                     {"gpu-too-new", warning, "a newer CUDA", [](Facts& f) { f.driver.cards = {{"Next", 130}}; }},
                     {"gpu-too-new", warning, "up to compute capability 9.0, and B300 has 10.3",
                      [](Facts& f) {
                        f.driver.cards = {{"B300", 103}};
                        f.build = {13000, 90500, "90,100"};
                        f.libraries[0].version = "9.5.0";
                        f.libraries[0].newest_capability = 90;
                      }},
                     {"proprietary-module", error, "open one",
                      [](Facts& f) {
                        fail_to_start(f, 100);
                        f.system.module_is_proprietary = true;
                        f.system.newest_pci_device = 0x2b85;
                      }},
                     {"no-kernel-image", error, "architectures 90", [](Facts& f) {
                        f.proofs[0] = {"add", "cuda", Status::skipped,
                                       "this kernel was not compiled for this card (cudaErrorNoKernelImageForDevice)"};
                      }}});
}

TEST(Doctor, NamesLibraryFaultsAsErrorsOnlyWhereAProofFails) {
  expect_each_first({{"library-missing", error, "there is /usr/lib/libcudnn.so.8",
                      [](Facts& f) {
                        f.libraries[0] = {"cuDNN", "libcudnn.so.9"};
                        f.files[0] = {"/usr/lib/libcudnn.so.8", "", "libcudnn.so.8"};
                        f.proofs[1].status = Status::skipped;
                      }},
                     {"dangling-link", warning, "8.4.1",
                      [](Facts& f) { f.files.push_back({"/l/libcudnn.so.8", "libcudnn.so.8.4.1", "", true}); }},
                     {"soname-mismatch", warning, "so.10",
                      [](Facts& f) { f.files.push_back({"/l/libcusolver.so.11", "", "libcusolver.so.10"}); }},
                     {"cudnn-incomplete", error, "libcudnn_adv",
                      [](Facts& f) {
                        f.libraries[0].parts["libcudnn_adv"];
                        f.proofs[1].status = Status::failed;
                      }},
                     {"cudnn-mixed", warning, "/pip/",
                      [](Facts& f) { f.libraries[0].parts["libcudnn_heuristic"] = "/pip/libcudnn_heuristic.so.9"; }},
                     {"cudnn-too-old", warning, "9.19.0", [](Facts& f) { f.build.cudnn = 91900; }},
                     {"cudnn-too-old", warning, "for CUDA 12", [](Facts& f) { f.libraries[0].cuda = 12090; }},
                     {"probe-failed", error, "off by one",
                      [](Facts& f) { f.proofs[1] = {"conv", "cudnn", Status::wrong, "off by one"}; }}});
}

TEST(Doctor, NamesFaultsOfTheEnvironmentAndOfFrameworks) {
  expect_each_first(
      {{"several-toolkits", warning, "(13.0, wins)",
        [](Facts& f) { f.toolkits.push_back({"/conda/bin/nvcc", 12090}); }},
       {"bad-environment", warning, "a list",
        [](Facts& f) {
          f.system.variables["CUDA_HOME"] = ":/cuda";
          f.system.homeless_variables = {"CUDA_HOME"};
        }},
       {"bad-environment", warning, "empty entry", [](Facts& f) { f.system.variables["LD_LIBRARY_PATH"] = "/lib:"; }},
       {"bad-environment", warning, "headers",
        [](Facts& f) { f.system.variables["LD_LIBRARY_PATH"] = "/cuda/include"; }},
       {"smi-nvcc-differ", info, "harmless", [](Facts& f) { f.driver.cuda = 13020; }},
       {"framework-cpu-only", error, "CPU alone", [](Facts& f) { f.frameworks = {{"torch", "2.1", ""}}; }},
       {"framework-cpu-only", error, "libraries", [](Facts& f) { f.frameworks = {{"tensorflow", "2.1", "12.3"}}; }},
       {"framework-mismatch", error, "jaxlib 0.4.23",
        [](Facts& f) { f.frameworks = {{"jax", "0.4.25", "12", {{"jaxlib", "0.4.23"}}}}; }},
       {"framework-mismatch", error, "CUDA 14", [](Facts& f) { f.frameworks = {{"torch", "3", "14.0"}}; }}});
}

TEST(Doctor, ReadsTheSystemsFiles) {
  const TemporaryFolder root;
  for (const auto& [name, text] : std::map<std::string, std::string>{
           {"sys/bus/pci/devices/a/vendor", "0x10de\n"},
           {"sys/bus/pci/devices/a/class", "0x030200\n"},
           {"sys/bus/pci/devices/a/device", "0x2b85\n"},
           {"sys/bus/pci/devices/sound/vendor", "0x10de\n"},
           {"sys/bus/pci/devices/sound/class", "0x040300\n"},
           {"proc/driver/nvidia/version", "NVRM version: NVIDIA UNIX x86_64 Kernel Module  580.1.2  Tue\n"},
           {"proc/sys/kernel/osrelease", "6.6-microsoft-standard-WSL2"},
           {"dev/nvidia0", ""},
           {".dockerenv", ""}}) {
    root.write(name, text);
  }
  const SystemFacts system = read_system(root.path());
  EXPECT_EQ(system.pci_cards, 1);
  EXPECT_EQ(system.module_version, "580.1.2");
  EXPECT_EQ(system.newest_pci_device, 0x2b85);
  EXPECT_TRUE(system.module_is_proprietary);
  root.write("proc/driver/nvidia/version", "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  580.1.2\n");
  EXPECT_FALSE(read_system(root.path()).module_is_proprietary);
  EXPECT_TRUE(system.module_loaded && system.has_device_nodes && system.in_container && system.in_wsl &&
              !system.has_uvm_node);
}

TEST(Doctor, QuotesPathsAndStillLetsHomeExpand) {
  EXPECT_EQ(pasteable("/a b;c"), "'/a b;c'");
  EXPECT_EQ(pasteable("$HOME/lib"), "\"$HOME\"'/lib'");
}

}  // namespace
}  // namespace bench::doctor
