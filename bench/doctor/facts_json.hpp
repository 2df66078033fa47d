#pragma once

#include "bench/doctor/facts.hpp"
#include "bench/records/json_fields.hpp"

namespace bench::doctor {

using bench::from_json;
using bench::to_json;

BENCH_FIELDS(BuildFacts, cuda, cudnn, architectures, cpu_trouble)
BENCH_FIELDS(SystemFacts, pci_cards, module_loaded, module_version, has_device_nodes, has_uvm_node, denied_nodes,
             secure_boot, in_container, in_wsl, variables, homeless_variables, module_is_proprietary, newest_pci_device)
BENCH_FIELDS(Card, name, capability)
BENCH_FIELDS(DriverFacts, path, trouble, cuda, version, status, cards)
BENCH_FIELDS(LibraryFile, path, target, soname, is_dangling, is_damaged, is_searched)
BENCH_FIELDS(Library, name, soname, path, trouble, version, cuda, parts, failed_checks, part_version, newest_capability)
BENCH_FIELDS(Toolkit, compiler, cuda, is_on_path)
BENCH_FIELDS(Proof, name, backend, status, reason)
BENCH_FIELDS(Framework, name, version, cuda, companions, sees_gpu, computes, trouble)
BENCH_FIELDS(Facts, build, system, driver, nvml, toolkits, files, libraries, proofs, python, frameworks)

}  // namespace bench::doctor
