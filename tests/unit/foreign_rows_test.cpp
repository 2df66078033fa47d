// Which rows of other tools' files make a case.
#include <cmath>
#include <functional>
#include <map>

#include "bench/analysis/verdicts.hpp"
#include "bench/import/read_result.hpp"
#include "bench/records/result_file.hpp"
#include "tests/unit/support.hpp"

namespace bench {
namespace {

using Times = std::map<std::string, long long>;

/// 0 for a case without a time.
Times times_in(const std::string& text) {
  Times found;
  for (const CaseResult& entry : parse_result(text).cases)
    found[entry.name] = entry.rounds.empty() ? 0 : std::llround(median(times(entry, real_time)));
  return found;
}

Times times_in_table(const std::string& rows) { return times_in("name,iterations,real_time,time_unit\n" + rows); }
std::string json_of(const std::string& rows, const std::string& context = "") {
  return R"({"context": {)" + context + R"(}, "benchmarks": [)" + rows + "]}";
}

TEST(ForeignRows, NamesakesStayApart) {
  const Times apart{{"a", 10}, {"a #2", 90}};
  EXPECT_EQ(times_in(json_of(R"({"name": "a", "family_index": 0, "real_time": 10},
                                {"name": "a", "family_index": 1, "real_time": 90},
                                {"name": "a", "family_index": 0, "real_time": 10})")),
            apart);
  EXPECT_EQ(times_in(json_of(R"({"name": "a", "repetition_index": 0, "real_time": 10},
                                {"name": "a", "repetition_index": 0, "real_time": 90})")),
            apart);
  EXPECT_EQ(times_in_table("a,900,10,ns\na,100,90,ns\n"), apart);
  EXPECT_EQ(times_in_table("a,5,10,ns\na,5,10,ns\na_mean,2,10,ns\na_stddev,2,0,ns\n"
                           "a,5,90,ns\na,5,90,ns\na_mean,2,90,ns\na_stddev,2,0,ns\n"),
            apart);
  EXPECT_EQ(times_in_table("a_mean,2,10,ns\na_stddev,2,0,ns\na_mean,2,90,ns\na_stddev,2,0,ns\n"), apart);
  EXPECT_EQ(times_in(R"({"benchmarks": [{"fullname": "a", "stats": {"median": 1e-8}},
                                        {"fullname": "a", "stats": {"median": 9e-8}}]})"),
            apart);
}

TEST(ForeignRows, RepetitionsStayTogether) {
  EXPECT_EQ(times_in_table("a,5,10,ns\na,5,30,ns\n"), (Times{{"a", 20}}));
  EXPECT_EQ(times_in_table("a,5,10,ns\nb,5,1,ns\na,7,30,ns\na_mean,2,20,ns\na_stddev,2,9,ns\n"),
            (Times{{"a", 20}, {"b", 1}}));
  EXPECT_EQ(times_in_table("a,5,10,ns\nname,iterations,real_time,time_unit\na,7,30,ns\n"), (Times{{"a", 20}}));
}

TEST(ForeignRows, AUsersOwnStatisticIsNoCase) {
  const std::string family = "a,50,10,ns\na,50,10,ns\na_mean,2,10,ns\na_stddev,2,1,ns\n";
  for (const char* statistic :
       {"a_p99,2,12,ns\n", "a_upper_quartile,2,12,ns\na_trimmed_mean,2,7,ns\n", "a_range,2,0.3,\n"})
    EXPECT_EQ(times_in_table(family + statistic), (Times{{"a", 10}})) << statistic;
  EXPECT_EQ(times_in_table(family + "a_back,70,12,ns\n"), (Times{{"a", 10}, {"a_back", 12}}));
  EXPECT_EQ(times_in(json_of(R"({"name": "a", "run_type": "iteration", "real_time": 10},
      {"name": "a_trimmed_mean", "run_type": "aggregate", "aggregate_name": "trimmed_mean", "real_time": 7})")),
            (Times{{"a", 10}}));
}

TEST(ForeignRows, ASpreadsheetsTotalIsNoCase) {
  const std::string rows = "a,5,10,ns\nb,5,20,ns\n";
  for (const char* total : {"Total,,30,\n", "Total,,30", "Sum,10,30,ns\n", ",,30,\n", "Yhteensä,,30,\n",
                            "Grand total:,,99,\n", "Total,,30,\nAverage,,15,\n"})
    EXPECT_EQ(times_in_table(rows + total), (Times{{"a", 10}, {"b", 20}})) << total;
  EXPECT_EQ(times_in_table(rows + "Sum,5,7,ns\nc,5,37,ns\n"), (Times{{"a", 10}, {"b", 20}, {"Sum", 7}, {"c", 37}}));
}

TEST(ForeignRows, OfPytestBenchmarkAndNvbenchsTable) {
  const Result python = read_result(BENCH_FIXTURES "/foreign/pytest.json");
  EXPECT_EQ(times_in(to_json_text(python)),
            (Times{{"test_sort.py::test_sort[64]", 2500}, {"test_scan.py::test_sort[64]", 40000}}));
  EXPECT_EQ(python.context.date, "2026-03-01T02:00:00.5+00:00");
  EXPECT_EQ(times_in(to_json_text(read_result(BENCH_FIXTURES "/foreign/nvbench.csv"))),
            (Times{{"copy Device=0 T=I8 N=2^10", 4000},
                   {"copy Device=0 T=pair<int, float> N=2^10", 5000},
                   {"copy Device=0 T=I8 N=2^40", 0},
                   {"scan Device=0 Block=128", 7000},
                   {"scan Device=0 Block=256", 6000}}));
}

TEST(ForeignRows, OfAnotherCardAreNotCompared) {
  const std::vector<std::function<std::string(const std::string&)>> forms{
      [](const std::string& card) { return json_of(R"({"name": "a", "real_time": 1, "gpu_name:)" + card + "\": 9}"); },
      [](const std::string& card) { return json_of(R"({"name": "a", "real_time": 1})", R"("gpu": ")" + card + '"'); },
      [](const std::string& card) { return "name,real_time,gpu_name:" + card + "\na,1,9\n"; },
      [](const std::string& card) { return "Benchmark,Device Name,Skipped,GPU Time (sec)\na," + card + ",No,1\n"; },
      [](const std::string& card) {
        return R"({"devices": [{"id": 1, "name": ")" + card +
               R"("}], "benchmarks": [{"name": "a", "states": [{"name": "s",
            "device": 1, "summaries": [{"tag": "nv/cold/time/gpu/mean", "data": [{"name": "value", "value": 1}]}]}]}]})";
      }};
  for (const auto& form : forms) {
    const Result stored = parse_result(to_json_text(parse_result(form("A100"))));
    const auto verdict_on = [&](const char* card) {
      return compare(stored, parse_result(form(card)), Thresholds()).cases.at(0).verdict;
    };
    EXPECT_EQ(verdict_on("NVIDIA A100"), Verdict::same) << form("A100");
    EXPECT_EQ(verdict_on("T4"), Verdict::not_comparable) << form("T4");
  }
}

}  // namespace
}  // namespace bench
