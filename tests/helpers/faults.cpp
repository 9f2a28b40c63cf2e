#include "tests/helpers/faults.hpp"

#include <gmock/gmock.h>

#include <utility>

#include "tests/helpers/cases.hpp"

namespace photofinish::test {
namespace {

/// One call of a faulty variant.
struct Scene {
  Bytes input;
  Bytes output;
  Bytes scratch;
  std::function<void()> work;
  std::function<void(std::byte*, int)> poke;
  bool first_call;
  std::size_t element_bytes;
};

struct Fault {
  const char* name;
  const char* reason;
  void (*act)(const Scene&);
};

std::byte* middle(Bytes bytes) { return &bytes[bytes.size() / 16 * 8]; }

std::vector<Fault> faults() {
  return {
      {"writes nothing", "1,000,000 of 1,000,000 values are wrong", [](const Scene&) {}},
      {"one NaN, or one white pixel", "values are wrong",
       [](const Scene& s) {
         s.work();
         for (int i = 0; i < 8; ++i) s.poke(middle(s.output) + i, 0xff);
       }},
      {"one wrong element", "1 of 1,000,000 values are wrong",
       [](const Scene& s) {
         s.work();
         // The least that is beyond rounding: a second byte, or the first of a bf16 number.
         s.poke(middle(s.output) + (s.element_bytes == 2 ? 0 : 1), 0x01);
       }},
      {"one byte past the end", "past the end of the output",
       [](const Scene& s) {
         s.work();
         s.poke(s.output.data() + s.output.size(), 0);
       }},
      {"a byte past the end that equals the first guard", "past the end of the output",
       [](const Scene& s) {
         s.work();
         s.poke(s.output.data() + s.output.size(), 0xa5);
       }},
      {"one byte before the start", "before the start of the output",
       [](const Scene& s) {
         s.work();
         s.poke(s.output.data() - 1, 0);
       }},
      {"one byte past the scratch", "scratch",
       [](const Scene& s) {
         s.work();
         s.poke(s.scratch.data() + s.scratch.size(), 0);
       }},
      {"overwrites its input", "changed its input",
       [](const Scene& s) {
         s.work();
         s.poke(middle(s.input), 0x01);
       }},
      {"right only on its first call", "right at first, but not while timed",
       [](const Scene& s) {
         if (s.first_call) s.work();
       }},
  };
}

Variant plant(const Variant& sound, const DeclaredCase& declared, const Fault& fault, const Poke& poke) {
  Variant faulty = sound;
  faulty.name = fault.name;
  faulty.set_up = [=, &declared](Setup& setup) {
    const Function work = sound.set_up(setup);
    return [=, &declared, first = true,
            scratch_bytes = setup.prepared.scratch_bytes](const Call& call) mutable {
      const auto bytes_of = [&](std::size_t buffer) {
        return Bytes(call.buffers[buffer], declared.buffers[buffer].bytes());
      };
      const std::size_t output = declared.first_output();
      fault.act(
          {bytes_of(0),
           bytes_of(output),
           {call.scratch, scratch_bytes},
           [&] { work(call); },
           [&](std::byte* address, int value) { poke(address, static_cast<std::byte>(value), call.stream); },
           std::exchange(first, false),
           declared.buffers[output].element_bytes});
    };
  };
  return faulty;
}

}  // namespace

void expect_faults_refused(const Sides& sides, const std::string& variant_name, const Poke& poke) {
  std::vector<std::pair<std::string, Request>> cases{{"blur", {.size = Size{1000, 1000}}}};
  for (const char* precision : precisions)
    cases.push_back({"matmul", {Size{1000, 1000, 4}, {{"precision", precision}}}});
  for (const auto& [workload, request] : cases) {
    ReadyCase ready(workload_named(workload), request);
    SCOPED_TRACE(ready.description());
    ready.declared.operations = 0;  // A small case would run the variant without its fault.
    const Variant sound = ready.variant(variant_name);
    // The sound one runs beside them, and leaves right answers in the buffers that all share.
    ready.variants = {sound};
    const std::vector<Fault> planted = faults();
    for (const Fault& fault : planted) ready.variants.push_back(plant(sound, ready.declared, fault, poke));

    const std::vector<VariantResult> results = ready.race(sides, {.stopping = {.iterations = 8}});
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
