#include <gtest/gtest.h>

#include <map>

#include "kernels/sdk/errors.hpp"
#include "tests/unit/traces.hpp"

namespace bench {
namespace {

using ByProblem = std::map<std::string, double>;

constexpr const char* kProductArguments = R"("Input Dims": [[8, 32], [32, 16]], "Input Strides": [[32, 1], [1, 32]],
    "Input type": ["c10::BFloat16", "c10::BFloat16"])";
constexpr const char* kVector = R"("Input Dims": [[1000]], "Input type": ["float"])";

ByProblem recorded_times(const Workload& workload) {
  ByProblem times;
  for (const WorkloadEntry& entry : workload.entries) times[entry.name] += entry.recorded_us.value_or(0);
  for (const OtherOperator& other : workload.recording.value_or(Recording{}).other)
    times[other.name] += other.recorded_us;
  return times;
}

std::string refusal_of(const std::string& text) {
  try {
    parse_trace(text);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Trace, GivesTheProblemsOfARealRecordingForOneStep) {
  const Workload workload = read_trace(BENCH_FIXTURES "/traces/cpu.json.gz");
  ByProblem counts;
  for (const WorkloadEntry& entry : workload.entries) counts[entry.name] = entry.count;
  const std::string convolution = "conv/n:2/c:3/h:12/w:12/k:8/r:3/s:3/stride:2/pad:1/layout:nchw";
  EXPECT_EQ(counts, (ByProblem{{"activation/n:120/function:gelu/fp32", 1},
                               {"add/n:216/fp32", 1},  // The two gradients, which add up over the steps.
                               {"add/n:8/fp32", 1},
                               {"attention/batch:2/heads:4/kv_heads:4/queries:9/keys:9/dim:16/mask:causal/fp32", 1},
                               {convolution + "/fp32", 1},
                               {convolution + "/pass:filter/fp32", 1},
                               {"gemm/m:5/n:24/k:16/trans:nt/fp32", 1},
                               {"layernorm/rows:5/width:24/fp32", 1},
                               {"lstm_seq/input:6/hidden:10/batch:3/steps:7/layers:2/directions:2/fp32", 1}}));
  EXPECT_EQ(workload.recording.value_or(Recording{}).steps, 2);
}

TEST(Trace, CountsEveryMicrosecondOnce) {
  MadeUpTrace trace;
  // Under autocast the outer operator has the wrong type, and holds a conversion.
  trace.call("aten::linear", R"("Input Dims": [[8, 32], [16, 32]], "Input type": ["float", "float"])", 5);
  trace.call("aten::copy_", kVector).kernel("convert", 1).call("aten::mm", kProductArguments, 2);
  trace.kernel("gemm", 20).kernel("reduce", 4).call("aten::cumsum", kVector).kernel("scan", 300);
  trace.call("record_param_comms", kVector).kernel("ncclKernel_AllReduce", 5000).kernel("void stray<int>(int*)", 7);
  const Workload workload = trace.read();
  EXPECT_EQ(recorded_times(workload), (ByProblem{{"gemm/m:8/n:16/k:32/trans:nt/bf16", 24},
                                                 {"aten::copy_", 1},
                                                 {"aten::cumsum", 300},
                                                 {"communication", 5000},
                                                 {"stray", 7}}));
  const Recording recording = workload.recording.value_or(Recording{});
  EXPECT_EQ(recording.gpu_us, 5332);
  EXPECT_EQ(recording.device, "A");
}

TEST(Trace, AveragesItsSteps) {
  MadeUpTrace trace;
  for (const double time : {10, 30}) trace.step(2).call("aten::mm", kProductArguments).kernel("gemm", time);
  const Workload workload = trace.step(0).read();
  EXPECT_EQ(workload.entries, (std::vector<WorkloadEntry>{{"gemm/m:8/n:16/k:32/trans:nt/bf16", 1, 20}}));
}

TEST(Trace, TakesTf32FromTheKernelAndSaysWhatItAssumes) {
  const Workload workload =
      MadeUpTrace()
          .call("aten::addmm", R"("Input dims": [[4], [2, 3], [3, 4]], "Input type": ["float", "float", "float"])")
          .kernel("sm90_xmma_gemm_f32f32_tf32f32", 5)
          .read();
  EXPECT_EQ(recorded_times(workload), (ByProblem{{"gemm/m:2/n:4/k:3/trans:nt/tf32", 5}}));
  ASSERT_EQ(workload.notes.size(), 1U);
  EXPECT_TRUE(workload.notes[0].starts_with("The trace has no strides"));
}

TEST(Trace, SplitsAConvolutionsBackwardPassByItsKernels) {
  const Workload workload = MadeUpTrace()
                                .call("aten::convolution_backward",
                                      R"("Input Dims": [[2,8,6,6], [2,4,6,6], [8,4,3,3], [],[],[],[],[],[],[],[]],
      "Input Strides": [[288,1,48,8], [144,1,24,4], [36,1,12,4]], "Input type": ["c10::Half","c10::Half","c10::Half"],
      "Concrete Inputs": ["","","","[0]","[1, 1]","[1, 1]","[1, 1]","False","[0, 0]","1","[True, True, False]"])",
                                      2)
                                .kernel("xmma_dgrad", 3)
                                .kernel("xmma_wgrad", 11)
                                .read();
  const std::string sizes = "conv/n:2/c:4/h:6/w:6/k:8/r:3/s:3/stride:1/pad:1/";
  EXPECT_EQ(recorded_times(workload), (ByProblem{{sizes + "pass:data/fp16", 3}, {sizes + "pass:filter/fp16", 11}}));
}

TEST(Trace, RefusesOthersWithTheCauseAndHowToRecord) {
  const std::string whole = MadeUpTrace().call("aten::mm", kProductArguments).kernel("gemm", 1).text();
  for (const auto& [text, cause] : std::map<std::string, std::string>{
           {"", "it is empty"},
           {whole.substr(0, whole.size() - 20), "cut off"},
           {R"({"benchmarks": []})", "not a profiler's trace"},
           {R"({"traceEvents": [{"name" 1}, {}]})", "damaged at byte 26"},
           {std::string(100, '['), "nested more than 64"},
           {MadeUpTrace().kernel("gemm", 1).text(), "none of PyTorch's operators"},
           {MadeUpTrace().call("aten::mm", R"("Ev Idx": 1)").text(), "without the tensors' shapes"}}) {
    const std::string message = refusal_of(text);
    EXPECT_NE(message.find(cause), std::string::npos) << message;
    EXPECT_NE(message.find("record_shapes=True"), std::string::npos) << message;
  }
}

}  // namespace
}  // namespace bench
