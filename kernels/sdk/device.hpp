#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "precision.hpp"

namespace bench {

struct GpuFacts {
  std::string name;
  int index = 0;
  int count = 0;               ///< How many GPUs this process can see.
  int compute_capability = 0;  ///< 90 for 9.0.
  int multiprocessors = 0;
  Index memory_bytes = 0;
  Index l2_bytes = 0;
  int memory_bus_bits = 0;
  int max_clock_mhz = 0;
  int memory_clock_mhz = 0;
  std::optional<double> power_limit_watts;
  std::string driver;
  bool uses_host_memory = false;  ///< It has none of its own, as on a Jetson.
  std::optional<std::string> id;  ///< Tells it from other cards of its model.
  bool operator==(const GpuFacts&) const = default;
};

/// A reading of the device's sensors. What it does not report is absent.
struct Conditions {
  std::optional<int> clock_mhz;
  std::vector<std::string> throttle_reasons;
  std::optional<int> other_processes;  ///< Those that compute on the device besides this one.
  bool operator==(const Conditions&) const = default;
};

/// Frees its bytes when the last copy goes.
using Memory = std::shared_ptr<void>;

/// Recorded work that can be run again and timed on the device's own clock.
struct Replay {
  std::function<double()> run_seconds;
  std::string method;  ///< "graph", "stream" or "wall".
  /// Whether in most runs so far the device had to wait for the host, which the times then include.
  std::function<bool()> is_host_delayed = [] { return false; };
};

/// Where tensors live and launches run. Launches, copies and fills are queued in order.
class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  /// Aligned to 256 bytes. Throws OutOfMemory.
  virtual Memory allocate(Index bytes) = 0;
  virtual void copy(void* to, const void* from, Index bytes) = 0;
  virtual void fill(void* to, unsigned char byte, Index bytes) = 0;
  /// Reads the bytes, pushing everything else out of the cache without leaving dirty lines.
  virtual void sweep(const void* from, Index bytes) = 0;
  virtual void synchronize() = 0;
  virtual Replay record(std::function<void()> work, bool capturable) = 0;

  /// Page-locks host memory until the result goes.
  virtual Memory pin(void* /*host*/, Index /*bytes*/) { return nullptr; }
  virtual Conditions conditions() { return {}; }
  /// Brings a launch's cost to where no later work changes it. Calling it again does nothing.
  virtual void settle_launch_cost() {}
  /// A time that no code on this device could beat for so much arithmetic; 0 if unknown.
  virtual double least_seconds(double /*flops*/, Precision /*precision*/) { return 0; }
  /// FLOP/s on nothing but multiply-adds in registers, where the device can measure that.
  virtual std::optional<double> peak_flops(Precision /*precision*/) { return std::nullopt; }
  /// The device's energy counter, where it has one. Safe to call from another thread.
  virtual std::optional<double> joules_used() { return std::nullopt; }
  /// The cudaStream_t of a GPU.
  virtual void* stream() { return nullptr; }
};

}  // namespace bench
