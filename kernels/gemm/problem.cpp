#include "kernels/gemm/problem.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/reference/matrix.hpp"
#include "kernels/sdk/operation.hpp"

namespace bench::gemm {
namespace {

using enum Precision;
using reference::Matrix;

constexpr double kFullReferenceFlops = 2e10;
constexpr Index kProjectionGroup =
    16;  // Small enough that one wrong element stands out from its group's bf16 rounding.
constexpr Index kSamples = 2048;

std::vector<TensorSpec> tensors(const Problem& problem) {
  const Shape shape = shape_of(problem);
  const auto matrices = [&](Index rows, Index columns, bool transposed) {
    if (transposed) std::swap(rows, columns);
    return shape.batch == 1 ? std::vector{rows, columns} : std::vector{shape.batch, rows, columns};
  };
  std::vector<TensorSpec> all{{"a", Role::input, problem.type(), matrices(shape.m, shape.k, shape.transpose_a)},
                              {"b", Role::input, problem.type(), matrices(shape.k, shape.n, shape.transpose_b)},
                              {"c", Role::output, problem.type(), matrices(shape.m, shape.n, false)}};
  if (problem.precision == fp8) {
    // They spread ±1 over most of the type's range, and differ so that a kernel has to apply both.
    all[kA].scale = 1.0F / 448;
    all[kB].scale = 1.0F / 320;
    all[kC].type = ElementType::bf16;
  }
  return all;
}

Work work(const Problem& problem) {
  const Shape shape = shape_of(problem);
  return {2 * static_cast<double>(shape.batch * shape.m * shape.n) * static_cast<double>(shape.k),
          tensor_bytes(problem)};
}

/// The operands of every product in float64, as they are after their transposition.
struct Operands {
  Shape shape;
  std::vector<double> a_values;
  std::vector<double> b_values;

  [[nodiscard]] Matrix a(Index product) const {
    const Matrix stored{&a_values[product * shape.m * shape.k], shape.a_stride()};
    return shape.transpose_a ? stored.transposed() : stored;
  }
  [[nodiscard]] Matrix b(Index product) const {
    const Matrix stored{&b_values[product * shape.k * shape.n], shape.b_stride()};
    return shape.transpose_b ? stored.transposed() : stored;
  }
};

Expectation whole(const Operands& operands, double typical) {
  const Shape& shape = operands.shape;
  Expectation expected{
      .tensor = kC, .values = std::vector<double>(shape.batch * shape.m * shape.n), .typical = typical};
  reference::for_each_part(shape.batch, [&](Index product) {
    reference::multiply_add(shape.m, shape.n, shape.k, operands.a(product), operands.b(product),
                            &expected.values[product * shape.m * shape.n]);
  });
  return expected;
}

/// Covers every element at a fraction of the cost: projecting c's rows is the same as projecting b's.
Expectation projected(const Operands& operands, double typical) {
  const Shape& shape = operands.shape;
  const Projection projection{shape.n, kProjectionGroup};
  const Index columns = projection.projected_length();
  Expectation expected{.tensor = kC,
                       .values = std::vector<double>(shape.batch * shape.m * columns),
                       .typical = typical,
                       .projection = projection};
  reference::for_each_part(shape.batch, [&](Index product) {
    const Matrix b = operands.b(product);
    std::vector<double> projected_b(shape.k * columns);
#pragma omp parallel for
    for (Index p = 0; p < shape.k; ++p) {
      for (Index j = 0; j < shape.n; ++j)
        projected_b[p * columns + j / kProjectionGroup] += Projection::sign(j) * b(p, j);
    }
    reference::multiply_add(shape.m, columns, shape.k, operands.a(product), {projected_b.data(), columns},
                            &expected.values[product * shape.m * columns]);
  });
  return expected;
}

Expectation samples(const Operands& operands, double typical) {
  const Shape& shape = operands.shape;
  Expectation expected{.tensor = kC, .values = std::vector<double>(kSamples), .typical = typical};
  const Index count = shape.batch * shape.m * shape.n;
  expected.indices = {0, shape.n - 1, count - shape.n, count - 1};
  for (Index i = 4; i < kSamples; ++i) expected.indices.push_back(static_cast<Index>(scramble(i) % count));
#pragma omp parallel for
  for (Index i = 0; i < kSamples; ++i) {
    const Matrix a = operands.a(expected.indices[i] / shape.n / shape.m);
    const Matrix b = operands.b(expected.indices[i] / shape.n / shape.m);
    const Index row = expected.indices[i] / shape.n % shape.m;
    const Index column = expected.indices[i] % shape.n;
    double sum = 0;
    for (Index p = 0; p < shape.k; ++p) sum += a(row, p) * b(p, column);
    expected.values[i] = sum;
  }
  return expected;
}

Expectations expect(const Problem& problem, std::span<const HostView> views) {
  const Operands operands{shape_of(problem), views[kA].to_doubles(), views[kB].to_doubles()};
  const double typical = std::sqrt(static_cast<double>(operands.shape.k)) / 3;
  if (work(problem).flops > kFullReferenceFlops) return {projected(operands, typical), samples(operands, typical)};
  Expectations expected;
  expected.push_back(whole(operands, typical));
  return expected;
}

std::string cube(Index size) {
  const std::string text = std::to_string(size);
  return "m:" + text + "/n:" + text + "/k:" + text;
}

std::vector<SuiteEntry> fp8_and_batches() {
  std::vector<SuiteEntry> entries;
  // The last two are Llama 8B's feed-forward layer, in prefill and in decoding.
  for (const std::string& sizes :
       {cube(4096), cube(8192), std::string("m:2048/n:14336/k:4096"), std::string("m:16/n:14336/k:4096")})
    entries.push_back({Suite::models, sizes + "/trans:nt", {fp8}});
  for (const char* sizes :
       {"m:1/n:16/k:16/trans:nt", "m:67/n:144/k:272/trans:nt", "m:300/n:272/k:4112/trans:nt", "m:32/n:48/k:64",
        "m:13/n:1096/k:2064/trans:nt", "m:50/n:264/k:1001/trans:tt", "m:520/n:392/k:400/trans:nt"})
    entries.push_back({Suite::edge, sizes, {fp8}});
  // BERT's attention scores, and a mixture of experts.
  for (const char* sizes : {"m:512/n:512/k:64/trans:nt/batch:96", "m:1024/n:4096/k:1024/trans:nt/batch:8"})
    entries.push_back({Suite::models, sizes, {bf16}});
  for (const std::string trans : {"nn", "nt", "tn", "tt"}) {
    entries.push_back({Suite::edge, "m:37/n:67/k:21/batch:3/trans:" + trans, {fp32, fp16}});
    entries.push_back({Suite::edge, "m:136/n:72/k:200/batch:5/trans:" + trans, {fp32, bf16}});
  }
  entries.push_back({Suite::edge, "m:264/n:520/k:136/trans:nt/batch:3", {fp16}});
  entries.push_back({Suite::edge, "m:2/n:3/k:5/batch:65539", {fp64, fp32, fp16}});
  entries.push_back({Suite::edge, "m:72/n:136/k:192/trans:tn/batch:2", {tf32, fp16}});
  entries.push_back({Suite::edge, "m:19/n:32/k:48/trans:nt/batch:3", {fp8}});
  return entries;
}

std::vector<SuiteEntry> emulated() {
  std::vector<SuiteEntry> entries;
  for (const Index size : {2048, 4096, 8192}) entries.push_back({Suite::models, cube(size), {fp32e}});
  for (const std::string trans : {"nn", "nt", "tn", "tt"}) {
    entries.push_back({Suite::edge, "m:131/n:260/k:333/trans:" + trans, {fp32e}});
    entries.push_back({Suite::edge, "m:264/n:136/k:840/trans:" + trans, {fp32e, tf32}});
  }
  for (const char* sizes :
       {"m:1/n:1/k:1", "m:2200/n:2056/k:200", "m:70/n:67/k:9001/trans:nt", "m:37/n:67/k:21/batch:3"})
    entries.push_back({Suite::edge, sizes, {fp32e}});
  return entries;
}

std::vector<SuiteEntry> suites() {
  const std::vector without_fp8{fp64, fp32, tf32, fp16, bf16};
  std::vector<SuiteEntry> entries{{Suite::quick, cube(256), {fp32}}, {Suite::quick, cube(1024), {fp32, bf16}}};
  for (const Index size : {1024, 2048, 4096, 8192})
    entries.push_back({Suite::standard, cube(size), {fp32, tf32, bf16}});
  entries.push_back({Suite::standard, cube(2048), {fp64, fp16}});
  entries.push_back({Suite::quick, "m:32/n:3072/k:768/trans:nt", {fp32}});
  for (const char* skinny : {"m:32/n:3072/k:768/trans:nt", "m:1/n:4096/k:4096", "m:4096/n:64/k:4096"}) {
    entries.push_back({Suite::standard, skinny, {fp32, bf16}});
  }
  for (Index size = 64; size <= 8192; size *= 2) entries.push_back({Suite::full, cube(size), without_fp8});
  for (const Index size : {384, 768, 1000, 1536, 3072, 6144})
    entries.push_back({Suite::full, cube(size), {fp32, bf16}});
  for (const std::string trans : {"nn", "nt", "tn", "tt"}) {
    entries.push_back({Suite::full, cube(2048) + "/trans:" + trans, {fp32, bf16}});
    entries.push_back({Suite::edge, "m:67/n:131/k:37/trans:" + trans, without_fp8});
    entries.push_back({Suite::edge, "m:136/n:264/k:136/trans:" + trans, {fp32, bf16}});
  }
  // More tiles than a card has multiprocessors, and more slices than a ring has stages.
  entries.push_back({Suite::edge, "m:2200/n:2056/k:200", {bf16}});
  entries.push_back({Suite::edge, "m:264/n:520/k:840/trans:nt", {fp16}});
  // Few rows, which have kernels of their own: each count of rows that they treat differently, with ragged ends.
  for (const char* sizes : {"m:5/n:1100/k:2056/trans:nt", "m:24/n:9000/k:136/trans:nt", "m:50/n:264/k:4104/trans:nt"})
    entries.push_back({Suite::edge, sizes, {bf16}});
  for (const char* sizes : {"m:13/n:523/k:1032/trans:nt", "m:100/n:520/k:1032/trans:nt", "m:40/n:1096/k:1032"})
    entries.push_back({Suite::edge, sizes, {fp16}});
  entries.push_back({Suite::edge, "m:3/n:1100/k:2056/trans:nt", {fp32, fp16}});
  entries.push_back({Suite::edge, "m:2/n:1096/k:2056", {fp32, bf16}});
  entries.push_back({Suite::edge, "m:7/n:1096/k:520", {fp32}});
  for (const char* sizes : {"m:1/n:1/k:1", "m:1/n:257/k:509", "m:257/n:1/k:509", "m:130/n:129/k:1", "m:5/n:3/k:4099"}) {
    entries.push_back({Suite::edge, sizes, without_fp8});
  }
  std::ranges::move(fp8_and_batches(), std::back_inserter(entries));
  std::ranges::move(emulated(), std::back_inserter(entries));
  return entries;
}

const RegisterOperation kGemm([] {
  return Operation{.name = "gemm",
                   .order = 20,
                   .keys = {{"m", 2048},
                            {"n", 2048},
                            {"k", 2048},
                            {.name = "trans", .fallback = 0, .choices = {"nn", "nt", "tn", "tt"}},
                            {.name = "batch", .random_limit = 9, .fallback = 1, .is_extension = true}},
                   .precisions = {fp64, fp32, fp32e, tf32, fp16, bf16, fp8},
                   .tensors = tensors,
                   .work = work,
                   .reference = expect,
                   .tolerance = single_pass_tolerance,
                   .suites = suites,
                   .ladder = Ladder{"m = n = k", 8, 2048, cube}};
});

}  // namespace
}  // namespace bench::gemm
