// The products in fp8, tf32 and emulated fp32. They need Hopper, and rows of c that are whole 16-byte vectors; without
// either, a list of candidates is empty.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp8.h>

#include "kernels/matmul/fp32_product.hpp"
#include "kernels/matmul/tensor_core_product.hpp"

namespace bench::gpu {

/// c = scale · a · b, with both operands K-major.
std::vector<Candidate> fp8_products(const Setup& setup, const TensorCoreProduct<__nv_fp8_e4m3, __nv_bfloat16>& product,
                                    float scale);

/// a is K-major.
std::vector<Candidate> tf32_products(const Setup& setup, const TensorCoreProduct<float>& product);

/// Whether the two below take the product.
bool can_emulate(const MatrixProduct& product);

/// fp32 from three fp16 products. Each call checks its data, and runs the strict product where that would err more.
Launch prepare_emulated(const Setup& setup, const std::string& label, const MatrixProduct& product);

/// fp32 from three tf32 products. Half as fast, and with twice the workspace, but accurate on any data.
Launch prepare_in_tf32_pieces(const Setup& setup, const std::string& label, const MatrixProduct& product);

}  // namespace bench::gpu
