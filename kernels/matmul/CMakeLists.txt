# The matrix products that several operations share. The plain ones are compiled here, once.
bench_implement(eigen eigen/packed_product.cpp)
bench_implement(cuda tiled/mma_product.cu tiled/simt_product.cu skinny/direct_mma.cu skinny/gemv_k_major.cu
                skinny/gemv_mn_major.cu)
bench_implement(hopper hopper/tensor_map.cpp hopper/wgmma_product.cu hopper/fp8_product.cu hopper/tf32_product.cu hopper/strict_product.cu
                emulated/product.cu emulated/tf32_pieces.cu skinny/swapped_wgmma.cu)
