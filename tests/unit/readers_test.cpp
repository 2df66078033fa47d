// Other people's result files, and workloads.
#include "tests/fuzz/readers.hpp"

#include <cmath>
#include <map>

#include "bench/import/load_workload.hpp"
#include "bench/import/read_result.hpp"
#include "bench/problems/names.hpp"
#include "bench/records/result_file.hpp"
#include "bench/records/statistics.hpp"
#include "bench/support/csv.hpp"
#include "bench/support/files.hpp"
#include "kernels/sdk/operation.hpp"
#include "tests/unit/support.hpp"

namespace bench {
namespace {

using Outcomes = std::map<std::string, std::string>;
using Entries = std::vector<WorkloadEntry>;

Outcomes outcomes_of(const Result& result) {
  Outcomes outcomes;
  for (const CaseResult& entry : result.cases)
    outcomes[entry.name] =
        entry.rounds.empty() ? to_string(entry.status) : std::to_string(std::llround(median(times(entry, real_time))));
  return outcomes;
}

Outcomes foreign(const std::string& name) { return outcomes_of(read_result(BENCH_FIXTURES "/foreign/" + name)); }

TEST(ForeignFiles, GiveTheirCasesAndNothingElse) {
  EXPECT_EQ(foreign("windows.json"), (Outcomes{{"sort/64", "1700"},
                                               {"scan", "2000000000"},
                                               {"broken", "failed"},
                                               {"absent", "skipped"},
                                               {"empty", "skipped"}}));
  EXPECT_EQ(foreign("spreadsheet.csv"), (Outcomes{{"sort/64", "1700"},
                                                  {"vector_mean", "7"},
                                                  {"scan", "2000000000"},
                                                  {"broken", "failed"},
                                                  {"absent", "skipped"}}));
  EXPECT_EQ(
      foreign("nvbench.json"),
      (Outcomes{{"copy Device=0 N=1", "4000"}, {"copy Device=0 N=2", "skipped"}, {"copy Device=0 N=3", "failed"}}));
}

TEST(ForeignFiles, StayForeignWhenStored) {
  const Result stored = parse_result(to_json_text(read_result(BENCH_FIXTURES "/foreign/windows.json")));
  EXPECT_EQ(stored.context.origin, "Google Benchmark JSON");
  EXPECT_EQ(outcomes_of(stored), foreign("windows.json"));
}

TEST(ForeignFiles, MayBeInWindows1252) {
  const TemporaryFolder folder;
  folder.write("r.csv", "name,real_time,time_unit\r\ncaf\xe9,2,\xb5s\r\n");
  EXPECT_EQ(outcomes_of(read_result(folder.path() / "r.csv")), (Outcomes{{"café", "2000"}}));
}

TEST(ForeignFiles, MayBeInUtf8WithOneAccent) {
  const TemporaryFolder folder;
  folder.write("r.csv", "name,real_time,time_unit\na,2,µs\n");
  EXPECT_EQ(outcomes_of(read_result(folder.path() / "r.csv")), (Outcomes{{"a", "2000"}}));
  folder.write("binary", "\x81\x8d\x90");
  EXPECT_TRUE(refuses([&] { read_text(folder.path() / "binary"); }, "it is not text"));
}

TEST(ForeignFiles, KeepValidStringsAndEveryRowWhetherOrNotOthersNeedRepair) {
  for (const char* value : {"1", "NaN", "-nan(ind)", "inf", "1.#INF00e+000", R"("C:\Users\new")", "\"two\nlines\""}) {
    const Result result = parse_result(R"({"benchmarks": [{"name": "k:\tx nan \"}\\", "real_time": 1},
                                                          {"name": "b", "real_time": 2, "other": )" +
                                       std::string(value) + "},]}\nDone \"");
    EXPECT_EQ(outcomes_of(result), (Outcomes{{"k:\tx nan \"}\\", "1"}, {"b", "2"}})) << value;
    EXPECT_EQ(result.cases.front().rounds.size(), 1U) << value;
  }
  EXPECT_EQ(outcomes_of(parse_result(R"({"benchmarks": [{"name": "C:\Users\new", "real_time": 1}]})")),
            (Outcomes{{R"(C:\Users\new)", "1"}}));
}

TEST(ForeignFiles, BadOnesGetTheirCause) {
  std::string wide = R"({"context": {)";
  for (int i = 0; i < 3000; ++i) wide += '"' + std::to_string(i) + "\": 1,";
  const std::vector<std::pair<std::string, std::string>> cases{
      {wide, "more than 2000 members"},
      {"{\"context\": nan}\nan odd \"\n{\"context\": 1}", "more than one result"},
      {"{\"context\":\n\n1 2}", "not valid JSON (line 3"},
      {"{\"context\": \"a\n", "cut off"},
      {"name,real_time\na,1\n\"b,2\n", "line 3: a quote is never closed"},
      {R"({"benchmarks": []})", "no cases"},
      {R"({"benchmarks": [{"real_time": 1}]})", "no name"},
      {R"({"benchmarks": [{"name": "a", "real_time": 1, "time_unit": "days"}]})", "'days'"},
      {R"({"benchmarks": [{"name": 1}], "context": {"bench_format": 2}})", "use a newer bench"},
      {"name,real_time,time_unit\na,1,ns\nb,1", "line 3: it is cut off"},
      {"name,real_time,time_unit\na,fast,ns\n", "line 2: the time 'fast'"},
      {"name,real_time,time_unit\na,1,ns\nb,1,\n", "line 3: the time_unit ''"},
      {R"({"benchmarks": [{"name": "a", "samples": {"typical": 2}}]})", "no case has a time"},
      {R"({"benchmarks": [{"name": "a", "real_time": 0}]})", "no case has a time"},
      {R"({"devices": [], "benchmarks": [{"name": "a", "states": {"Device=0": {}}}]})", "an old nvbench"},
      {"Problem,Provider,OperationKind,Operation,Runtime\n1,CUTLASS,gemm,a,0.2\n", "CUTLASS's profiler"},
      {R"({"traceEvents": []})", "a profiler's trace"},
      {"Benchmark,Device,Device Name,Skipped,GPU Time (sec)\na,0,X,No,fast\n", "line 2: the time 'fast'"},
      {"Benchmark,Device,Device Name,Skipped,GPU Time (sec),Noise\na,0,X,No,0.00", "line 2: it is cut off"},
      {"name;real_time;time_unit\na;1,234;ns\n", "line 2: '1,234' is ambiguous"}};
  for (const auto& each : cases) EXPECT_TRUE(refuses([&] { parse_result(each.first); }, each.second));
}

TEST(Tables, KeepQuotesSeparatorsAndLineEndsInsideCells) {
  const std::vector<CsvRow> rows =
      parse_csv("key;b\r\n# a \"comment\n \"x;\"\"y\"\"\nz\" ;5\" disk;;\"\"\nlast", "key");
  ASSERT_EQ(rows.size(), 3U);
  EXPECT_EQ(rows[1].cells, (std::vector<std::string>{"x;\"y\"\nz", "5\" disk", "", ""}));
  EXPECT_EQ(rows[1].line, 3U);
  EXPECT_EQ(rows[2].line, 5U);
}

TEST(Numbers, AreReadAsSpreadsheetsWriteThem) {
  for (const char* text : {"1234.5", "1234,5", "1,234.5", "1.234,5", "1 234,5", "1'234.5", "1,2345E+03", "+1234.50"})
    EXPECT_EQ(parse_number(text), 1234.5) << text;
  EXPECT_EQ(parse_number("1.234", ','), 1234);
  EXPECT_EQ(parse_number("0,125"), 0.125);
  for (const char* text : {"", "1,2,3", "1 2", "12x"}) EXPECT_FALSE(parse_number(text)) << text;
}

TEST(SizeTables, MapTheirColumnsToKeys) {
  const auto entries = [](const char* text) { return parse_workload(text).entries; };
  // Column-major, so the operands swap.
  EXPECT_EQ(entries("set,m,n,k,trans_a,trans_b\na,2,3,4,1,0\nb,2,3,4,1,0\n"),
            (Entries{{"gemm/m:3/n:2/k:4/trans:nt/fp32", 2}}));
  EXPECT_EQ(entries("My sizes;;\r\n\r\n M ;N;K;Count\r\n1.024;3;4,0;2,5\r\n"),
            (Entries{{"gemm/m:1024/n:3/k:4/fp32", 2.5}}));
  EXPECT_EQ(entries("w,h,c,n,k,s,r,pad_w,pad_h,stride_w,stride_h\n9,8,1,2,3,5,4,0,1,2,1\n"),
            (Entries{{"conv/n:2/c:1/h:8/w:9/k:3/r:4/s:5/stride:1x2/pad:1x0/fp32", 1}}));
  EXPECT_EQ(entries("hidden,batch,timesteps,precision\n8,2,5,FP16\n"),
            (Entries{{"lstm_seq/input:8/hidden:8/batch:2/steps:5/fp16", 1}}));
  EXPECT_EQ(entries("#,problem\n\"# one, two\",\n#gemm\n1,add/n:8/fp32\n"), (Entries{{"add/n:8/fp32", 1}}));
  EXPECT_EQ(entries("operation,n\nactivation,8\n"), (Entries{{"activation/n:8/fp32", 1}}));
  EXPECT_EQ(parse_workload("m,n,k,notes\n1,2,3,x\n", Precision::bf16).entries, (Entries{{"gemm/m:1/n:2/k:3/bf16", 1}}));
  EXPECT_EQ(parse_workload("m,n,k,notes\n1,2,3,x\n").unused_columns, std::vector<std::string>{"notes"});
}

TEST(SizeTables, BadRowsGetTheirLine) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"m,n,k\n1,2,3\n1,,3\n", "line 3: the cell of n is empty"},
      {"m,n,k\n\n1,2.5,3\n", "line 3: bad problem"},
      {"m,n,k\n1,2,3\n#DIV/0!,2,3\n", "line 3: bad problem"},
      {"m,n,kk\n1,2,3\n", "lacks the columns: k"},
      {"problem,count\nadd/n:1/fp32,2,5\n", "line 2: '5' is in no column"}};
  for (const auto& each : cases) EXPECT_TRUE(refuses([&] { parse_workload(each.first); }, each.second));
}

Workload built_in(const std::string& name) {
  ProblemTally tally;
  return load_workload(name, {}, tally).workload;
}

double flops_of(const std::string& workload, const std::string& operation) {
  double flops = 0;
  for (const WorkloadEntry& entry : built_in(workload).entries) {
    const Problem problem = parse_problem(entry.name);
    if (problem.operation->name == operation) flops += entry.count * problem.operation->work(problem).flops;
  }
  return flops;
}

TEST(ShippedWorkloads, DoTheirModelsArithmetic) {
  EXPECT_NEAR(flops_of("resnet50", "conv") / 2 / 32, 4.09e9, 0.01e9);  // Multiply-adds an image.
  // A token meets 12 d² weights in each layer, and 2 · 512 · d values in its attention.
  EXPECT_EQ(flops_of("transformer", "gemm") / 2 / 4096 / 12, 12 * 768 * 768 + 2 * 512 * 768);
  EXPECT_GT(flops_of("LSTM-7m", "lstm_train"), 0);
  EXPECT_TRUE(refuses([] { built_in("resnet5"); }, "did you mean 'resnet50'?"));
}

TEST(Fuzzing, FindsNothingInItsCorpus) {
  int files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(BENCH_FIXTURES "/../fuzz/corpus")) {
    std::ifstream file(entry.path(), std::ios::binary);
    EXPECT_NO_THROW(exercise_readers(std::string(std::istreambuf_iterator<char>(file), {}))) << entry.path();
    ++files;
  }
  EXPECT_GE(files, 2);
}

}  // namespace
}  // namespace bench
