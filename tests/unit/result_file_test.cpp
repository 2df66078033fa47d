#include "bench/records/result_file.hpp"

#include <sys/resource.h>

#include <cmath>
#include <random>

#include "bench/import/read_result.hpp"
#include "bench/records/json_fields.hpp"
#include "bench/support/files.hpp"
#include "bench/support/text.hpp"
#include "tests/unit/support.hpp"

namespace bench {
namespace {

class RandomResults {
 public:
  Result next() {
    Result result{
        {text(),
         text(),
         {number(), number()},
         text(),
         text(),
         text(),
         coin(),
         {text(), text(), {text()}, {text(), text()}},
         {small(), small(), text(), small(), text(), text(), text(), text(), number(), number(), number(), random_()}}};
    result.context.selection.workloads = {{text(), {{text(), number()}}}};
    result.context.roofs[text()] = {maybe(), {{text(), number()}}, maybe()};
    Machine& machine = result.context.machine;
    machine = {{text(),
                small(),
                text(),
                Index{small()} << 32,
                small(),
                small(),
                coin(),
                {{text(), small(), small(), small()}}},
               {},
               {{text(), text()}},
               {{text(), text()}},
               {{text(), text()}}};
    if (coin())
      machine.gpu = {text(),  small(), small(), small(), small(), Index{small()} << 32, small(), small(),
                     small(), small(), maybe(), text(),  coin()};
    for (int i = small(); i > 0; --i) {
      CaseResult& entry = result.cases.emplace_back(
          CaseResult{text() + std::to_string(i) + "/", "b" + text(), Status::measured, "", number(), number()});
      if (coin()) entry.software = Software{{text(), text()}};
      for (int round = small(); round >= 0; --round) {
        entry.rounds.push_back({number(),
                                number(),
                                maybe(),
                                small(),
                                number(),
                                text(),
                                text(),
                                coin(),
                                {coin() ? std::optional(small()) : std::nullopt, {text()}, small()},
                                maybe(),
                                maybe(),
                                maybe()});
      }
    }
    for (int i = small(); i > 0; --i)
      result.cases.push_back(
          {"other " + std::to_string(i) + text(), "b" + text(), static_cast<Status>(1 + i % 3), text()});
    return result;
  }

 private:
  bool coin() { return random_() % 2 == 0; }
  int small() { return static_cast<int>(random_() % 5); }
  double number() { return std::exp(std::uniform_real_distribution(-20.0, 30.0)(random_)); }
  std::optional<double> maybe() { return coin() ? std::optional(number()) : std::nullopt; }
  std::string text() {
    const std::vector<std::string> pieces{"a", "_mean", "\"", "\\", "\n", "{[", "é", "😀", "\x1b", " "};
    std::string joined;
    for (int i = small(); i > 0; --i) joined += pieces[random_() % pieces.size()];
    return joined;
  }

  std::mt19937_64 random_{1};
};

std::string fixture() { return read_text(BENCH_FIXTURES "/format-1.json"); }

/// The stored values that writing the result loses or changes. Later versions may add fields.
std::vector<std::string> changes(const std::string& stored, const Result& result) {
  std::vector<std::string> paths;
  for (const Json& step : Json::diff(Json::parse(stored), Json::parse(to_json_text(result)))) {
    if (step["op"] != "add" || field_of(step, "path").ends_with("/-")) paths.push_back(field_of(step, "path"));
  }
  return paths;
}

TEST(ResultFile, RoundTripsEverything) {
  RandomResults results;
  for (int i = 0; i < 100; ++i) {
    const Result written = results.next();
    const std::string text = to_json_text(written);
    const Result read = parse_result(text);
    ASSERT_TRUE(read.context == written.context && read.cases == written.cases) << text;
  }
}

TEST(ResultFile, Format1OpensWhole) {
  const Result result = parse_result(fixture());
  EXPECT_EQ(changes(fixture(), result), std::vector<std::string>{});
  EXPECT_EQ(Json::parse(to_json_text(result))["context"]["settings"]["launch-cost"], "fresh");
  EXPECT_EQ(result.context.machine.cpu.threads, 2);
  EXPECT_EQ(result.context.roofs.at("cpu").gflops.size(), 1U);
  EXPECT_EQ(result.context.selection.workloads.at(0).entries.at(0).count, 2);
  EXPECT_EQ(result.cases.back().status, Status::skipped);
  EXPECT_EQ(result.cases.front().rounds.size(), 3U);
}

TEST(ResultFile, Format1FromAGpuOpensWhole) {
  const std::string text = read_text(BENCH_FIXTURES "/format-1-h100.json");
  const Result result = parse_result(text);
  EXPECT_EQ(changes(text, result), std::vector<std::string>{});
  EXPECT_EQ(result.cases.size(), 14U);
  EXPECT_EQ(result.cases.front().rounds.front().timing, "graph");
}

TEST(ResultFile, ReadsTheSameAfterWindowsHasSavedIt) {
  const std::string crlf = join(split(fixture(), "\n"), "\r\n");
  std::string little = "\xff\xfe";
  std::string big = "\xfe\xff";
  for (const char letter : crlf) {
    little += {letter, '\0'};
    big += {'\0', letter};
  }
  const TemporaryFolder folder;
  for (const std::string& bytes : {"\xef\xbb\xbf" + crlf, little, big, little.substr(2)}) {
    folder.write("r.json", bytes);
    EXPECT_EQ(to_json_text(read_result(folder.path() / "r.json")), to_json_text(parse_result(fixture())));
  }
}

TEST(ResultFile, BadOnesGetTheirCause) {
  const auto changed = [](const std::string& from, const std::string& to) { return join(split(fixture(), from), to); };
  const std::vector<std::pair<std::string, std::string>> cases{
      {" \n", "empty"},
      {fixture().substr(0, 2000), "cut off"},
      {"name,time\n", "not a result file"},
      {R"({"context": 1 2})", "not valid JSON"},
      {R"({"context": {}})", "no 'benchmarks' list"},
      {fixture() + fixture(), "more than one result"},
      {"[1, 2]", "not a result file"},
      {"{\"context\":" + std::string(100'000, '['), "nests more than"},
      {changed("\"bench_format\": 1", "\"bench_format\": 2"), "use a newer bench"},
      {changed("\"complete\": true", "\"complete\": []"), "'complete' has the wrong type"},
      {changed("\"real_time\":", "\"real_time\":-"), "positive real_time"},
      {changed("\"benchmarks\"", "\"rows\""), "no 'benchmarks' list"}};
  for (const auto& each : cases) EXPECT_TRUE(refuses([&] { parse_result(each.first); }, each.second));
}

TEST(Files, WritingGoesThroughALinkAndKeepsPermissions) {
  namespace fs = std::filesystem;
  const TemporaryFolder folder;
  folder.write("real", "old");
  fs::permissions(folder.path() / "real", fs::perms::owner_all);
  fs::create_symlink("real", folder.path() / "link");
  write_atomically(folder.path() / "link", "new");
  EXPECT_EQ(read_text(folder.path() / "real"), "new");
  EXPECT_EQ(fs::status(folder.path() / "real").permissions(), fs::perms::owner_all);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 2);
}

TEST(Files, WritingLeavesAFileWithAGuessedTemporaryNameAlone) {
  const TemporaryFolder folder;
  folder.write("other", "precious");
  std::filesystem::create_hard_link(folder.path() / "other",
                                    folder.path() / (".bench-" + std::to_string(getpid()) + ".tmp"));
  write_atomically(folder.path() / "r.json", "new");
  EXPECT_EQ(read_text(folder.path() / "other"), "precious");
  EXPECT_EQ(read_text(folder.path() / "r.json"), "new");
}

TEST(Files, WritingPastTheSizeLimitIsAnErrorAndLeavesNothingBehind) {
  const TemporaryFolder folder;
  folder.write("r.json", "earlier");
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{100, before.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  const auto refusal = refuses([&] { write_atomically(folder.path() / "r.json", std::string(200, 'x')); }, "too large");
  setrlimit(RLIMIT_FSIZE, &before);
  EXPECT_TRUE(refusal);
  EXPECT_EQ(read_text(folder.path() / "r.json"), "earlier");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

}  // namespace
}  // namespace bench
