#include "bench/import/models.hpp"

#include <gtest/gtest.h>

#include "bench/import/load_workload.hpp"
#include "bench/problems/names.hpp"

namespace bench {
namespace {

Workload model(const std::string& name) {
  Workload workload = model_workload(name, {}).value_or(Workload{});
  count_work(workload);
  return workload;
}

double model_flops(const std::string& name, const std::string& operation) {
  double flops = 0;
  for (const WorkloadEntry& entry : model(name).entries) {
    if (entry.name.starts_with(operation) && entry.name.find("pass:") == std::string::npos)
      flops += entry.count * entry.flops;
  }
  return flops;
}

// A product takes two FLOPs a weight and token. The models' makers give the weights and the multiply-adds an image.
TEST(Models, HaveTheirPublishedArithmetic) {
  constexpr double kLlamaEmbedding = 128256 * 4096;
  EXPECT_NEAR(model_flops("llama8b-decode/batch:1", "gemm") / 2 + kLlamaEmbedding, 8.03e9, 0.01e9);
  EXPECT_NEAR(model_flops("bert/batch:1/context:1", "gemm") / 2, 85e6, 0.1e6);
  EXPECT_NEAR((model_flops("vit/batch:1", "gemm") + model_flops("vit/batch:1", "attention")) / 2, 17.56e9, 0.02e9);
  EXPECT_NEAR(model_flops("resnet50-train/batch:1", "conv") / 2, 4.09e9, 0.01e9);
}

TEST(Models, CountTheirCacheAndTheirOutput) {
  const ModelFacts facts = model("llama8b-decode/batch:4/context:8192").model.value_or(ModelFacts{});
  EXPECT_EQ(facts.count, 4);
  EXPECT_EQ(facts.resident_bytes, 2 * 8.03e9 + 4 * 0x1p30);  // 128 KiB a token.
  EXPECT_EQ(model("llama8b-prefill/context:100/batch:2").model.value_or(ModelFacts{}).count, 200);
}

TEST(Models, AreValidProblemsInEveryPrecision) {
  for (const std::string& name : model_names()) {
    for (const Precision precision : {Precision::fp32, Precision::tf32, Precision::fp16, Precision::fp8}) {
      const Workload workload = model_workload(name, precision).value_or(Workload{});
      EXPECT_TRUE(workload.is_whole_model());
      for (const WorkloadEntry& entry : workload.entries) EXPECT_EQ(parse_problem(entry.name).name(), entry.name);
    }
  }
}

TEST(Models, RefuseBadParameters) {
  for (const char* name : {"vit/context:8", "bert/batch:0", "bert/batch", "bert/batch:9999999999", "bert/size:1"})
    EXPECT_THROW(model_workload(name, {}), InputError) << name;
}

}  // namespace
}  // namespace bench
