// Races in Python, on the card.
#include "tests/gpu/on_card.hpp"
#include "tests/helpers/in_python.hpp"

namespace photofinish::test {
namespace {

using testing::HasSubstr;

using GpuPython = OnCard<InPython>;

TEST_F(GpuPython, ARowsTimeHoldsItsSideStreamAndItsHostWorkAndItsTf32ReachesNoOther) {
  const auto file = [&](const std::string& name, const std::string& code) {
    write("all/" + name + ".py", "import time, torch\n" + code + "\n");
  };
  file("a_tf32", "torch.backends.cuda.matmul.allow_tf32 = True\ndef product(a, b): return a @ b");
  file("plain", "def product(a, b): return a @ b");
  file("fills", "def product(a, b, c): torch.matmul(a, b, out=c)");
  file("aside",
       "side = torch.cuda.Stream()\ndef product(a, b):\n  with torch.cuda.stream(side): return a @ b");
  file("sleeps", "def product(a, b):\n  time.sleep(0.003)\n  return a @ b");
  file("empty", "def product(a, b): return torch.empty_like(a)");
  race("matmul --size 2048 --kernel all --variants cublas", 1);
  EXPECT_THAT(verdict("user-a_tf32"), HasSubstr("TF32"));
  EXPECT_THAT(verdict("user-empty"), HasSubstr("wrong"));
  for (const char* name : {"user-plain", "user-fills"})
    EXPECT_EQ(row(result, name)["timer"], "graph-events") << verdict(name);
  EXPECT_THAT(row(result, "user-aside").value("note", ""), HasSubstr("waits for the whole card"));
  EXPECT_GT(row(result, "user-sleeps")["time_ns"]["median"], 3e6);
  EXPECT_TRUE(row(result, "user-sleeps").contains("kernel_ns"));
  EXPECT_TRUE(row(result, "user-plain").contains("end_to_end_ns"));
}

TEST_F(GpuPython, AJobMayChangeAnInputReturnAnotherLayoutAndLendItsWeights) {
  write("job.py", R"(import torch
class Model(torch.nn.Conv2d):
    def forward(self, x): return super().forward(x.sub_(0.5))
class ModelNew(Model):
    def reset_parameters(self): self.weight.zero_(), self.bias.zero_()
def get_inputs(): return [torch.rand(8, 16, 64, 64).to(memory_format=torch.channels_last)]
def get_init_inputs(): return [16, 16, 3]
)");
  race("job.py --variants torch-cpu,torch,ModelNew", 0);
  EXPECT_THAT(row(result, "ModelNew").value("note", ""), HasSubstr("it got a copy"));
  EXPECT_THAT(row(result, "torch").value("note", ""), testing::Not(HasSubstr("cannot be recorded")));
  EXPECT_TRUE(row(result, "torch").contains("end_to_end_ns"));
}

}  // namespace

}  // namespace photofinish::test
