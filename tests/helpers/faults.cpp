#include "tests/helpers/faults.hpp"

#include <gmock/gmock.h>

#include "app/measure/race.hpp"
#include "tests/helpers/cases.hpp"

namespace photofinish::test {
namespace {

/// One call of a faulty variant.
struct Scene {
  const Operands& operands;
  std::function<void()> work;
  std::function<void(const std::byte*, int)> poke;
  bool first_call;
  std::size_t element_bytes;
};

struct Fault {
  const char* name;
  const char* reason;
  void (*act)(const Scene&);
};

const std::byte* middle(ConstBytes bytes) { return &bytes[bytes.size() / 16 * 8]; }

std::vector<Fault> faults() {
  return {
      {"writes nothing", "1,000,000 of 1,000,000 values are wrong", [](const Scene&) {}},
      {"one NaN, or one white pixel", "values are wrong",
       [](const Scene& s) {
         s.work();
         for (int i = 0; i < 8; ++i) s.poke(middle(s.operands.output) + i, 0xff);
       }},
      {"one wrong element", "1 of 1,000,000 values are wrong",
       [](const Scene& s) {
         s.work();
         // The least that is beyond rounding: a second byte, or the first of a bf16 number.
         s.poke(middle(s.operands.output) + (s.element_bytes == 2 ? 0 : 1), 0x01);
       }},
      {"one byte past the end", "past the end of the output",
       [](const Scene& s) {
         s.work();
         s.poke(s.operands.output.data() + s.operands.output.size(), 0);
       }},
      {"a byte past the end that equals the first guard", "past the end of the output",
       [](const Scene& s) {
         s.work();
         s.poke(s.operands.output.data() + s.operands.output.size(), 0xa5);
       }},
      {"one byte before the start", "before the start of the output",
       [](const Scene& s) {
         s.work();
         s.poke(s.operands.output.data() - 1, 0);
       }},
      {"one byte past the scratch", "scratch",
       [](const Scene& s) {
         s.work();
         s.poke(s.operands.scratch.data() + s.operands.scratch.size(), 0);
       }},
      {"overwrites its input", "changed its input",
       [](const Scene& s) {
         s.work();
         s.poke(middle(s.operands.inputs[0]), 0x01);
       }},
      {"right only on its first call", "right at first, but not while timed",
       [](const Scene& s) {
         if (s.first_call) s.work();
       }},
  };
}

Variant plant(const Variant& sound, const Fault& fault, const Poke& poke) {
  Variant faulty = sound;
  faulty.name = fault.name;
  faulty.prepare = [=](const Setting& setting) {
    Runner runner = sound.prepare(setting);
    runner.call = [=, work = runner.call, first = std::make_shared<bool>(true)](const Operands& operands) {
      fault.act({operands, [&] { work(operands); },
                 [&](const std::byte* address, int value) {
                   poke(address, static_cast<std::byte>(value), setting);
                 },
                 *first, operands.output.size() / 1'000'000});
      *first = false;
    };
    return runner;
  };
  return faulty;
}

}  // namespace

void expect_faults_refused(const Sides& sides, const std::string& variant_name, const Poke& poke) {
  std::vector<std::pair<std::string, Request>> cases{{"blur", {.size = Size{1000, 1000}}}};
  for (const char* precision : precisions)
    cases.push_back({"matmul", {.size = Size{1000, 1000, 4}, .precision = precision}});
  for (const auto& [workload, request] : cases) {
    SCOPED_TRACE(describe(request));
    Job job = workload_named(workload).plan(request).load().job;
    const Variant sound = *std::ranges::find(job.variants, variant_name, &Variant::name);
    // The sound one runs beside them, and leaves right answers in the buffers that all share.
    job.variants = {sound};
    const std::vector<Fault> planted = faults();
    for (const Fault& fault : planted) job.variants.push_back(plant(sound, fault, poke));

    const std::vector<VariantResult> results = race(job, sides, {.stopping = {.iterations = 8}}).variants;
    EXPECT_EQ(results[0].status, Status::ok) << results[0].reason;
    for (std::size_t i = 0; i < planted.size(); ++i) {
      SCOPED_TRACE(planted[i].name);
      EXPECT_EQ(results[i + 1].status, Status::wrong);
      EXPECT_THAT(results[i + 1].reason, testing::HasSubstr(planted[i].reason));
      EXPECT_FALSE(results[i + 1].timing.has_value());
    }
  }
}

}  // namespace photofinish::test
