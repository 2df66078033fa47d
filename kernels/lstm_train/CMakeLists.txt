bench_implement(cuda cuda.cu cuda_backward.cu)
bench_implement(hopper cuda_pipelined.cu)
