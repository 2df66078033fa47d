// The own GEMM in fp32e, tf32 and fp8.
#pragma once

#include "kernels/matmul/fp32_product.hpp"
#include "kernels/sdk/implementation.hpp"

namespace bench::gemm {

/// For a problem whose tensors are fp32.
gpu::MatrixProduct fp32_product_of(const Setup& setup);

/// `strict` prepares the same product in fp32, which serves for fp32e and tf32 where it is faster or alone can run.
Launch prepare_other_precision(const Setup& setup, const std::function<Launch(const Setup&)>& strict);

}  // namespace bench::gemm
