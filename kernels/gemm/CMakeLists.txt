bench_operation(problem.cpp)
bench_implement(eigen eigen.cpp)
bench_implement(cuda cuda.cu ladder/naive.cu ladder/tiled.cu ladder/registers.cu)
bench_implement(cublas cublas.cpp)
