// Hopper's wgmma: four warps multiply 64×16 by 16×N straight from shared memory, and run on while it works.
#pragma once

#include "kernels/matmul/tensor/tma.cuh"

namespace photofinish::kernels {

/// Where an operand lies: its address, and the distance between boxes side by side, in units of 16 bytes.
__device__ __forceinline__ uint32_t describe_operand(const void* first, int box_bytes) {
  return (shared_address(first) & 0x3ffff) >> 4 | box_bytes >> 4 << 16;
}

/// With what is the same for all: the distance between eights of rows, and the flag for the 128-byte swizzle.
__device__ __forceinline__ uint64_t in_full(uint32_t operand) {
  return operand | uint64_t(swizzle_bytes >> 4) << 32 | 1ULL << 62;
}

// PTX wants every register by name. The sums come after the two operands and the flag.
#define NAMES_16 "%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18"
#define NAMES_32 NAMES_16 ",%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34"
#define NAMES_36 NAMES_32 ",%35,%36,%37,%38"
#define NAMES_40 NAMES_36 ",%39,%40,%41,%42"
#define NAMES_44 NAMES_40 ",%43,%44,%45,%46"
#define NAMES_48 NAMES_44 ",%47,%48,%49,%50"
#define NAMES_52 NAMES_48 ",%51,%52,%53,%54"
#define NAMES_56 NAMES_52 ",%55,%56,%57,%58"
#define NAMES_60 NAMES_56 ",%59,%60,%61,%62"
#define NAMES_64 NAMES_60 ",%63,%64,%65,%66"
#define NAMES_68 NAMES_64 ",%67,%68,%69,%70"
#define NAMES_72 NAMES_68 ",%71,%72,%73,%74"
#define NAMES_76 NAMES_72 ",%75,%76,%77,%78"
#define NAMES_80 NAMES_76 ",%79,%80,%81,%82"
#define NAMES_84 NAMES_80 ",%83,%84,%85,%86"
#define NAMES_88 NAMES_84 ",%87,%88,%89,%90"
#define NAMES_92 NAMES_88 ",%91,%92,%93,%94"
#define NAMES_96 NAMES_92 ",%95,%96,%97,%98"
#define NAMES_100 NAMES_96 ",%99,%100,%101,%102"
#define NAMES_104 NAMES_100 ",%103,%104,%105,%106"
#define NAMES_108 NAMES_104 ",%107,%108,%109,%110"
#define NAMES_112 NAMES_108 ",%111,%112,%113,%114"
#define NAMES_116 NAMES_112 ",%115,%116,%117,%118"
#define NAMES_120 NAMES_116 ",%119,%120,%121,%122"
#define NAMES_124 NAMES_120 ",%123,%124,%125,%126"
#define NAMES_128 NAMES_124 ",%127,%128,%129,%130"
#define FOUR(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define SUMS_16 FOUR(0), FOUR(4), FOUR(8), FOUR(12)
#define SUMS_32 SUMS_16, FOUR(16), FOUR(20), FOUR(24), FOUR(28)
#define SUMS_36 SUMS_32, FOUR(32)
#define SUMS_40 SUMS_36, FOUR(36)
#define SUMS_44 SUMS_40, FOUR(40)
#define SUMS_48 SUMS_44, FOUR(44)
#define SUMS_52 SUMS_48, FOUR(48)
#define SUMS_56 SUMS_52, FOUR(52)
#define SUMS_60 SUMS_56, FOUR(56)
#define SUMS_64 SUMS_60, FOUR(60)
#define SUMS_68 SUMS_64, FOUR(64)
#define SUMS_72 SUMS_68, FOUR(68)
#define SUMS_76 SUMS_72, FOUR(72)
#define SUMS_80 SUMS_76, FOUR(76)
#define SUMS_84 SUMS_80, FOUR(80)
#define SUMS_88 SUMS_84, FOUR(84)
#define SUMS_92 SUMS_88, FOUR(88)
#define SUMS_96 SUMS_92, FOUR(92)
#define SUMS_100 SUMS_96, FOUR(96)
#define SUMS_104 SUMS_100, FOUR(100)
#define SUMS_108 SUMS_104, FOUR(104)
#define SUMS_112 SUMS_108, FOUR(108)
#define SUMS_116 SUMS_112, FOUR(112)
#define SUMS_120 SUMS_116, FOUR(116)
#define SUMS_124 SUMS_120, FOUR(120)
#define SUMS_128 SUMS_124, FOUR(124)
// The last four numbers: neither operand is negated, and which of them has rows that do not run along K.
#define WGMMA(n, count, type, across_k)                                                            \
  if constexpr (Count == count)                                                                    \
  asm volatile("{ .reg .pred add; setp.ne.b32 add, %2, 0;\nwgmma.mma_async.sync.aligned.m64n" #n   \
               "k16.f32." type "." type " {" NAMES_##count "}, %0, %1, add, 1, 1, " across_k "; }" \
               : "+l"(left), "+l"(right), "+r"(adds), SUMS_##count)
#define WGMMA_OF(type)           \
  WGMMA(64, 32, type, "0, 1");   \
  WGMMA(128, 64, type, "0, 1");  \
  WGMMA(192, 96, type, "0, 1");  \
  WGMMA(256, 128, type, "0, 1"); \
  WGMMA(32, 16, type, "1, 0");   \
  WGMMA(72, 36, type, "1, 0");   \
  WGMMA(80, 40, type, "1, 0");   \
  WGMMA(88, 44, type, "1, 0");   \
  WGMMA(96, 48, type, "1, 0");   \
  WGMMA(104, 52, type, "1, 0");  \
  WGMMA(112, 56, type, "1, 0");  \
  WGMMA(120, 60, type, "1, 0");  \
  WGMMA(136, 68, type, "1, 0");  \
  WGMMA(144, 72, type, "1, 0");  \
  WGMMA(152, 76, type, "1, 0");  \
  WGMMA(160, 80, type, "1, 0");  \
  WGMMA(168, 84, type, "1, 0");  \
  WGMMA(176, 88, type, "1, 0");  \
  WGMMA(184, 92, type, "1, 0");  \
  WGMMA(200, 100, type, "1, 0"); \
  WGMMA(208, 104, type, "1, 0"); \
  WGMMA(216, 108, type, "1, 0"); \
  WGMMA(224, 112, type, "1, 0"); \
  WGMMA(232, 116, type, "1, 0"); \
  WGMMA(240, 120, type, "1, 0"); \
  WGMMA(248, 124, type, "1, 0")

/// Starts a product that is added to the sums, or replaces them. Turned, it is that of the transposes.
template <class Number, bool Turned, int Count>
__device__ __forceinline__ void start_product(float (&sums)[Count], uint32_t a, uint32_t b, bool add) {
  static_assert(Turned == (Count % 32 != 0), "WGMMA_OF has no such form");
  uint64_t left = in_full(Turned ? b : a), right = in_full(Turned ? a : b);
  int adds = add;
  if constexpr (std::is_same_v<Number, Bfloat16>) {
    WGMMA_OF("bf16");
  } else {
    WGMMA_OF("f16");
  }
}

/// Products are started in groups, between these two.
__device__ __forceinline__ void open_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
__device__ __forceinline__ void close_products() {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

template <int PendingGroups>
__device__ __forceinline__ void wait_for_products() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(PendingGroups) : "memory");
}

/// A whole warpgroup calls these, with the number of registers that each thread is to have. Taking waits
/// until others of the block have given up enough.
template <int Count>
__device__ __forceinline__ void give_up_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Count));
}
template <int Count>
__device__ __forceinline__ void take_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Count));
}

/// The compiler cannot see sums change in the background. This keeps their uses on the right side of a wait.
template <int Products, int Count>
__device__ __forceinline__ void pin_in_place(float (&sums)[Products][Count]) {
#pragma unroll
  for (int i = 0; i < Products * Count; ++i) asm volatile("" : "+f"(sums[i / Count][i % Count])::"memory");
}

}  // namespace photofinish::kernels
