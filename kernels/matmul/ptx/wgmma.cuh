// The instructions of Hopper's tensor cores (wgmma). A warpgroup, which is four consecutive warps, queues asynchronous
// products whose operands are in shared memory and whose accumulators are in registers. Needs sm_90a.
#pragma once

#include "kernels/backends/cuda/kernel.cuh"

namespace bench::gpu::ptx {

/// Must come before the first wgmma, and again after any other use of the accumulators.
__device__ __forceinline__ void wgmma_fence() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }

__device__ __forceinline__ void wgmma_commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

template <int kStillPending>
__device__ __forceinline__ void wgmma_wait() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(kStillPending) : "memory");
}

// The instruction names every accumulator register, so these macros spell the lists out.
#define BENCH_FLOAT4(i) "+f"(sums[i].x), "+f"(sums[i].y), "+f"(sums[i].z), "+f"(sums[i].w)
#define BENCH_4_FLOAT4S(i) BENCH_FLOAT4(i), BENCH_FLOAT4((i) + 1), BENCH_FLOAT4((i) + 2), BENCH_FLOAT4((i) + 3)
#define BENCH_8_FLOAT4S(i) BENCH_4_FLOAT4S(i), BENCH_4_FLOAT4S((i) + 4)
#define BENCH_TEN(t) "%" #t "0,%" #t "1,%" #t "2,%" #t "3,%" #t "4,%" #t "5,%" #t "6,%" #t "7,%" #t "8,%" #t "9,"
#define BENCH_THIRTY(a, b, c) BENCH_TEN(a) BENCH_TEN(b) BENCH_TEN(c)
// Expands FORM(columns, the accumulators' names, the numbers of the seven operands after them, the accumulators).
#define BENCH_FOR_COLUMNS(FORM)                                                                                        \
  if constexpr (kColumns == 8) {                                                                                       \
    FORM(8, "%0,%1,%2,%3", 4, 5, 6, 7, 8, 9, 10, BENCH_FLOAT4(0))                                                      \
  } else if constexpr (kColumns == 16) {                                                                               \
    FORM(16, "%0,%1,%2,%3,%4,%5,%6,%7", 8, 9, 10, 11, 12, 13, 14, BENCH_FLOAT4(0), BENCH_FLOAT4(1))                    \
  } else if constexpr (kColumns == 32) {                                                                               \
    FORM(32, BENCH_TEN() "%10,%11,%12,%13,%14,%15", 16, 17, 18, 19, 20, 21, 22, BENCH_4_FLOAT4S(0))                    \
  } else if constexpr (kColumns == 64) {                                                                               \
    FORM(64, BENCH_THIRTY(, 1, 2) "%30,%31", 32, 33, 34, 35, 36, 37, 38, BENCH_8_FLOAT4S(0))                           \
  } else if constexpr (kColumns == 96) {                                                                               \
    FORM(96, BENCH_THIRTY(, 1, 2) BENCH_TEN(3) "%40,%41,%42,%43,%44,%45,%46,%47", 48, 49, 50, 51, 52, 53, 54,          \
         BENCH_8_FLOAT4S(0), BENCH_4_FLOAT4S(8))                                                                       \
  } else if constexpr (kColumns == 112) {                                                                              \
    FORM(112, BENCH_THIRTY(, 1, 2) BENCH_TEN(3) BENCH_TEN(4) "%50,%51,%52,%53,%54,%55", 56, 57, 58, 59, 60, 61, 62,    \
         BENCH_8_FLOAT4S(0), BENCH_4_FLOAT4S(8), BENCH_FLOAT4(12), BENCH_FLOAT4(13))                                   \
  } else if constexpr (kColumns == 128) {                                                                              \
    FORM(128, BENCH_THIRTY(, 1, 2) BENCH_THIRTY(3, 4, 5) "%60,%61,%62,%63", 64, 65, 66, 67, 68, 69, 70,                \
         BENCH_8_FLOAT4S(0), BENCH_8_FLOAT4S(8))                                                                       \
  } else if constexpr (kColumns == 144) {                                                                              \
    FORM(144, BENCH_THIRTY(, 1, 2) BENCH_THIRTY(3, 4, 5) BENCH_TEN(6) "%70,%71", 72, 73, 74, 75, 76, 77, 78,           \
         BENCH_8_FLOAT4S(0), BENCH_8_FLOAT4S(8), BENCH_FLOAT4(16), BENCH_FLOAT4(17))                                   \
  } else if constexpr (kColumns == 160) {                                                                              \
    FORM(160, BENCH_THIRTY(, 1, 2) BENCH_THIRTY(3, 4, 5) BENCH_TEN(6) "%70,%71,%72,%73,%74,%75,%76,%77,%78,%79", 80,   \
         81, 82, 83, 84, 85, 86, BENCH_8_FLOAT4S(0), BENCH_8_FLOAT4S(8), BENCH_4_FLOAT4S(16))                          \
  } else if constexpr (kColumns == 176) {                                                                              \
    FORM(176, BENCH_THIRTY(, 1, 2) BENCH_THIRTY(3, 4, 5) BENCH_TEN(6) BENCH_TEN(7) "%80,%81,%82,%83,%84,%85,%86,%87",  \
         88, 89, 90, 91, 92, 93, 94, BENCH_8_FLOAT4S(0), BENCH_8_FLOAT4S(8), BENCH_4_FLOAT4S(16), BENCH_FLOAT4(20),    \
         BENCH_FLOAT4(21))                                                                                             \
  } else if constexpr (kColumns == 192) {                                                                              \
    FORM(192, BENCH_THIRTY(, 1, 2) BENCH_THIRTY(3, 4, 5) BENCH_THIRTY(6, 7, 8) "%90,%91,%92,%93,%94,%95", 96, 97, 98,  \
         99, 100, 101, 102, BENCH_8_FLOAT4S(0), BENCH_8_FLOAT4S(8), BENCH_8_FLOAT4S(16))                               \
  } else if constexpr (kColumns == 208) {                                                                              \
    FORM(208, BENCH_THIRTY(, 1, 2) BENCH_THIRTY(3, 4, 5) BENCH_THIRTY(6, 7, 8) BENCH_TEN(9) "%100,%101,%102,%103",     \
         104, 105, 106, 107, 108, 109, 110, BENCH_8_FLOAT4S(0), BENCH_8_FLOAT4S(8), BENCH_8_FLOAT4S(16),               \
         BENCH_FLOAT4(24), BENCH_FLOAT4(25))                                                                           \
  } else if constexpr (kColumns == 224) {                                                                              \
    FORM(224, BENCH_THIRTY(, 1, 2) BENCH_THIRTY(3, 4, 5) BENCH_THIRTY(6, 7, 8) BENCH_TEN(9) BENCH_TEN(10) "%110,%111", \
         112, 113, 114, 115, 116, 117, 118, BENCH_8_FLOAT4S(0), BENCH_8_FLOAT4S(8), BENCH_8_FLOAT4S(16),               \
         BENCH_4_FLOAT4S(24))                                                                                          \
  } else {                                                                                                             \
    static_assert(kColumns == 256);                                                                                    \
    FORM(256,                                                                                                          \
         BENCH_THIRTY(, 1, 2) BENCH_THIRTY(3, 4, 5) BENCH_THIRTY(6, 7, 8)                                              \
             BENCH_THIRTY(9, 10, 11) "%120,%121,%122,%123,%124,%125,%126,%127",                                        \
         128, 129, 130, 131, 132, 133, 134, BENCH_8_FLOAT4S(0), BENCH_8_FLOAT4S(8), BENCH_8_FLOAT4S(16),               \
         BENCH_8_FLOAT4S(24))                                                                                          \
  }
// Only the 16-bit types take `layouts`; the others must be K-major. The rest are the operands, as asm lists them.
#define BENCH_FOR_ELEMENT(columns, operands, layouts, ...)                                                            \
  if constexpr (std::is_same_v<Element, __half>) {                                                                    \
    asm volatile("wgmma.mma_async.sync.aligned.m64n" #columns "k16.f32.f16.f16 " operands layouts ";" : __VA_ARGS__); \
  } else if constexpr (std::is_same_v<Element, __nv_bfloat16>) {                                                      \
    asm volatile("wgmma.mma_async.sync.aligned.m64n" #columns "k16.f32.bf16.bf16 " operands layouts ";"               \
                 : __VA_ARGS__);                                                                                      \
  } else if constexpr (std::is_same_v<Element, float>) {                                                              \
    asm volatile("wgmma.mma_async.sync.aligned.m64n" #columns "k8.f32.tf32.tf32 " operands ";" : __VA_ARGS__);        \
  } else {                                                                                                            \
    asm volatile("wgmma.mma_async.sync.aligned.m64n" #columns "k32.f32.e4m3.e4m3 " operands ";" : __VA_ARGS__);       \
  }
#define BENCH_FROM_SHARED(columns, names, left, right, adds, left_layout, right_layout, sixth, seventh, ...)  \
  BENCH_FOR_ELEMENT(columns, "{" names "}, %" #left ", %" #right ", %" #adds ", 1, 1",                        \
                    ", %" #left_layout ", %" #right_layout, __VA_ARGS__ : "l"(a), "l"(b), "n"(kAdds ? 1 : 0), \
                    "n"(kLeftIsKMajor ? 0 : 1), "n"(kRightIsKMajor ? 0 : 1))
#define BENCH_FROM_REGISTERS(columns, names, a0, a1, a2, a3, right, adds, right_layout, ...)                      \
  BENCH_FOR_ELEMENT(columns, "{" names "}, {%" #a0 ",%" #a1 ",%" #a2 ",%" #a3 "}, %" #right ", %" #adds ", 1, 1", \
                    ", %" #right_layout, __VA_ARGS__ : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "l"(b),            \
                    "n"(kAdds ? 1 : 0), "n"(kRightIsKMajor ? 0 : 1))

// NOLINTBEGIN(bugprone-branch-clone): it does not compare the text of instructions.
/// sums[64,kColumns] += a[64,depth] · b[depth,kColumns] from two operand descriptors, or = without kAdds. The depth is
/// 32 bytes of Element, and float is multiplied as tf32. Each warp gets 16 of the rows, as 16×8 fragments with the
/// layout of mma.sync.
template <class Element, int kColumns, bool kLeftIsKMajor, bool kRightIsKMajor, bool kAdds = true>
__device__ __forceinline__ void wgmma(float4* sums, std::uint64_t a, std::uint64_t b) {
  static_assert(sizeof(Element) == 2 || (kLeftIsKMajor && kRightIsKMajor));
  BENCH_FOR_COLUMNS(BENCH_FROM_SHARED)
}

/// The same with a in registers, in the layout of mma.sync. They must not change until the product has been waited for.
template <class Element, int kColumns, bool kRightIsKMajor, bool kAdds = true>
__device__ __forceinline__ void wgmma_from_registers(float4* sums, uint4 a, std::uint64_t b) {
  static_assert(sizeof(Element) == 2 || kRightIsKMajor);
  BENCH_FOR_COLUMNS(BENCH_FROM_REGISTERS)
}

// NOLINTEND(bugprone-branch-clone)

/// Keeps the compiler from moving a use of the accumulators across this point. It cannot see that a wgmma in flight
/// still writes them.
template <int kAccumulators>
__device__ __forceinline__ void fence_accumulators(float4 (&sums)[kAccumulators]) {
#pragma unroll
  for (int i = 0; i < kAccumulators; ++i) asm volatile("" : BENCH_FLOAT4(i)::"memory");
}

#undef BENCH_FROM_REGISTERS
#undef BENCH_FROM_SHARED
#undef BENCH_FOR_ELEMENT
#undef BENCH_FOR_COLUMNS
#undef BENCH_THIRTY
#undef BENCH_TEN
#undef BENCH_8_FLOAT4S
#undef BENCH_4_FLOAT4S
#undef BENCH_FLOAT4

/// A whole warpgroup changes its share of the block's registers, so that producers can give theirs to consumers.
template <int kRegisters>
__device__ __forceinline__ void give_up_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(kRegisters));
}

template <int kRegisters>
__device__ __forceinline__ void take_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(kRegisters));
}

/// The descriptor of an operand in swizzled rows of 128 bytes. For an MN-major operand, `tile_bytes` is the distance
/// from one tile of 64 lines to the next.
__device__ __forceinline__ std::uint64_t describe_operand(unsigned address, unsigned tile_bytes) {
  constexpr std::uint64_t kSwizzled = std::uint64_t{1} << 62U;
  constexpr std::uint64_t kEightRowsApart = std::uint64_t{1024 / 16} << 32U;
  constexpr unsigned kWithinBlock = 0x3ffff;  // The higher bits of an address name the cluster's block.
  return kSwizzled | kEightRowsApart | (tile_bytes / 16 << 16U) | (address & kWithinBlock) / 16;
}

}  // namespace bench::gpu::ptx
