// From counts to causes, without a card.
#include <gmock/gmock.h>

#include <set>

#include "app/explain/explanation.hpp"
#include "app/explain/line_table.hpp"
#include "app/explain/subscripts.hpp"
#include "app/record/json.hpp"
#include "app/record/names.hpp"
#include "app/report/formats/csv.hpp"
#include "app/report/formats/formats.hpp"
#include "app/report/views/views.hpp"
#include "tests/helpers/program.hpp"

namespace photofinish::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// A kernel on a card like an H100, which reads and writes 2^24 floats. As it starts, each access is perfect.
class Causes : public testing::Test {
 protected:
  static constexpr double requests = 1 << 19;
  static constexpr double copy_ns = 44e3;

  Causes() {
    access(2, Space::global, AccessKind::load).tally.new_sectors = 4 * requests;
    access(3, Space::global, AccessKind::store).tally.new_sectors = 4 * requests;
  }

  /// Neighbouring threads are `stride` floats apart. It is 1, or a power of two from 8 on.
  explain::Instruction& access(int line, Space space, AccessKind kind, int stride = 1, double times = 1) {
    const double count = times * requests;
    const double spread = std::min(stride, 32);
    explain::Instruction each{{16 * profile.instructions.size(), space, kind, 4}, {"/src/turn.cu", line}};
    each.tally = {count,          32 * count, std::min(4 * spread, 32.0) * count, 4 * count, spread * count,
                  spread * count, count};
    each.samples[0].lanes = ~0U;
    for (std::uint64_t lane = 0; lane < warp_threads; ++lane)
      each.samples[0].addresses[lane] = 4096 + 4 * lane * stride;
    return profile.instructions.emplace_back(each);
  }

  std::vector<std::string> causes_at(double time_ns) {
    profile.time_ns = time_ns;
    found = explain::explanation_of(profile);
    std::vector<std::string> names;
    for (const Cause& cause : found.causes.value())
      names.push_back(std::string(name_of(cause.cause)) + (cause.where ? " " + *cause.where : ""));
    return names;
  }

  [[nodiscard]] Cause first() const { return found.causes.value().at(0); }

  [[nodiscard]] Record as_record() const {
    const ExplainedKernel kernel{found, profile.name, 1,     profile.time_ns,          profile.time_ns,
                                 {},    {},           134e6, copy_ns / profile.time_ns};
    return {.complete = true, .explain = ExplainedProgram{{"a.out"}, 0, profile.time_ns, {kernel}}};
  }

  explain::Profile profile{.name = "turn",
                           .shape = {{16384, 1, 1}, {256, 1, 1}},
                           .counts = {.registers = 32, .resident_blocks = 8},
                           .sources = {{"/src/turn.cu",
                                        {"__shared__ float tile[32][32];", "tile[y][x] = in[y * n + x];",
                                         "out[x * n + y] = tile[x][y];  // <b>"}}},
                           .card = {.multiprocessors = 132,
                                    .max_multiprocessor_threads = 2048,
                                    .multiprocessor_registers = 65536,
                                    .multiprocessor_shared_bytes = 233472,
                                    .max_sm_clock_mhz = 1980,
                                    .peaks = Peaks{.empty_call_ns = {1000}}},
                           .copy_ns = copy_ns};
  Explanation found;
};

TEST_F(Causes, AreNoneNearTheCeilingAndNoneThatCostLittle) {
  EXPECT_THAT(causes_at(48e3), IsEmpty());
  EXPECT_EQ(found.done, true);
  access(2, Space::global, AccessKind::load, 64, 0.001);
  EXPECT_THAT(causes_at(90e3), IsEmpty());
  EXPECT_EQ(found.done, false);
  EXPECT_THAT(to_terminal(explain_view(as_record().explain.value(), {"./a.out", "it's"}, false)),
              HasSubstr("ncu --set full -c 1 -k turn ./a.out 'it'\\''s'"));
}

TEST_F(Causes, OfABankConflictNameTheLineAndThePadding) {
  access(3, Space::shared, AccessKind::load, 32);
  EXPECT_THAT(causes_at(89e3), ElementsAre("bank-conflict turn.cu:3"));
  EXPECT_EQ(first().fix, "Pad each row by one: tile[32][33].");
  EXPECT_NEAR(first().cost_ns, 45e3, 5e3);
  EXPECT_THAT(causes_at(2e6), IsEmpty()) << "the same passes hide behind other work";

  causes_at(89e3);
  const Record saved = from_json(to_json(as_record()));
  EXPECT_THAT(to_terminal(terminal_view(saved)),
              AllOf(HasSubstr("out[x * n + y] = tile[x][y];"), HasSubstr("each read takes 32"),
                    HasSubstr("16,777,216")));
  EXPECT_THAT(to_html("", page_view(saved)),
              AllOf(HasSubstr("░░░░░░░░░░ turn.cu:3"), HasSubstr("bank 31"), HasSubstr("&#60;b&#62;")));
  EXPECT_THAT(to_csv(saved),
              HasSubstr("bank-conflict,turn.cu:3,turn.cu:3,shared,load,524288,16777216,524288"));
}

TEST_F(Causes, OfAnUncoalescedStoreGiveItsStride) {
  profile.instructions.pop_back();
  access(3, Space::global, AccessKind::store, 4096).tally.new_sectors = 4 * requests;
  EXPECT_THAT(causes_at(250e3), ElementsAre("uncoalesced turn.cu:3"));
  EXPECT_THAT(first().message,
              HasSubstr("write 16,384 bytes apart, so a warp takes 32 sectors of 32 bytes where 4 would do"));
  EXPECT_THAT(first().fix, HasSubstr("In out[x * n + y], threadIdx.x must not be multiplied by 4,096"));
  EXPECT_THAT(to_html("", page_view(as_record())), HasSubstr("asks for 128 bytes"));
}

TEST_F(Causes, CountBytesThatAreFetchedAndNeverUsed) {
  profile.instructions.erase(profile.instructions.begin());
  access(2, Space::global, AccessKind::load, 8).tally.new_sectors = 32 * requests;
  profile.copy_ns = 4.5 * copy_ns;
  EXPECT_THAT(causes_at(4.7 * copy_ns), ElementsAre("uncoalesced turn.cu:2"));
  EXPECT_NEAR(first().cost_ns, 3.6 * copy_ns, 0.2 * copy_ns);
}

TEST_F(Causes, ComeCostliestFirst) {
  access(2, Space::global, AccessKind::load, 1, 100);
  access(3, Space::shared, AccessKind::load, 32, 10);
  EXPECT_THAT(causes_at(850e3), ElementsAre("bank-conflict turn.cu:3"));
  access(2, Space::global, AccessKind::load, 1, 400);
  EXPECT_THAT(causes_at(1700e3), ElementsAre("rereads turn.cu:2", "bank-conflict turn.cu:3"));
  EXPECT_THAT(first().message, HasSubstr("501 times"));
}

TEST_F(Causes, OfAtomicsAndOfLocalMemory) {
  access(3, Space::global, AccessKind::atomic, 1, 0.06).longest_queue = 1 << 20;
  EXPECT_THAT(causes_at(1.9e6), ElementsAre("atomic-contention turn.cu:3"));
  profile.instructions.pop_back();
  access(2, Space::local, AccessKind::store, 1, 8);
  EXPECT_THAT(causes_at(250e3), ElementsAre("local-memory turn.cu:2"));
}

TEST_F(Causes, OfASumThatIsKeptInTheOutput) {
  access(3, Space::global, AccessKind::store, 1, 64);
  EXPECT_THAT(causes_at(1.1e6), ElementsAre("rereads turn.cu:3"));
  EXPECT_EQ(first().message, "Each byte of its output is stored 65 times.");
}

TEST_F(Causes, OfTheLaunch) {
  EXPECT_THAT(causes_at(2500), ElementsAre("short-kernel"));
  profile.shape = {{1, 1, 1}, {1024, 1, 1}};
  EXPECT_EQ(causes_at(5e6).at(0), "few-blocks");
  profile.shape = {{16384, 1, 1}, {8, 1, 1}};
  profile.counts.resident_blocks = 32;
  EXPECT_THAT(causes_at(1e6), ElementsAre("idle-lanes"));
  profile.shape.block = {64, 1, 1};
  profile.counts = {.registers = 32, .shared_bytes = 40000, .resident_blocks = 5};
  EXPECT_THAT(causes_at(220e3), ElementsAre("low-occupancy"));
  EXPECT_THAT(first().message, AllOf(HasSubstr("16%"), HasSubstr("40,000 bytes of shared memory")));
  profile.counts = {.registers = 200, .resident_blocks = 4};
  causes_at(220e3);
  EXPECT_THAT(first().message, HasSubstr("200 registers"));
  profile.counts.debug_build = true;
  EXPECT_THAT(causes_at(220e3), ElementsAre("debug-build"));
}

TEST_F(Causes, AreNotGuessedForAKernelThatFaulted) {
  profile.shape.grid = {1, 1, 1};
  profile.counts = {explain::CountStatus::faulted};
  EXPECT_THAT(causes_at(1e6), IsEmpty());
  EXPECT_THAT(found.not_counted.value(), HasSubstr("faulted"));
}

TEST_F(Causes, NameTheKernelAndTheFlagWithoutLineInformation) {
  access(3, Space::shared, AccessKind::load, 32);
  for (explain::Instruction& each : profile.instructions) each.place = {};
  EXPECT_THAT(causes_at(89e3), ElementsAre("bank-conflict"));
  EXPECT_EQ(found.lines.value().at(0).where, "turn");
  EXPECT_THAT(to_terminal(terminal_view(as_record())), HasSubstr("-lineinfo"));
}

TEST(KernelChoice, TakesATypicalLaunchOfTheHeaviestShapeAndSamplesALongOne) {
  const explain::LaunchShape small{{8, 1, 1}, {32, 1, 1}};
  const explain::LaunchShape large{{120, 120, 1}, {32, 32, 1}};
  const explain::LaunchTimes times{
      {"brief", {{small, {1e3}}}},
      {"long", {{small, {1e6, 1e6}}, {large, {150e6, 100e6, 101e6, 1e6, 100e6}}}}};
  const auto kernels = explain::choose_kernels(times, times, 1e9, 132);
  ASSERT_EQ(kernels.size(), 2);
  EXPECT_EQ(kernels[0].launches, 7);
  EXPECT_EQ(kernels[0].shape, large);
  EXPECT_EQ(kernels[0].launch, 1);
  EXPECT_EQ(kernels[0].block_stride, 53);
  EXPECT_EQ(kernels[0].sampled_share(), 272.0 / 14400);
  EXPECT_FALSE(kernels[1].is_counted);
  EXPECT_FALSE(explain::choose_kernels(times, {}, 1e9, 132)[0].is_counted);
}

TEST(Subscripts, AreNamedOnlyWhereThereIsNoDoubt) {
  EXPECT_EQ(explain::subscript_in("if (a[i] == 0) c[to[i]] += 1;", AccessKind::store), "c[to[i]]");
  EXPECT_EQ(explain::subscript_in("sum += a[r * n + k] * b[k];", AccessKind::load), "");
  EXPECT_EQ(explain::subscript_in("x = a[broken", AccessKind::load), "");
  EXPECT_EQ(explain::padded_declaration({"__shared__ float a[T][T], b[T][T];", "x = b[i][j];"}, 2, 32),
            "b[T][T + 1]");
  EXPECT_EQ(
      explain::padded_declaration({"__shared__ float a[T][T], b[T][T];", "x = a[i][j] * b[i][j];"}, 2, 32),
      "");
}

TEST_F(Program, FindsTheLinesOfOneKernelInACubin) {
  write("two.cu",
        "extern \"C\" __global__ void first(float* x) { x[threadIdx.x] = 1; }\n"
        "extern \"C\" __global__ void second(float* x) {\n"
        "  atomicAdd(x, threadIdx.x);\n"
        "}\n");
  if (shell("nvcc --version").status != 0) GTEST_SKIP() << "no nvcc";
  ASSERT_EQ(shell("nvcc -arch=sm_90 -cubin -lineinfo two.cu").status, 0);
  const auto places_in = [](const std::string& cubin, const char* kernel) {
    const explain::LineTable table(cubin, kernel);
    std::set<std::string> places;
    for (std::uint64_t offset = 0; offset < 512; offset += 16) places.insert(table.place_of(offset).where());
    return places;
  };
  EXPECT_THAT(places_in(read("two.cubin"), "first"), ElementsAre(":0", "two.cu:1"));
  EXPECT_THAT(places_in(read("two.cubin"), "second"), ElementsAre(":0", "two.cu:2", "two.cu:3", "two.cu:4"));
  EXPECT_THAT(places_in(read("two.cubin").substr(0, 999), "second"), ElementsAre(":0"));
}

}  // namespace

}  // namespace photofinish::test
