bench_operation(problem.cpp)
bench_implement(cuda cuda.cpp)
