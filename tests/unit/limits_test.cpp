#include "bench/machine/limits.hpp"

#include "bench/run/runner.hpp"
#include "tests/unit/support.hpp"

namespace bench {
namespace {

TEST(Footprint, CountsMemoryThatTheGpuSharesWithItsHostOnce) {
  const Footprint footprint{.on_device = 60, .on_host = 60};
  EXPECT_EQ(footprint.shortage(GpuFacts{.memory_bytes = 100}, 100), "");
  EXPECT_EQ(footprint.shortage(GpuFacts{.memory_bytes = 100, .uses_host_memory = true}, 100),
            "does not fit in host memory");
}

class Limits : public testing::Test {
 protected:
  Limits() { root.write("proc/meminfo", "MemTotal:  8000 kB\nMemAvailable:  6000 kB\n"); }

  TemporaryFolder root;
};

TEST_F(Limits, TheTightestFolderOfACgroupV2Binds) {
  root.write("proc/self/cgroup", "0::/jobs/one\n");
  root.write("sys/fs/cgroup/jobs/cpu.max", "250000 100000\n");
  root.write("sys/fs/cgroup/jobs/one/cpu.max", "max 100000\n");
  root.write("sys/fs/cgroup/jobs/one/memory.max", "5000\n");
  root.write("sys/fs/cgroup/jobs/one/memory.stat", "anon_thp 7\nanon 1000\nfile 3000\n");
  const ResourceLimits limits = read_limits(root.path());
  EXPECT_EQ(std::tie(limits.cpus, limits.total_memory, limits.free_memory), std::tuple(2.5, 5000, 4000));
}

TEST_F(Limits, CgroupV1AndItsWayOfSayingUnlimited) {
  root.write("proc/self/cgroup", "4:cpu,cpuacct:/job\n3:memory:/\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us", "400000\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  const ResourceLimits limits = read_limits(root.path());
  EXPECT_EQ(std::tie(limits.cpus, limits.free_memory), std::tuple(4.0, 6000 * 1024));
}

}  // namespace
}  // namespace bench
