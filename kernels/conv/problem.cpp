#include "kernels/conv/problem.hpp"

#include <algorithm>

#include "kernels/conv/reference.hpp"
#include "kernels/sdk/errors.hpp"
#include "kernels/sdk/operation.hpp"

namespace bench::conv {
namespace {

using enum Precision;

std::vector<TensorSpec> tensors(const Problem& problem) {
  const Shape shape = shape_of(problem);
  if (shape.c % shape.groups != 0 || shape.k % shape.groups != 0) throw InputError("groups must divide both c and k");
  if (checked_product({shape.dilation.height, shape.r - 1}) >= shape.h + 2 * shape.pad.height ||
      checked_product({shape.dilation.width, shape.s - 1}) >= shape.w + 2 * shape.pad.width) {
    throw InputError("the filter is larger than the padded image; raise h, w or pad, or lower r, s or dilation");
  }
  const auto laid_out = [&](Index count, Index channels, Index height, Index width) {
    return shape.nchw ? std::vector{count, channels, height, width} : std::vector{count, height, width, channels};
  };
  const std::vector<Index> x = laid_out(shape.n, shape.c, shape.h, shape.w);
  const std::vector<Index> filter = laid_out(shape.k, shape.group_c(), shape.r, shape.s);
  const std::vector<Index> y = laid_out(shape.n, shape.k, shape.p(), shape.q());
  const ElementType type = problem.type();
  if (pass_of(problem) == Pass::data)
    return {{"d x", Role::output, type, x}, {"filter", Role::weight, type, filter}, {"d y", Role::input, type, y}};
  if (pass_of(problem) == Pass::filter)
    return {{"x", Role::input, type, x}, {"d filter", Role::output, type, filter}, {"d y", Role::input, type, y}};
  return {{"x", Role::input, type, x}, {"filter", Role::weight, type, filter}, {"y", Role::output, type, y}};
}

Work work(const Problem& problem) {
  const Shape shape = shape_of(problem);
  const auto outputs = static_cast<double>(shape.pixels() * shape.k);
  // A stride longer than the filter leaves pixels unread.
  const auto rows = static_cast<Index>(
      std::min(static_cast<double>(shape.h), static_cast<double>(shape.p()) * static_cast<double>(shape.r)));
  const auto columns = static_cast<Index>(
      std::min(static_cast<double>(shape.w), static_cast<double>(shape.q()) * static_cast<double>(shape.s)));
  const Index unread = pass_of(problem) == Pass::data ? 0 : shape.n * shape.c * (shape.h * shape.w - rows * columns);
  return {.flops = 2 * outputs * static_cast<double>(shape.depth()),
          .bytes = tensor_bytes(problem) - static_cast<double>(unread * element_bytes(problem.type())),
          .shortcut_factor = static_cast<double>(shape.r * shape.s)};
}

std::vector<SuiteEntry> suites() {
  // ResNet-50's layers.
  const std::vector<std::string> layers{
      "c:3/h:224/w:224/k:64/r:7/s:7/stride:2/pad:3",  "c:64/h:56/w:56/k:64/r:3/s:3/stride:1/pad:1",
      "c:128/h:28/w:28/k:128/r:3/s:3/stride:1/pad:1", "c:256/h:14/w:14/k:256/r:3/s:3/stride:1/pad:1",
      "c:512/h:7/w:7/k:512/r:3/s:3/stride:1/pad:1",   "c:256/h:56/w:56/k:64/r:1/s:1/stride:1/pad:0"};
  std::vector<SuiteEntry> entries;
  const auto both_layouts = [&](Suite suite, const std::string& sizes, const std::vector<Precision>& precisions) {
    entries.push_back({suite, sizes, precisions});
    entries.push_back({suite, sizes + "/layout:nchw", precisions});
  };
  for (const std::string& layer : layers) both_layouts(Suite::standard, "n:32/" + layer, {fp32, tf32, fp16});
  both_layouts(Suite::standard, "n:1/" + layers[1], {fp32, tf32, fp16});
  // MobileNet's first and most repeated depthwise layers.
  for (const char* layer : {"n:32/c:32/h:112/w:112/k:32/r:3/s:3/stride:1/pad:1/groups:32",
                            "n:32/c:512/h:14/w:14/k:512/r:3/s:3/stride:1/pad:1/groups:512"}) {
    both_layouts(Suite::standard, layer, {fp32, fp16});
  }
  entries.push_back({Suite::quick, "n:1/" + layers[1], {fp32, fp16}});
  entries.push_back({Suite::quick, "n:32/" + layers[3], {fp32, fp16}});
  for (const std::string& layer : layers) {
    both_layouts(Suite::full, "n:32/" + layer, {bf16});
    for (const char* batch : {"n:1/", "n:8/", "n:128/"}) entries.push_back({Suite::full, batch + layer, {fp32, fp16}});
  }
  for (const char* sizes : {"n:32/c:128/h:56/w:56/k:128/r:3/s:3/stride:1/pad:1/groups:32",
                            "n:8/c:256/h:33/w:33/k:256/r:3/s:3/stride:1/pad:6/dilation:6"}) {
    entries.push_back({Suite::full, sizes, {fp32, fp16}});
  }
  both_layouts(Suite::edge, "n:3/c:5/h:13/w:17/k:7/r:3/s:5/stride:2x1/pad:1x2", {});
  for (const char* sizes :
       {"n:1/c:1/h:1/w:1/k:1/r:1/s:1/stride:1/pad:0", "n:2/c:3/h:31/w:29/k:67/r:7/s:7/stride:2/pad:3",
        "n:2/c:40/h:11/w:9/k:136/r:3/s:3/stride:1/pad:1",
        "n:2/c:8/h:15/w:14/k:8/r:3/s:2/stride:1x3/pad:2x0/dilation:2x3",
        "n:2/c:12/h:9/w:7/k:18/r:3/s:3/stride:1/pad:1/groups:3",
        "n:1/c:16/h:10/w:10/k:16/r:3/s:3/stride:2/pad:1/groups:16",
        "n:2/c:37/h:7/w:41/k:37/r:2/s:3/stride:1/pad:3x1/dilation:2/groups:37",
        "n:3/c:3/h:9/w:5/k:3/r:3/s:3/stride:1x3/pad:1/groups:3", "n:5/c:272/h:5/w:6/k:20/r:1/s:1/stride:2/pad:0"}) {
    both_layouts(Suite::edge, sizes, {fp32, fp16});
  }
  // Pointwise layers with whole vectors of pixels, and depthwise filters of each height that has a kernel.
  for (const char* sizes :
       {"n:3/c:72/h:10/w:20/k:200/r:1/s:1/stride:1/pad:0", "n:7/c:24/h:5/w:8/k:13/r:1/s:1/stride:1/pad:0",
        "n:2/c:44/h:17/w:9/k:44/r:7/s:7/stride:1/pad:3/groups:44",
        "n:3/c:36/h:9/w:11/k:36/r:3/s:3/stride:1/pad:1/groups:36",
        "n:2/c:12/h:10/w:13/k:12/r:9/s:9/stride:1/pad:4/groups:12",
        "n:2/c:8/h:8/w:7/k:8/r:5/s:4/stride:1/pad:1x2/groups:8"}) {
    both_layouts(Suite::edge, sizes, {fp32, fp16});
  }
  // A pointwise layer with so few pixels that its product is skinny.
  entries.push_back({Suite::edge, "n:1/c:136/h:5/w:7/k:200/r:1/s:1/stride:1/pad:0", {fp16, bf16}});
  // Depthwise layers with patches that overhang the image.
  for (const char* sizes : {"n:2/c:36/h:9/w:12/k:36/r:3/s:3/stride:1/pad:1/groups:36",
                            "n:3/c:20/h:11/w:20/k:20/r:5/s:5/stride:1/pad:2/groups:20",
                            "n:2/c:18/h:5/w:4/k:18/r:7/s:7/stride:1/pad:3/groups:18",
                            "n:3/c:10/h:3/w:6/k:10/r:5/s:5/stride:1/pad:2/groups:10",
                            "n:2/c:36/h:13/w:24/k:36/r:3/s:3/stride:2/pad:1/groups:36",
                            "n:3/c:20/h:18/w:8/k:20/r:5/s:5/stride:2/pad:2/groups:20",
                            "n:2/c:18/h:7/w:16/k:18/r:7/s:7/stride:2/pad:3/groups:18",
                            "n:3/c:12/h:6/w:9/k:12/r:3/s:3/stride:2/pad:1/groups:12",
                            "n:2/c:6/h:11/w:5/k:6/r:5/s:5/stride:2/pad:2/groups:6",
                            "n:3/c:10/h:9/w:7/k:10/r:7/s:7/stride:2/pad:3/groups:10"}) {
    both_layouts(Suite::edge, sizes, {fp32, fp16, bf16});
  }
  // Stride 1, for Winograd's algorithm and for taps that share their inputs.
  entries.push_back({Suite::edge, "n:3/c:96/h:21/w:30/k:100/r:3/s:3/stride:1/pad:0x2", {fp32, fp16}});
  entries.push_back({Suite::edge, "n:2/c:168/h:13/w:14/k:72/r:2/s:5/stride:1/pad:1x2", {bf16}});
  // Few tiles and many channels, which four and eight blocks share.
  entries.push_back({Suite::edge, "n:3/c:328/h:7/w:9/k:132/r:3/s:3/stride:1/pad:1", {fp16}});
  entries.push_back({Suite::edge, "n:1/c:536/h:6/w:5/k:72/r:3/s:2/stride:1/pad:1", {bf16}});
  // Enough channels for Hopper's tiles.
  for (const char* sizes : {"n:3/c:72/h:23/w:19/k:264/r:3/s:2/stride:2x1/pad:1x2/dilation:1x3",
                            "n:1/c:32/h:6/w:40/k:21/r:1/s:3/stride:1x3/pad:2x0",
                            "n:2/c:24/h:11/w:6/k:24/r:5/s:2/stride:1x2/pad:2x1/groups:24"}) {
    entries.push_back({Suite::edge, sizes, {fp16, bf16}});
  }
  for (const std::string pass : {"/pass:data", "/pass:filter"}) {
    for (const std::string& layer : std::span(layers).subspan(1)) {
      entries.push_back({Suite::models, ("n:32/" + layer).append(pass), {fp16}});
      entries.push_back({Suite::full, ("n:32/" + layer).append(pass)});
    }
    both_layouts(Suite::edge, "n:3/c:5/h:13/w:17/k:7/r:3/s:5/stride:2x1/pad:1x2" + pass, {});
    for (const char* sizes :
         {"n:1/c:1/h:1/w:1/k:1/r:1/s:1/stride:1/pad:0", "n:2/c:40/h:23/w:19/k:136/r:3/s:3/stride:1/pad:1",
          "n:2/c:12/h:15/w:14/k:18/r:3/s:2/stride:1x3/pad:2x0/dilation:2x3/groups:3",
          "n:5/c:16/h:5/w:6/k:16/r:1/s:1/stride:2/pad:0/groups:16"}) {
      both_layouts(Suite::edge, sizes + pass, {fp32, fp16});
    }
  }
  return entries;
}

std::string square_image(Index side) {
  return "n:1/c:16/h:" + std::to_string(side) + "/w:" + std::to_string(side) + "/k:16/r:3/s:3/stride:1/pad:1";
}

const RegisterOperation kConv([] {
  return Operation{
      .name = "conv",
      .order = 30,
      .keys = {{"n", 8},
               {"c", 256},
               {"h", 64},
               {"w", 64},
               {"k", 256},
               {"r", 7},
               {"s", 7},
               {.name = "stride", .random_limit = 3, .is_pair = true},
               {.name = "pad", .random_limit = 3, .minimum = 0, .is_pair = true},
               {.name = "dilation", .random_limit = 2, .fallback = 1, .is_pair = true},
               {"groups", 4, 1},
               {.name = "layout", .fallback = 0, .choices = {"nhwc", "nchw"}},
               {.name = "pass", .fallback = 0, .choices = {"forward", "data", "filter"}, .is_extension = true}},
      .precisions = {fp32, tf32, fp16, bf16},
      .tensors = tensors,
      .work = work,
      .reference = expect,
      .tolerance = single_pass_tolerance,
      .suites = suites,
      .ladder = Ladder{"h = w; one image, 16 channels in and out, 3x3", 2, 1024, square_image}};
});

}  // namespace
}  // namespace bench::conv
