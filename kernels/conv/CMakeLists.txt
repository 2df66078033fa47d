bench_operation(problem.cpp)
bench_implement(eigen eigen.cpp eigen_depthwise.cpp)
bench_implement(cuda cuda_implicit_gemm.cu)
bench_implement(cudnn cudnn.cpp)
