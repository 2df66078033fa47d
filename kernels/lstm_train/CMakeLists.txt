bench_operation(problem.cpp reference.cpp)
bench_implement(eigen eigen.cpp)
bench_implement(cuda cuda.cu cuda_backward.cu)
bench_implement(cudnn cudnn.cu)
