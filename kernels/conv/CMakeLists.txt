bench_operation(problem.cpp reference.cpp)
bench_implement(eigen eigen.cpp eigen_depthwise.cpp eigen_gradients.cpp)
bench_implement(onednn onednn.cpp)
bench_implement(cuda cuda.cu cuda_depthwise.cu cuda_depthwise_patches.cu cuda_implicit_gemm.cu cuda_pointwise.cu
                cuda_winograd.cu)
bench_implement(hopper cuda_hopper.cu cuda_hopper_pointwise.cu cuda_shifted_rows.cu)
bench_implement(cudnn cudnn.cpp)
