#include "app/workloads/matrix/product_check.hpp"

#include <gmock/gmock.h>

#include <bit>
#include <cmath>

#include "app/support/errors.hpp"
#include "app/workloads/matrix/matrices.hpp"
#include "cpu/matmul/matmul.hpp"

namespace photofinish {
namespace {

struct Product {
  Product(MatmulShape size, std::uint64_t seed)
      : shape(size), a(random_matrix(size.m, size.k, seed, 0)), b(random_matrix(size.k, size.n, seed, 1)) {}

  [[nodiscard]] std::vector<float> in_fp32() const {
    std::vector<float> c(row_start(shape.m, shape.n));
    cpu::matmul_plain(a, b, c, shape, cpu::Threads::one);
    return c;
  }

  [[nodiscard]] ProductCheck check() const { return {a, b, shape}; }

  MatmulShape shape;
  std::vector<float> a, b;
};

TEST(ProductCheck, KnowsAProductWorkedOutOnPaper) {
  const std::vector<float> a{1, 2, 3, 4, 5, 6};
  const std::vector<float> b{7, 8, 9, 10, 11, 12};
  const ProductCheck check(a, b, {2, 2, 3});
  EXPECT_EQ(check.judge(std::vector<float>{58, 64, 139, 154}).max_abs_error, 0);
  EXPECT_THAT([&] { return check.judge(std::vector<float>{58, 139, 64, 154}); },
              testing::ThrowsMessage<WrongAnswer>(testing::HasSubstr(
                  "2 of 4 values are wrong; the first, in row 0, column 1, is 139 and should be 64")));
}

TEST(ProductCheck, PassesTheLeastExactFp32OrderEvenWhereTermsCancel) {
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    const Product product({1, 1, 1 + static_cast<int>(seed % 500)}, seed);
    EXPECT_NO_THROW(std::ignore = product.check().judge(product.in_fp32())) << seed;
  }
  Product positive({16, 16, 70000}, 1);
  for (auto* matrix : {&positive.a, &positive.b}) {
    for (float& value : *matrix) value = std::abs(value);
  }
  EXPECT_NO_THROW(std::ignore = positive.check().judge(positive.in_fp32()));
}

TEST(ProductCheck, FailsTf32) {
  for (const int k : {1, 64, 4096, 65536}) {
    Product product({16, 16, k}, 1);
    const ProductCheck check = product.check();
    for (auto* matrix : {&product.a, &product.b}) {
      for (float& value : *matrix)
        value = std::bit_cast<float>((std::bit_cast<std::uint32_t>(value) + 0x1000) & ~0x1fffU);
    }
    EXPECT_THROW(std::ignore = check.judge(product.in_fp32()), WrongAnswer) << k;
  }
}

TEST(ProductCheck, FailsABiasThatEachElementAloneWouldPass) {
  const Product product({64, 64, 256}, 1);
  std::vector<float> c = product.in_fp32();
  for (float& value : c) value *= 1 + 3e-6F;
  EXPECT_THAT([&] { return product.check().judge(c); },
              testing::ThrowsMessage<WrongAnswer>(testing::HasSubstr("relative error")));
}

}  // namespace
}  // namespace photofinish
