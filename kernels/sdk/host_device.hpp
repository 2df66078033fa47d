#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "device.hpp"
#include "errors.hpp"
#include "stopwatch.hpp"

namespace bench {

/// Aligned host memory, on huge pages where the system offers them. Throws OutOfMemory.
inline Memory allocate_host(Index bytes) {
  constexpr Index kHugePage = Index{2} << 20;
  // Whole pages, so that two buffers can be pinned apart. Arm hosts may have pages of 64 KiB.
  const Index alignment = bytes >= kHugePage ? kHugePage : getpagesize();
  const Index rounded = round_up(std::max<Index>(bytes, 1), alignment);
  void* data = std::aligned_alloc(alignment, rounded);
  if (data == nullptr) throw OutOfMemory("does not fit in host memory");
  if (alignment == kHugePage) madvise(data, rounded, MADV_HUGEPAGE);  // Only advice: small pages work too.
  return {data, std::free};
}

/// The CPU as a device: everything happens at once, in host memory.
class HostDevice : public Device {
 public:
  Memory allocate(Index bytes) override { return allocate_host(bytes); }
  void copy(void* to, const void* from, Index bytes) override { std::memcpy(to, from, bytes); }
  void fill(void* to, unsigned char byte, Index bytes) override { std::memset(to, byte, bytes); }
  void sweep(const void* from, Index bytes) override {
    constexpr Index kCacheLine = 64;
    const auto* data = static_cast<const volatile unsigned char*>(from);
    for (Index i = 0; i < bytes; i += kCacheLine) static_cast<void>(data[i] + 0);
  }
  void synchronize() override {}
  Replay record(std::function<void()> work, bool /*capturable*/) override {
    return {[work = std::move(work)] { return seconds_of(work); }, "wall"};
  }
};

}  // namespace bench
