#include "bench/worker/tuner.hpp"

#include <random>
#include <thread>

#include "kernels/sdk/host_device.hpp"
#include "kernels/sdk/tuning.hpp"
#include "tests/unit/support.hpp"

namespace bench {
namespace {

/// Its clock moves only when a candidate moves it.
class ScriptedDevice : public HostDevice {
 public:
  Replay record(std::function<void()> work, bool /*capturable*/) override {
    return {[this, work] {
              clock = 0;
              work();
              return clock;
            },
            "wall"};
  }

  double clock = 0;
};

class Tuner : public testing::Test {
 protected:
  Candidate taking(const std::string& name, double seconds) {
    return {name, [this, name, seconds] {
              built.push_back(name);
              return [this, name, seconds] {
                device.clock += seconds;
                last_run = name;
              };
            }};
  }

  static Candidate refusing(const std::string& name) {
    return {name, [name]() -> std::function<void()> { throw Unsupported(name + " refuses"); }};
  }

  [[nodiscard]] Launch fastest(const std::vector<Candidate>& candidates, double search_seconds = 1000) const {
    return fastest_of(setup, candidates, search_seconds);
  }

  /// Prepares until the coverage has no more to try, and runs each launch.
  std::size_t cover(const std::function<Launch()>& prepare) {
    VariantCoverage coverage;
    setup.tries_every_variant = true;
    setup.tune = [&](const TuningTask& task) { coverage.keep_next(device, task, role); };
    std::size_t passes = 0;
    do {
      prepare().run();
      ++passes;
    } while (coverage.start_another());
    return passes;
  }

  ScriptedDevice device;
  BackendRole role = BackendRole::own;
  TuningCare care;
  bench::Setup setup{.device = &device,
                     .tune = [this](const TuningTask& task) { keep_fastest(device, task, role, care); }};
  std::vector<std::string> built;
  std::string last_run;
};

TEST_F(Tuner, KeepsTheFastestWhereverItStands) {
  for (std::size_t winner = 0; winner < 4; ++winner) {
    std::vector<Candidate> candidates(4);
    for (std::size_t i = 0; i < 4; ++i) candidates[i] = taking(std::to_string(i), i == winner ? 1e-6 : 1.05e-6);
    const Launch launch = fastest(candidates);
    launch.run();
    EXPECT_EQ(launch.algorithm, std::to_string(winner));
    EXPECT_EQ(last_run, launch.algorithm);
  }
}

TEST_F(Tuner, BuildsOnlyAnEarlierChoiceAndSearchesIfThatIsGone) {
  setup.choice = "other part; slow";
  EXPECT_EQ(fastest({taking("quick", 1e-6), taking("slow", 2e-6)}).algorithm, "slow");
  EXPECT_EQ(built, std::vector<std::string>{"slow"});
  setup.choice = "gone";
  EXPECT_EQ(fastest({taking("slow", 2e-6), taking("quick", 1e-6)}).algorithm, "quick");
}

TEST_F(Tuner, PassesOverALibrarysFailureUnlessNothingWorks) {
  role = BackendRole::library;
  const Candidate failing = ready("bad", [] { throw std::runtime_error("no launch"); });
  EXPECT_EQ(fastest({failing, taking("b", 1e-6), failing}).algorithm, "b");
  EXPECT_TRUE(refuses<std::runtime_error>([&] { static_cast<void>(fastest({failing, refusing("a")})); }, "no launch"));
}

TEST_F(Tuner, JudgesACallThatTheHostBindsByItsReplay) {
  const Candidate many_launches = ready("many launches", [this] {
    device.clock += 1e-3;
    std::this_thread::sleep_for(std::chrono::milliseconds(6));
  });
  EXPECT_EQ(fastest({many_launches, taking("one launch", 3e-3)}).algorithm, "many launches");
}

TEST_F(Tuner, APlayOffSeesThatAWinnerSlowsDownWhateverItsLead) {
  for (const double steady : {1.03e-6, 1.3e-6}) {
    const std::vector candidates{ready("fading", [this] { device.clock += device.clock < 1e-4 ? 1e-6 : 2e-6; }),
                                 taking("steady", steady), taking("slow", 1.1 * steady)};
    care.plays_off = false;
    EXPECT_EQ(fastest(candidates).algorithm, "fading");
    care.plays_off = true;
    built.clear();
    EXPECT_EQ(fastest(candidates).algorithm, "steady");
    EXPECT_EQ(built, (std::vector<std::string>{"steady", "slow", "steady"}));
  }
}

TEST_F(Tuner, APlayOffAllowsAShortReplayAsTheMeasurementDoes) {
  const Candidate fading_late = ready("fading late", [this] { device.clock += device.clock < 5e-4 ? 1e-5 : 2e-5; });
  care.plays_off = true;
  EXPECT_EQ(fastest({taking("steady", 1.04e-5), fading_late}).algorithm, "fading late");
}

TEST_F(Tuner, APlayOffSparesALongKernelWithAClearLead) {
  care.plays_off = true;
  EXPECT_EQ(fastest({taking("quick", 1e-3), taking("slow", 1.1e-3)}).algorithm, "quick");
  EXPECT_EQ(built, (std::vector<std::string>{"quick", "slow"}));
}

TEST_F(Tuner, APlayOffServesAKernelThatOutlastsAReplay) {
  int builds = 0;
  const Candidate unlucky{"unlucky", [&] { return taking("unlucky", builds++ == 0 ? 3.1e-3 : 2.9e-3).build(); }};
  care.plays_off = true;
  EXPECT_EQ(fastest({unlucky, taking("lucky", 3e-3)}).algorithm, "unlucky");
}

TEST_F(Tuner, ASecondTrialMakesUpForAStall) {
  int builds = 0;
  const Candidate stalled{"all threads", [&] { return taking("all threads", builds++ == 0 ? 3e-6 : 1e-6).build(); }};
  const std::vector candidates{stalled, taking("one thread", 2e-6), taking("slow", 2.5e-6)};
  EXPECT_EQ(fastest(candidates).algorithm, "one thread");
  care.retries = true;
  builds = 0;
  built.clear();
  EXPECT_EQ(fastest(candidates).algorithm, "all threads");
  EXPECT_EQ(built, (std::vector<std::string>{"all threads", "one thread", "slow", "all threads"}));
}

TEST_F(Tuner, CoversALibrarysVariantsPastOneThatFails) {
  const Candidate failing{"bad", []() -> std::function<void()> { throw std::runtime_error("no plan"); }};
  const auto prepare = [&] { return fastest({failing, taking("b", 1e-6)}); };
  EXPECT_TRUE(refuses<std::runtime_error>([&] { cover(prepare); }, "no plan"));
  role = BackendRole::library;
  EXPECT_EQ(cover(prepare), 1U);
  EXPECT_EQ(last_run, "b");
}

TEST_F(Tuner, DoesNotCountLoadingAsSearching) {
  const Candidate loading{"first", [&] {
                            std::this_thread::sleep_for(std::chrono::milliseconds(600));
                            return taking("first", 2e-6).build();
                          }};
  EXPECT_EQ(fastest({loading, taking("second", 1e-6)}, 0.5).algorithm, "second");
}

TEST_F(Tuner, PassesOverRefusalsAndGivesTheLastIfNoneIsLeft) {
  EXPECT_EQ(fastest({refusing("a"), taking("b", 1e-6), refusing("c")}).algorithm, "b");
  EXPECT_TRUE(refuses<Unsupported>([&] { static_cast<void>(fastest({refusing("a"), refusing("b")})); }, "b refuses"));
  EXPECT_TRUE(refuses<Unsupported>([&] { static_cast<void>(fastest({})); }, "no algorithm"));
}

TEST_F(Tuner, DoesNotHideAFault) {
  const Candidate faulty = ready("faulty", [] { throw std::runtime_error("an illegal access"); });
  EXPECT_TRUE(refuses<std::runtime_error>([&] { static_cast<void>(fastest({taking("good", 1e-6), faulty})); },
                                          "an illegal access"));
}

TEST_F(Tuner, StopsSearchingOnceItsTimeIsUpAndOneWorks) {
  EXPECT_EQ(fastest({refusing("a"), taking("slow", 2e-6), taking("quick", 1e-6)}, 0).algorithm, "slow");
}

TEST_F(Tuner, TunesEqualPartsOfASequenceOnce) {
  Sequence sequence(setup);
  for (int part = 0; part < 3; ++part)
    sequence.add(fastest_of(sequence.setup(), std::vector{taking("slow", 2e-6), taking("quick", 1e-6)}));
  EXPECT_EQ(sequence.launch().algorithm, "quick");
  EXPECT_EQ(std::ranges::count(built, "slow"), 1);
}

TEST_F(Tuner, CoverageTakesEachCandidateOfEachPartWithoutTheirCombinations) {
  std::set<std::string> ran;
  const auto part = [&](const bench::Setup& own, const std::string& place, const std::string& names) {
    std::vector<Candidate> candidates{refusing("never")};
    for (const char name : names)
      candidates.push_back(ready({name}, [&ran, what = place + name] { ran.insert(what); }));
    return fastest_of(own, candidates);
  };
  const std::size_t passes = cover([&] {
    Sequence sequence(setup);
    sequence.add(part(sequence.setup(), "1", "ab"));
    sequence.add(part(sequence.setup(), "2", "abc"));
    sequence.add(part(sequence.setup(), "3", "abc"));
    return sequence.launch();
  });
  EXPECT_EQ(ran, (std::set<std::string>{"1a", "1b", "2a", "2b", "2c", "3a", "3b", "3c"}));
  EXPECT_EQ(passes, 3U);
}

TEST_F(Tuner, CoverageReachesEveryLeafOfNestedTasks) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    // A node's children follow from its path, so each preparation meets the same tree.
    const auto children = [seed](const std::string& path) {
      return path.size() == 3 ? 0 : std::mt19937(seed + std::hash<std::string>{}(path))() % 4 + (path.empty() ? 1 : 0);
    };
    const std::function<std::size_t(const std::string&)> leaves = [&](const std::string& path) {
      std::size_t count = children(path) == 0 ? 1 : 0;
      for (std::size_t i = 0; i < children(path); ++i) count += leaves(path + std::to_string(i));
      return count;
    };
    std::set<std::string> ran;
    const std::function<Launch(const std::string&)> prepare = [&](const std::string& path) -> Launch {
      if (children(path) == 0) return {[&ran, path] { ran.insert(path); }};
      std::vector<Candidate> candidates(children(path));
      for (std::size_t i = 0; i < candidates.size(); ++i)
        candidates[i] = {std::to_string(i), [&, i] { return prepare(path + std::to_string(i)).run; }};
      return fastest(candidates);
    };
    EXPECT_EQ(cover([&] { return prepare(""); }), leaves(""));
    EXPECT_EQ(ran.size(), leaves(""));
  }
}

}  // namespace
}  // namespace bench
