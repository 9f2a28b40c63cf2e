// What is tried first for a kernel, and how that is written as a --call. None of it needs a compiler.
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "app/user/kernels/launch_line.hpp"
#include "app/user/kernels/probes.hpp"
#include "app/user/kernels/sanitizer.hpp"
#include "tests/helpers/cases.hpp"

namespace photofinish::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr user::PtxTraits flat{.thread_y = false, .block_y = false};

/// `names` are the parameters' as a file has them.
std::vector<std::string> calls_of(const char* workload, const std::string& types, const std::string& names,
                                  user::PtxTraits traits = {}) {
  const Workload declaration = workload_named(workload);
  const DeclaredCase declared =
      declare(declaration, {user::round_size(declare(declaration, {}).size.size())});
  const user::CallScope scope(declared);
  user::Callee callee{
      .kernel = {.declaration = user::parse_declaration("k(" + types + ")"), .traits = traits},
      .block = scope.default_block(),
      .block_is_set = false};
  std::vector<user::Parameter>& parameters = callee.kernel.declaration.parameters;
  const auto typed =
      user::parameter_names(user::tokens_of("void k(" + names + ") {}"), "k", parameters.size());
  for (std::size_t i = 0; i < typed.size(); ++i) parameters[i].name = typed[i];
  std::vector<std::string> options;
  for (const user::CandidateCall& candidate : user::candidate_calls(callee, scope))
    options.push_back(user::as_options(user::proposal_for(callee, candidate, scope)));
  return options;
}

TEST(Signatures, AreReadFromDemangledNames) {
  const user::Declaration kernel = user::parse_declaration(
      "void a::(anonymous namespace)::constant<16, (mode)1>(float const*, float* restrict, std::pair<int, "
      "int>, a::constants const*)");
  EXPECT_EQ(kernel.name, "a::constant<16, (mode)1>");
  EXPECT_EQ(kernel.plain_name(), "constant");
  using testing::FieldsAre;
  EXPECT_THAT(
      kernel.parameters,
      ElementsAre(FieldsAre("float*", true, "", ""), FieldsAre("float*", false, "", ""),
                  FieldsAre("std::pair<int, int>", false, "", ""), FieldsAre("a::constants*", true, "", "")));
  EXPECT_EQ(user::parse_declaration("void constant_blur<5>(int)").name, "constant_blur<5>");
  EXPECT_TRUE(user::parse_declaration("empty()").parameters.empty());
}

TEST(SourceText, GivesNamesAndNumbers) {
  const user::Tokens text = user::tokens_of(
      "// k(int no) {\n#define TILE (16)\nconst int n = 1 << 20, m = 3u; int x = 7;\nvoid k(int, float*);\n"
      "void k(int /* a, b */ Rows, const pair<int, int> both[2]) { k(1, 2); }");
  EXPECT_THAT(user::parameter_names(text, "k", 2), ElementsAre("rows", "both"));
  EXPECT_THAT(user::named_numbers(text), ElementsAre(16, 1 << 20, 3));
}

TEST(LaunchLines, AreReadWithTheirConstants) {
  const auto launch_in = [](const std::string& text, const user::Defines& defines = {}) -> std::string {
    const user::Tokens tokens = user::tokens_of(text);
    const auto launch = user::read_launch_line(tokens, "k", defines);
    if (!launch) return "none";
    return fmt::format("{} {}{} {}", fmt::join(launch->block, "x"),
                       fmt::join(launch->grid.value_or(user::Dim3{}), "x"),
                       launch->grid_is_literal ? "!" : "", launch->shared_bytes.value_or(-1));
  };
  EXPECT_EQ(launch_in("k<<<1024, 256>>>(a);"), "256x1x1 1024x1x1! 0");
  EXPECT_EQ(
      launch_in("#define T 10\nvoid f(int n) { dim3 grid(n / T), block(T, T * 2); k<8><<<grid, block, T * "
                "sizeof(float)>>>(); }"),
      "10x20x1 0x0x0 40");
  EXPECT_EQ(launch_in("const int n = 1 << 10; dim3 b; b.x = 32; b.y = 4; dim3 g = dim3((n + b.x - 1) / b.x); "
                      "puts(\"b = 1\"); k << <g, b >> > ();"),
            "32x4x1 32x1x1 0");
  EXPECT_EQ(launch_in("#ifndef T\n#define T 8\n#endif\nk<<<1, dim3{T, T}>>>();", {{"T", "4"}}),
            "4x4x1 1x1x1! 0");
  for (const char* before : {R"(puts("a \"b\" /* c");)", R"(if (c == '"') {})", "puts(R\"(\n t = 2; )\");"})
    EXPECT_EQ(launch_in(fmt::format("int t = 1'024; {} k<<<1, t>>>();", before)), "1024x1x1 1x1x1! 0")
        << before;
  EXPECT_EQ(launch_in("#define T \\\r\n  8 * \\\n 4\nk<<<1, T>>>();"), "32x1x1 1x1x1! 0");
  for (const char* unknown :
       {"void g() { int t = 8; } void f(int t) { k<<<1, t>>>(); }", "int t = t + 1; k<<<1, t>>>();",
        "int t = 8; t = atoi(s); k<<<1, t>>>();", "other<<<1, 2>>>();", "k<<<", "k<<<1, >>>", "k<"})
    EXPECT_EQ(launch_in(unknown), "none") << unknown;
}

TEST(PtxTraits, AreReadFromPtx) {
  const std::string ptx =
      ".extern .shared .align 16 .b8 tile[];\n.visible .entry one(\n)\n.maxntid 128, 1, 1\n{\n mov %r1, "
      "%tid.x; mov %r2, %ctaid.y; mov %r3, tile;\n}\n"
      ".visible .entry two(\n)\n{\n{add.f16 %h1, %h2, %h3;\n}\n mov %r1, %tid.y; mov %r2, %nctaid.x;\n}\n";
  EXPECT_THAT(user::traits_of(ptx, "one"),
              testing::FieldsAre(true, false, false, true, false, true, 128, false, false));
  EXPECT_THAT(user::traits_of(ptx, "two"),
              testing::FieldsAre(false, true, false, false, true, false, 0, false, false));
}

TEST(CandidateCalls, OfAProduct) {
  const char* pointers = "float const*, float const*, float*";
  EXPECT_EQ(
      calls_of("matmul", std::string(pointers) + ", int, int, int", "a, b, c, p, q, r").at(0),
      "--call 'k<<<dim3(ceil_div(N, 16), ceil_div(M, 16)), dim3(16, 16), 0, stream>>>(A, B, C, M, N, K)'");
  EXPECT_THAT(
      calls_of("matmul", "int, int, int, float, float*, float*, float, float*", "m, k, n, x, a, b, y, c")
          .at(0),
      HasSubstr("(M, K, N, 1.0f, A, B, 0.0f, C)"));
  EXPECT_THAT(calls_of("matmul", "int, int, int, float const*, int, float const*, int, float*, int",
                       "m, n, k, a, lda, b, ldb, c, ldc"),
              Contains(HasSubstr("(N, M, K, B, N, A, K, C, N)")));
  EXPECT_THAT(calls_of("matmul", std::string(pointers) + ", int, int, int, int",
                       "a, b, c, aRows, aCols, bRows, bCols")
                  .at(0),
              HasSubstr("(A, B, C, M, K, K, N)"));
  EXPECT_THAT(calls_of("matmul", std::string(pointers) + ", int", "a, b, c, n"),
              Not(Contains(HasSubstr("Bt"))));
  EXPECT_THAT(calls_of("matmul", std::string(pointers) + ", int", "a, b_t, c, n"),
              Contains(HasSubstr("(A, Bt, C, N)")));
  EXPECT_THAT(calls_of("matmul", "int*, int*, int*, int", "a, b, c, n").at(0), HasSubstr("--numbers i32"));
  EXPECT_THAT(calls_of("matmul", "int*, float*, int*, int", "a, b, c, n"), testing::IsEmpty());
  EXPECT_THAT(calls_of("matmul", "float (*) [8], float (*) [8], float (*) [8]", "a, b, c").at(0),
              HasSubstr("((float (*) [8])A, "));
  EXPECT_THAT(calls_of("matmul", "double*, double*, double*, int", "a, b, c, n"), testing::IsEmpty());
}

TEST(CandidateCalls, OfAnImageKernel) {
  EXPECT_THAT(
      calls_of("gray", "uchar4 const*, unsigned char*, int, int", "in, out, rows, cols").at(0),
      testing::AllOf(testing::StartsWith("--pixel rgba --call"), HasSubstr("(in, out, height, width)")));
  EXPECT_THAT(calls_of("gray", "uchar3*, float*, int", "in, out, pixels", flat),
              Contains("--pixel u8,f32 --rgb --call 'k<<<ceil_div(width * height, 256), 256, 0, "
                       "stream>>>((uchar3*)in, out, width * height)'"));
  EXPECT_THAT(calls_of("blur", "float*, float const*, float const*, int, int, int, unsigned long",
                       "dst, src, f, w, h, r, pitch"),
              Contains(HasSubstr("(out, in, square_taps, width, height, radius, width * 4)")));
  EXPECT_THAT(calls_of("resize", "unsigned char*, int, int, unsigned char*, int, int",
                       "src, srcH, srcW, tgt, tgtH, tgtW")
                  .at(0),
              HasSubstr("(in, height, width, out, out_height, out_width)"));
}

/// Under a grid of two dimensions it would be right too, and do all its work many times over.
TEST(CandidateCalls, OfAFlatKernelAreAllFlat) {
  EXPECT_THAT(calls_of("transpose", "float*, float*, int, int", "in, out, m, n", flat),
              testing::Each(Not(HasSubstr("dim3"))));
  EXPECT_THAT(calls_of("add", "int, float*, float*", "n, x, y", flat).at(0),
              HasSubstr("<<<ceil_div(n, 256), 256, 0, stream>>>(n, a, c)"));
}

TEST(Sanitizer, IsReadForItsFirstFinding) {
  EXPECT_EQ(user::read_sanitizer("========= COMPUTE-SANITIZER\n========= ERROR SUMMARY: 0 errors\n", 0).text,
            "");
  EXPECT_EQ(user::read_sanitizer("========= Invalid __global__ read of size 4 bytes\n=========     at "
                                 "k(float *)+0x70 in /a b/my.cu:12\n",
                                 1)
                .text,
            "compute-sanitizer finds an invalid __global__ read of size 4 bytes at my.cu:12");
  EXPECT_THAT(
      user::read_sanitizer("========= Error: Race reported between Write access at k()+0x1 in my.cu:3\n"
                           "=========     and Read access at k()+0x2 in my.cu:5 [64 hazards]\n",
                           1)
          .text,
      HasSubstr("an access at my.cu:3 and one at my.cu:5;"));
  EXPECT_THAT(user::read_sanitizer("========= Error: Device not supported\n", 255),
              testing::FieldsAre(false, HasSubstr("Device not supported"), false));
  EXPECT_THAT(
      user::read_sanitizer("========= Target application returned an error\nphotofinish: out of memory\n", 1)
          .text,
      testing::EndsWith("could not check it: out of memory"));
}

}  // namespace
}  // namespace photofinish::test
