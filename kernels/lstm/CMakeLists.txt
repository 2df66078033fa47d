bench_implement(cuda cuda_layer.cu cuda_projection.cu cuda_cluster.cu cuda_polled.cu cuda_step.cu)
bench_implement(hopper cuda_pipelined.cu)
bench_implement(cublas cublas.cu)
