// What the main process and a worker say to each other: one line of JSON each way, on a socket of their own.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "bench/records/result.hpp"

namespace bench {

inline constexpr std::string_view kWorkerArgument = "--internal-worker";
inline constexpr int kChannelDescriptor = 3;
inline constexpr int kReferenceStoreDescriptor = 4;

enum class Task : std::uint8_t {
  load,             ///< Load `module` as `backend`. The first one that can opens the worker's device.
  describe,         ///< Load it, and report what it is and offers, its libraries' versions and its GPU.
  size,             ///< Give the tensors and the work of the operation `name` for `values` and `precision`.
  verify,           ///< Check a case `repeats` times.
  verify_variants,  ///< Likewise, with each candidate of its tuners.
  measure,          ///< Check and time a case. With a `slot`, take one sample, and keep the case there for more.
  revisit,          ///< Take another sample of the case in `slot`. After the last, check it again and give its round.
  rest,             ///< Stop the threads and free what memory is spare, since another worker is about to measure.
  epoch,            ///< Train a case for `repeats` steps, and time that.
  peak,             ///< Give the time of a case's arithmetic at the device's peak rate, without running it.
};

struct Request {
  Task task = Task::load;
  std::string backend;
  std::string module;
  std::string name;
  std::string choice;
  int repeats = 1;
  Settings settings;
  Index cache_bytes = 0;        ///< The device's last cache level.
  Index store_bytes = 0;        ///< The capacity of the reference store.
  std::optional<GpuFacts> gpu;  ///< Present for a case that runs on it.
  std::vector<Extent> values;
  Precision precision = Precision::fp32;
  std::optional<std::size_t> slot;
};

struct ImplementationInfo {
  std::string name;
  std::vector<std::string> operations;
  std::vector<Precision> precisions;
  std::vector<std::string> extensions;
};

struct OperationInfo {
  std::string name;
  std::vector<Key> keys;
  std::vector<Precision> precisions;
  std::vector<SuiteEntry> suites;
};

/// What a module says of itself.
struct Description {
  std::string name;
  BackendKind kind;
  std::string commit;
  std::vector<ImplementationInfo> implementations;
  std::vector<OperationInfo> operations;  ///< Those that it brings.
  std::map<std::string, std::string> versions;
};

struct Reply {
  Status status = Status::measured;
  std::string reason;
  Round round;
  std::vector<double> losses;  ///< One a step of an epoch.
  std::optional<Description> description;
  std::optional<GpuFacts> gpu;
  std::string no_gpu_reason;
  std::vector<TensorSpec> tensors;
  std::optional<Work> work;
  bool is_kept = false;  ///< The case is in its slot, and wants another visit.
};

std::string encode(const Request& request);
std::string encode(const Reply& reply);
Request decode_request(std::string_view line);
Reply decode_reply(std::string_view line);

}  // namespace bench
