#include "bench/analysis/thresholds.hpp"
#include "bench/support/patterns.hpp"
#include "tests/unit/support.hpp"

namespace bench {
namespace {

constexpr const char* kName = "gemm/m:4096/n:4096/k:4096/fp32/cublas";

int matches_among_100000(const std::string& pattern, const std::string& name) {
  const NameFilter passes = name_filter(pattern);
  int matches = 0;
  for (int i = 0; i < 100'000; ++i) matches += passes(name) ? 1 : 0;
  return matches;
}

TEST(NameFilter, TakesEcmaScriptPatternsInAnyCase) {
  for (const char* pattern : {"", "GEMM", "-fp16", R"(^(?!.*eigen).*n:\d+/)", R"(m:(\d+)/n:\1/)", "cublas$"})
    EXPECT_TRUE(name_filter(pattern)(kName)) << pattern;
  for (const char* pattern : {"-", "-gemm", "^cublas", "(?=.*fp16)gemm"})
    EXPECT_FALSE(name_filter(pattern)(kName)) << pattern;
  EXPECT_TRUE(name_filter(R"(sort\<int\>)")("sort<int>/8"));
  EXPECT_TRUE(name_filter(R"(a\\<)")(R"(a\<)"));
  EXPECT_TRUE(name_filter("end$")(std::string(100'000, 'a') + "end"));
  EXPECT_TRUE(refuses([] { name_filter("*add("); }, "did you mean --filter='add'?"));
}

TEST(NameFilter, RefusesAPatternThatRunsAwayOnOneName) {
  EXPECT_TRUE(refuses([] { name_filter("(.*)+fp16")(kName); }, "--filter='(.*)+fp16' takes too long"));
  // Boost's own bound grows with the square of the pattern's length.
  std::string choices = "$";
  for (int i = 0; i < 1000; ++i) choices += "(?:x?|y?)";
  EXPECT_TRUE(refuses([&] { name_filter(choices + "(?!$)")(kName); }, "takes too long"));

  Thresholds thresholds;
  thresholds.add_rules("(.*)+fp16,10\n");
  EXPECT_TRUE(refuses([&] { std::ignore = thresholds.of(kName); }, "the pattern '(.*)+fp16' takes too long"));
}

TEST(NameFilter, BoundsItsWorkOverManyNames) {
  EXPECT_FALSE(name_filter("(.*)+fp16")("add/n:8/fp32"));
  EXPECT_TRUE(refuses([] { matches_among_100000("(.*)+fp16", "add/n:8/fp32"); }, "takes too long"));
  EXPECT_EQ(matches_among_100000("(?=.*gemm)(?=.*fp16)|cublas", kName), 100'000);
}

}  // namespace
}  // namespace bench
