#include <algorithm>

#include "bench/analysis/break_even.hpp"
#include "bench/claims/losses.hpp"
#include "bench/report/escape.hpp"
#include "bench/report/run_csv.hpp"
#include "bench/report/run_report.hpp"
#include "bench/report/units.hpp"
#include "bench/support/mapped.hpp"
#include "bench/support/text.hpp"
#include "tests/unit/support.hpp"

namespace bench {
namespace {

using Values = std::vector<double>;

CaseResult on_cpu(const std::string& problem, const Values& times) {
  CaseResult result{problem + "/eigen", "eigen", Status::measured, "", 1e6, 1e3};
  for (const double time : times) result.rounds.push_back({time, time});
  return result;
}

CaseResult timed_on_gpu(const std::string& problem, double call, double copy) {
  return {problem + "/cuda", "cuda", Status::measured, "", 1e6, 1e3, {{1, call, copy}}};
}

TEST(Table, FitsThePageAndSumsUpSkips) {
  Result result{.cases = {on_cpu("add/n:1/fp32", {1e10}),
                          timed_on_gpu("add/n:1/fp32", 1e7, 1e10),
                          on_cpu(std::string(300, 'x'), {1}),
                          {"a/cuda", "cuda", Status::skipped, "too big"},
                          {"b/cudnn", "cudnn", Status::skipped, "too big"},
                          {"c/cuda", "cuda", Status::failed, std::string(300, 'y')}}};
  result.cases[1].rounds[0].algorithm = std::string(300, 'z');
  for (const bool details : {false, true}) {
    const std::string text = to_terminal(run_report(result, details), false);
    for (const std::string& line : split(text, "\n")) EXPECT_LE(line.size(), 120U) << line;
    EXPECT_NE(text.find("Skipped 2 cases (cuda, cudnn): too big"), std::string::npos);
    EXPECT_NE(text.find("FAILED c/cuda"), std::string::npos);
  }
}

TEST(Output, TextFromAFileStaysText) {
  const Result result{.cases = {on_cpu("=cmd|\x1b[2J<b>*a*\n/fp32", {1})}};
  for (const bool details : {false, true})
    EXPECT_EQ(to_terminal(run_report(result, details), false).find('\x1b'), std::string::npos);
  EXPECT_NE(to_markdown(run_report(result, true)).find(R"(\=cmd\| \[2J\<b\>\*a\* /fp32)"), std::string::npos);
  EXPECT_NE(run_csv(result).find("\n'=cmd|"), std::string::npos);
  EXPECT_EQ(csv_line(std::vector<std::string>{"a,\"b\"", " @x", "1"}), "\"a,\"\"b\"\"\",' @x,1\n");
  EXPECT_EQ(markdown_escaped("lstm_seq _a_"), R"(lstm_seq \_a\_)");
}

TEST(Units, KeepThreeDigitsAcrossTheirBoundaries) {
  EXPECT_EQ(format_time(999.6), "1.00 us");
  EXPECT_EQ(format_time(9996), "10.0 us");
  EXPECT_EQ(format_time(2.5e9), "2.50 s");
  EXPECT_EQ(format_number(1234567), "1,234,567");
  EXPECT_EQ(format_ratio(0.04567), "0.0457x");
}

TEST(Units, ShowOnlyTheDigitsThatARangeHasEarned) {
  const auto within = [](double value, double reach) { return Estimate{value, std::log(reach)}; };
  EXPECT_EQ(ratio_with_range(within(11.34, 1.02)), "11.3x (11.1-11.6)");
  EXPECT_EQ(ratio_with_range(within(11.34, 1.25)), "11x (9.0-15)");
  EXPECT_EQ(ratio_with_range(within(1134, 1.25)), "1,100x (900-1,500)");
  EXPECT_EQ(ratio_with_range(within(0.1134, 2.5)), "0.1x (0.04-0.3)");
  EXPECT_EQ(ratio_with_range(within(9.97, 1.1)), "10x (9.0-11)");
  EXPECT_EQ(ratio_range(within(1, 1.2)), "0.83-1.2x");
  EXPECT_EQ(time_with_range(within(2560, 1.1)), "2.6 us (2.3-2.9)");
  EXPECT_EQ(time_range(within(950e3, 1.2)), "0.79-1.2 ms");
}

TEST(Units, DoNotRoundAWinOrALossIntoATie) {
  EXPECT_EQ(format_range(Interval{1.15, 1.06, 1.24}), "1.06 to 1.24");
  EXPECT_EQ(format_value(Interval{1.15, 1.06, 1.24}), "1.15x");
  EXPECT_EQ(format_range(Interval{3, 1.2, 7.5}), "1.2 to 7.5");
  EXPECT_EQ(format_range(Interval{0.9, 0.815, 0.994}), "0.815 to 0.994");
  EXPECT_EQ(format_range(Interval{0.4, 0.17, 0.94}), "0.17 to 0.94");
  EXPECT_EQ(format_range(Interval{1.1, 0.98, 1.24}), "0.98 to 1.3");
  EXPECT_EQ(format_range(Interval{1.3, 1.12, 1.51}), "1.1 to 1.6");
}

TEST(BreakEven, LiesAfterTheLastSizeThatTheCpuWins) {
  const auto sizes = [](const std::vector<std::array<double, 3>>& rows, double Interval::* end = &Interval::value) {
    const auto race = [](const auto& row) { return Race{static_cast<Index>(row[0]), {row[1], 0.2}, {row[2]}}; };
    const BreakEven found = find_break_even(mapped(rows, race), end);
    return std::pair<int, int>(found.cpu_ahead.value_or(Race{}).size, found.gpu_ahead.value_or(Race{}).size);
  };
  EXPECT_EQ(sizes({{1, 1, 9}, {2, 9, 8}, {4, 7, 8}, {8, 20, 9}, {16, 40, 9}}), std::pair(4, 8));
  EXPECT_EQ(sizes({{1, 9, 1}, {2, 1, 9}}), std::pair(2, 0));
  EXPECT_EQ(sizes({{1, 9, 1}, {2, 9, 1}}), std::pair(0, 1));
  const std::vector<std::array<double, 3>> close{{1, 5, 10}, {2, 9, 10}, {4, 11, 10}, {8, 20, 10}};
  EXPECT_EQ(sizes(close, &Interval::high), std::pair(1, 2));
  EXPECT_EQ(sizes(close, &Interval::low), std::pair(4, 8));
}

TEST(Losses, MustHalveAndStayTogether) {
  EXPECT_TRUE(loss_falls(Values{1, 0.9, 0.8, 0.4}));
  EXPECT_FALSE(loss_falls(Values{1, 0.1, 0.1, 0.6}));
  EXPECT_DOUBLE_EQ(loss_gap(Values{1, 0.5}, Values{1, 0.25}), 0.5);
}

}  // namespace
}  // namespace bench
