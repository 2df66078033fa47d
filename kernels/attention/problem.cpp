#include "kernels/attention/problem.hpp"

#include "kernels/attention/reference.hpp"

namespace bench::attention {
namespace {

using enum Precision;

// With q in ±1 every key would weigh about the same, and a wrong score would hardly show.
constexpr double kLargestQuery = 4;

std::vector<TensorSpec> tensors(const Problem& problem) {
  const Shape shape = shape_of(problem);
  if (shape.heads % shape.kv_heads != 0) throw InputError("kv_heads must divide heads");
  if (shape.is_causal && shape.queries > shape.keys)
    throw InputError("under a causal mask the first query would see no key; raise keys or lower queries");
  const ElementType type = problem.type();
  const std::vector by_query{shape.batch, shape.heads, shape.queries, shape.dim};
  const std::vector by_key{shape.batch, shape.kv_heads, shape.keys, shape.dim};
  const Role given = shape.is_backward ? Role::weight : Role::input;
  std::vector<TensorSpec> all{{"q", given, type, by_query, -kLargestQuery, kLargestQuery},
                              {"k", given, type, by_key},
                              {"v", given, type, by_key},
                              {"o", Role::output, type, by_query}};
  if (!shape.is_backward) return all;
  all[kO] = {"d o", Role::input, type, by_query};
  all.insert(all.end(), {{"d q", Role::output, type, by_query},
                         {"d k", Role::output, type, by_key},
                         {"d v", Role::output, type, by_key}});
  return all;
}

/// Forward has two products over the scores that the mask leaves. Backward has five, since it computes the scores
/// again.
Work work(const Problem& problem) {
  const Shape shape = shape_of(problem);
  const TensorSpec q = tensors(problem)[kQ];
  const double hidden_keys = shape.is_causal ? static_cast<double>(shape.queries - 1) / 2 : 0;
  const double product = 2 * static_cast<double>(q.count()) * (static_cast<double>(shape.keys) - hidden_keys);
  if (!shape.is_backward) return {2 * product, tensor_bytes(problem)};
  return {.flops = 5 * product,
          .bytes = tensor_bytes(problem) + static_cast<double>(q.bytes()),
          .scratch_elements = q.count()};
}

std::vector<SuiteEntry> suites() {
  // BERT, ViT, GPT-2, and then Llama 8B: prefill, a long context, and decoding.
  const std::string bert = "batch:8/heads:12/kv_heads:12/queries:512/keys:512/dim:64";
  const std::string prefill = "batch:1/heads:32/kv_heads:8/queries:2048/keys:2048/dim:128/mask:causal";
  std::vector<SuiteEntry> entries;
  for (const std::string& sizes :
       std::vector<std::string>{bert, "batch:64/heads:12/kv_heads:12/queries:197/keys:197/dim:64",
                                "batch:8/heads:12/kv_heads:12/queries:1024/keys:1024/dim:64/mask:causal", prefill,
                                "batch:1/heads:32/kv_heads:8/queries:8192/keys:8192/dim:128/mask:causal",
                                "batch:2/heads:16/kv_heads:16/queries:4096/keys:4096/dim:128",
                                "batch:1/heads:32/kv_heads:8/queries:1/keys:8192/dim:128",
                                "batch:16/heads:32/kv_heads:8/queries:1/keys:1024/dim:128",
                                "batch:64/heads:32/kv_heads:8/queries:1/keys:4096/dim:128", bert + "/pass:backward",
                                prefill + "/pass:backward"}) {
    entries.push_back({Suite::models, sizes, {bf16}});
  }
  for (const std::string& sizes : {bert, prefill}) entries.push_back({Suite::full, sizes, {fp16}});
  for (const std::string pass : {"", "/pass:backward"}) {
    for (const char* sizes :
         {"batch:1/heads:1/kv_heads:1/queries:1/keys:1/dim:1", "batch:2/heads:3/kv_heads:3/queries:13/keys:7/dim:5"})
      entries.push_back({Suite::edge, sizes + pass, {fp32, fp16}});
    for (const char* sizes : {"batch:2/heads:6/kv_heads:2/queries:67/keys:331/dim:40",
                              "batch:1/heads:4/kv_heads:1/queries:259/keys:259/dim:64/mask:causal"})
      entries.push_back({Suite::edge, sizes + pass, {fp32, bf16}});
    for (const char* sizes : {"batch:3/heads:4/kv_heads:2/queries:37/keys:533/dim:128/mask:causal",
                              "batch:3/heads:8/kv_heads:2/queries:1/keys:1031/dim:128/mask:causal"})
      entries.push_back({Suite::edge, sizes + pass, {fp32, fp16}});
  }
  // More tiles of queries than a card has multiprocessors, and a few queries in each of many heads.
  for (const char* sizes : {"batch:5/heads:14/kv_heads:7/queries:300/keys:401/dim:96/mask:causal",
                            "batch:9/heads:16/kv_heads:16/queries:130/keys:70/dim:64",
                            "batch:2/heads:10/kv_heads:2/queries:3/keys:275/dim:56/mask:causal"})
    entries.push_back({Suite::edge, sizes, {fp16}});
  return entries;
}

std::string sequence_of(Index length) {
  return "batch:1/heads:8/kv_heads:8/queries:" + std::to_string(length) + "/keys:" + std::to_string(length) + "/dim:64";
}

const RegisterOperation kAttention([] {
  return Operation{.name = "attention",
                   .order = 35,
                   .keys = {{"batch", 4},
                            {"heads", 12},
                            {"kv_heads", 4},
                            {"queries", 512},
                            {"keys", 1024},
                            {"dim", 128},
                            {.name = "mask", .fallback = 0, .choices = {"none", "causal"}},
                            {.name = "pass", .fallback = 0, .choices = {"forward", "backward"}, .is_extension = true}},
                   .precisions = {fp32, fp16, bf16},
                   .tensors = tensors,
                   .work = work,
                   .reference = expect,
                   .suites = suites,
                   .ladder = Ladder{"queries = keys; 8 heads of 64, in fp16 on the GPU", 4, 512, sequence_of, fp16}};
});

}  // namespace
}  // namespace bench::attention
