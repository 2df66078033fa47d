#include "kernels/matmul/hopper/tensor_map.hpp"

#include <algorithm>
#include <array>

namespace bench::gpu {
namespace {

/// Calls a driver function that the runtime looks up. A module that linked the driver would not load without one.
template <class Function>
void call_driver(const char* name, auto... arguments) {
  void* function = nullptr;
  constexpr unsigned kFirstVersion = 12000;
  check(cudaGetDriverEntryPointByVersion(name, &function, kFirstVersion, cudaEnableDefault), name);
  if (function == nullptr) throw Unsupported(std::string("the driver lacks ") + name);
  if (const CUresult status = reinterpret_cast<Function*>(function)(arguments...); status != CUDA_SUCCESS)
    throw std::runtime_error(std::string(name) + ": driver error " + std::to_string(status));
}

template <class Field>
auto fields(auto... values) {
  return std::array{static_cast<Field>(values)...};
}

/// `sizes` start with the innermost axis. A map ignores the entries beyond its rank.
CUtensorMap map_tiles(const void* data, CUtensorMapDataType type, int element_bytes, unsigned rank,
                      std::array<cuuint64_t, 3> sizes, int tile_rows) {
  CUtensorMap map{};
  call_driver<decltype(cuTensorMapEncodeTiled)>(
      "cuTensorMapEncodeTiled", &map, type, rank, const_cast<void*>(data), sizes.data(),
      fields<cuuint64_t>(sizes[0] * element_bytes, sizes[0] * sizes[1] * element_bytes).data(),
      fields<cuuint32_t>(kTmaRowBytes / element_bytes, tile_rows, 1).data(), fields<cuuint32_t>(1, 1, 1).data(),
      CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
      CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

}  // namespace

CUtensorMap map_matrix(const void* data, int element_bytes, Index rows, Index columns, int tile_rows) {
  const auto narrow_type = element_bytes == 1 ? CU_TENSOR_MAP_DATA_TYPE_UINT8 : CU_TENSOR_MAP_DATA_TYPE_UINT16;
  return map_tiles(data, element_bytes == 4 ? CU_TENSOR_MAP_DATA_TYPE_TFLOAT32 : narrow_type, element_bytes, 2,
                   fields<cuuint64_t>(columns, rows, 1), tile_rows);
}

CUtensorMap map_strict_matrix(const float* data, Index rows, Index columns, int tile_rows) {
  return map_tiles(data, CU_TENSOR_MAP_DATA_TYPE_UINT32, sizeof(float), 2, fields<cuuint64_t>(columns, rows, 1),
                   tile_rows);
}

CUtensorMap map_output(void* data, int element_bytes, Index count, Index rows, Index columns, int tile_rows) {
  return map_tiles(data, element_bytes == 4 ? CU_TENSOR_MAP_DATA_TYPE_UINT32 : CU_TENSOR_MAP_DATA_TYPE_UINT16,
                   element_bytes, 3, fields<cuuint64_t>(columns, rows, count), tile_rows);
}

bool Im2colShape::can_be_mapped() const {
  constexpr Index kMostStride = 8;
  constexpr Index kMostCorner = 127;
  return std::max(stride.height, stride.width) <= kMostStride &&
         std::max({pad.height, pad.width, reach.height, reach.width}) <= kMostCorner;
}

CUtensorMap map_im2col(const void* data, const Im2colShape& shape, int tile_pixels) {
  constexpr int kElementBytes = 2;
  const auto [n, h, w, c, stride, pad, reach] = shape;
  const Index pixel_bytes = c * kElementBytes;
  CUtensorMap map{};
  // The two corners bound where a filter's first tap may lie. Like the sizes, they start with the innermost axis.
  call_driver<decltype(cuTensorMapEncodeIm2col)>(
      "cuTensorMapEncodeIm2col", &map, CU_TENSOR_MAP_DATA_TYPE_UINT16, 4, const_cast<void*>(data),
      fields<cuuint64_t>(c, w, h, n).data(),
      fields<cuuint64_t>(pixel_bytes, w * pixel_bytes, h * w * pixel_bytes).data(),
      fields<int>(-pad.width, -pad.height).data(),
      fields<int>(pad.width - reach.width, pad.height - reach.height).data(), kTmaRowBytes / kElementBytes, tile_pixels,
      fields<cuuint32_t>(1, stride.width, stride.height, 1).data(), CU_TENSOR_MAP_INTERLEAVE_NONE,
      CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

}  // namespace bench::gpu
