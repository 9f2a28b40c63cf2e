// What is chosen and said for cards that are made up. These need the toolkit, and no card.
#include <gmock/gmock.h>

#include "app/machine/card.hpp"
#include "kernels/matmul/matmul.hpp"

namespace photofinish::test {
namespace {

using testing::HasSubstr;

constexpr kernels::CardSize gtx_1080{20, 48 << 10, 96 << 10, 0};
constexpr kernels::CardSize t4{40, 64 << 10, 64 << 10, 0};
constexpr kernels::CardSize h100{132, 227 << 10, 228 << 10, 1024};

TEST(OtherCards, HoldAsManyBlocksAsTheirSharedMemoryAllows) {
  EXPECT_EQ(h100.blocks_that_fit(50'000, 2), 2);
  EXPECT_EQ(h100.blocks_that_fit(57 << 10, 4), 3);
  EXPECT_EQ(t4.blocks_that_fit(50'000, 2), 1);
  EXPECT_EQ(gtx_1080.blocks_that_fit(50'000, 2), 0);
}

TEST(OtherCards, GetATileThatTheyCanHold) {
  bool some_need_more = false;
  for (int side = 64; side <= 16384; side += side / 8) {
    const MatmulShape shape{side, side, side};
    EXPECT_LE(kernels::matmul_tuned_shared_bytes(shape, gtx_1080), gtx_1080.block_shared_bytes) << side;
    some_need_more =
        some_need_more || kernels::matmul_tuned_shared_bytes(shape, h100) > gtx_1080.block_shared_bytes;
  }
  EXPECT_TRUE(some_need_more);
}

TEST(OtherCards, AreToldWhatWouldRunOnThem) {
  EXPECT_THAT(gpu::why_no_code(52, 12), HasSubstr("needs sm_60 or later"));
  EXPECT_THAT(gpu::why_no_code(61, 13), HasSubstr("build with CUDA 12"));
  EXPECT_THAT(gpu::why_no_code(61, 12), HasSubstr("build on this machine"));
}

}  // namespace
}  // namespace photofinish::test
