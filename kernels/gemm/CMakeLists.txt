bench_operation(problem.cpp)
bench_implement(eigen eigen.cpp)
bench_implement(cuda cuda.cpp)
bench_implement(cublas cublas.cpp)
