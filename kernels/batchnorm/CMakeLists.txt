bench_operation(problem.cpp)
bench_implement(eigen eigen.cpp)
bench_implement(cuda cuda.cu)
bench_implement(cudnn cudnn.cpp)
