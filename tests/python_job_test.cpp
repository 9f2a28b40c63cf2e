// Whole jobs in PyTorch, on the CPU.
#include "tests/helpers/in_python.hpp"

namespace photofinish::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST_F(InPython, AWholeJobIsJudgedAgainstFloat64WithTheSameWeights) {
  write("job.py", R"(import torch
torch.backends.cuda.matmul.allow_tf32 = False
batch, width = 8, 2000

class Model(torch.nn.Module):
    def __init__(self, outputs):
        super().__init__()
        self.layer = torch.nn.Linear(width, outputs)
        self.drop = torch.nn.Dropout()
    def sums(self, x): return self.layer(x)
    def forward(self, x, gain):
        y = self.drop(self.sums(torch.relu(x))) * gain
        return y, y.argmax(1), x > 0.5

class ModelNewInSequence(Model):
    def __init__(self, outputs):
        torch.rand(5)
        super().__init__(outputs)
    def sums(self, x):
        terms = (x[:, None, :] * self.layer.weight).numpy()
        return torch.from_numpy(terms.cumsum(2)[:, :, -1]) + self.layer.bias

class ModelNewInBf16(Model):
    def sums(self, x): return self.layer(x.bfloat16().float())

class ModelNewForPositives(Model):
    def forward(self, x, gain):
        y = self.layer(x) * gain
        return y, y.argmax(1), x > 0.5

def get_inputs(): return [torch.rand(batch, width), 2.0]
def get_init_inputs(): return [16]
)");
  write("mine/solution.py", "import torch\nfrom job import Model\nclass ModelNew(Model): pass\n");
  race(
      "job.py --kernel mine/solution.py --param batch=4 --param width=1999 --variants "
      "torch-cpu,ModelNew,ModelNewInSequence,ModelNewInBf16,ModelNewForPositives",
      1);
  EXPECT_EQ(result["params"]["size"], "4x1999");
  EXPECT_THAT(row(result, "torch-cpu").value("note", ""), HasSubstr("eval mode"));
  EXPECT_EQ(result["work"]["flops"], 2 * 4 * 1999 * 16);
  for (const char* name : {"torch-cpu", "ModelNew", "ModelNewInSequence"}) EXPECT_EQ(verdict(name), "ok: ");
  EXPECT_THAT(verdict("ModelNewInBf16"), AllOf(HasSubstr("wrong: "), HasSubstr("in place of fp32")));
  EXPECT_THAT(verdict("ModelNewForPositives"), HasSubstr("but not on new ones"));
  write("noise.py",
        "import torch\nclass Model(torch.nn.Module):\n  def forward(self, x): return x + torch.rand(1)\n"
        "def get_inputs(): return [torch.rand(9)]\n");
  refused("noise.py", "Model draws random numbers in every call");
  for (const char* path : {"one.py", "other.py"})
    write(path,
          "import torch\n@torch.library.custom_op('my::f', mutates_args=())\n"
          "def f(x: torch.Tensor) -> torch.Tensor: return x + 1\nclass ModelNew: pass\n");
  refused("noise.py --kernel one.py other.py", "another row has the operator my::f");
  refused("job.py --param batch=1000000", "it is too large");
  write("ragged.py",
        "import torch\nclass Model(torch.nn.Module):\n  def forward(self, x): return x * 2\n"
        "sizes = iter(range(1, 99))\ndef get_inputs(): return [torch.rand(next(sizes))]\n");
  refused("ragged.py --variants torch-cpu", "get_inputs() gives other shapes");
  write("picks.py",
        "import torch\nclass Model(torch.nn.Module):\n  def forward(self, x): return x[x > 0]\n"
        "def get_inputs(): return [torch.randn(9999)]\n");
  EXPECT_THAT(with_python("photofinish run picks.py --iterations 6 --cache warm").err,
              HasSubstr("the shape of Model's output depends on the values"));
}

TEST_F(InPython, AModelMayCastItsInputToFloat) {
  write("job.py", R"(import torch
torch.set_num_threads(1)
rows: int = 4

class Model(torch.nn.Linear):
    def forward(self, pixels): return super().forward(pixels.float() / 255)

def get_inputs(): return [torch.randint(256, (rows, 256), dtype=torch.uint8)]
def get_init_inputs(): return [256, 256]
)");
  race("job.py --param rows=50 --threads 2 --variants torch-cpu", 0);
  EXPECT_EQ(result["params"]["size"], "50x256");
}

TEST_F(InPython, TheReferenceCopesWithTensorsThatAreNoWeights) {
  write("job.py", R"(import functools, torch
MIX = torch.rand(16, 16)
TURN = torch.rand(9, 9, dtype=torch.cfloat)

@functools.lru_cache(None)
def table(): return torch.ones(16, 16).tril().float()

@torch.compile(backend="eager")
def positive(x): return x.float().relu()

class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.kept = torch.zeros(8, 16)
    def forward(self, x):
        self.kept[:4].copy_(x @ MIX)
        y = self.kept[:4] + torch.fft.irfft(torch.fft.rfft(x) @ TURN) + positive(x - 0.5)
        return y @ table() + torch.nn.RMSNorm(16)(x / 1000)

class ModelNew(Model):
    def forward(self, x): return super().forward(x) * 1.001

def get_inputs(): return [torch.rand(4, 16)]
)");
  race("job.py --variants torch-cpu,ModelNew", 1);
  EXPECT_EQ(verdict("torch-cpu"), "ok: ");
  EXPECT_THAT(verdict("ModelNew"), HasSubstr("wrong: the relative error is 1.0e-03"));
  EXPECT_EQ(row(result, "torch-cpu").value("note", ""), "");
}

TEST_F(InPython, AModelThatReadsBitsIsJudgedInItsOwnTypes) {
  write("job.py", R"(import torch
class Model(torch.nn.Module):
    def forward(self, x):
        torch.embedding(x[:, None], (x * 99).long())  # It fails for negative values.
        return (x.view(torch.int32) & 0x7f800000).view(x.dtype)
class ModelNew(Model):
    def forward(self, x): return x.clone()
def get_inputs(): return [torch.rand(99)]
)");
  race("job.py --variants torch-cpu,ModelNew", 1);
  EXPECT_EQ(verdict("torch-cpu"), "ok: ");
  EXPECT_THAT(row(result, "torch-cpu").value("note", ""), HasSubstr("does not run in float64"));
  EXPECT_THAT(verdict("ModelNew"), HasSubstr("wrong"));
}

TEST_F(InPython, AModelMayHaveLazyLayersAndTakeGradients) {
  write("job.py", R"(import torch
class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.energy = torch.nn.Sequential(torch.nn.LazyLinear(16), torch.nn.Tanh())
    @torch.enable_grad()
    def forward(self, x):
        x = x.detach().requires_grad_()
        return torch.autograd.grad(self.energy(x).sum(), x)[0]
class ModelNew(Model):
    def forward(self, x): return (1 - self.energy(x) ** 2) @ self.energy[0].weight
class ModelNewUnsquared(Model):
    def forward(self, x): return (1 - self.energy(x)) @ self.energy[0].weight
def get_inputs(): return [torch.rand(8, 30)]
)");
  race("job.py --variants torch-cpu,ModelNew,ModelNewUnsquared", 1);
  for (const char* name : {"torch-cpu", "ModelNew"}) EXPECT_EQ(verdict(name), "ok: ");
  EXPECT_EQ(row(result, "torch-cpu").value("note", ""), "");
  EXPECT_THAT(verdict("ModelNewUnsquared"), HasSubstr("wrong"));
}

TEST_F(InPython, ANewModelHasTheWeightsHoweverItNamesAndDrawsThem) {
  write("job.py", R"(import numpy, random, torch
class Model(torch.nn.Module):
    def __init__(self, gain):
        super().__init__()
        self.gain = gain * numpy.random.rand()
        self.make()
    def make(self):
        self.layer = torch.nn.Linear(32, 32, bias=False)
        self.last = torch.nn.Parameter(torch.randn(32, 32))
    def forward(self, x): return self.layer(x) @ self.last * self.gain

class ModelNewFlat(Model):
    def make(self):
        self.first = torch.nn.Parameter(torch.nn.Linear(32, 32, bias=False).weight.T.contiguous())
        self.last = torch.nn.Parameter(torch.randn(32, 32))
    def forward(self, x): return x @ self.first @ self.last * self.gain

class ModelNewEmpty(Model):
    def make(self): self.b, self.a = (torch.nn.Parameter(torch.zeros(32, 32)) for _ in "ba")
    def forward(self, x): return x @ self.a.T @ self.b * self.gain

class ModelNewFolded(Model):
    def make(self):
        super().make()
        self.last *= self.gain
    def forward(self, x): return self.layer(x) @ self.last

def get_inputs(): return torch.rand(8, 32)
def get_init_inputs(): return [random.random()]
)");
  race("job.py --variants torch-cpu,ModelNewFlat,ModelNewEmpty,ModelNewFolded", 0);
  for (const char* name : {"ModelNewFlat", "ModelNewEmpty", "ModelNewFolded"})
    EXPECT_EQ(verdict(name), "ok: ");
  EXPECT_THAT(row(result, "ModelNewEmpty").value("note", ""), HasSubstr("it got a copy"));
  EXPECT_EQ(row(result, "ModelNewFolded").value("note", ""), "");
}

TEST_F(InPython, AWrongSumOrIndexIsToldInItsOwnTerms) {
  write("job.py", R"(import torch
class Model(torch.nn.Module):
    def forward(self, x): return (x ** 4).sum(), x[:50].argsort()
class ModelNewInSequence(Model):
    def forward(self, x): return torch.tensor((x ** 4).numpy().cumsum()[-1]), x[:50].argsort()
class ModelNewReversed(Model):
    def forward(self, x): return (x ** 4).sum(), x[:50].argsort().flip(0)
def get_inputs(): return [torch.rand(1 << 20)]
)");
  race("job.py --variants ModelNewInSequence,ModelNewReversed", 1);
  EXPECT_THAT(verdict("ModelNewInSequence"), HasSubstr("adding all terms to one float"));
  EXPECT_THAT(verdict("ModelNewReversed"), HasSubstr("50 of 50 values are wrong"));
}

TEST_F(InPython, TheRightValuesInAnotherShapeAreWrong) {
  write("job.py", R"(import torch
class Model(torch.nn.Module):
    def forward(self, x): return x.amax(1, keepdim=True)
class ModelNewFlat(Model):
    def forward(self, x): return x.amax(1)
class ModelNewForgets(Model):
    def forward(self, x): x.amax(1, keepdim=True)
def get_inputs(): return [torch.rand(7, 9)]
)");
  race("job.py --variants ModelNewFlat,ModelNewForgets", 1);
  EXPECT_EQ(verdict("ModelNewFlat"),
            "wrong: it returns a tensor of shape (7,), and Model returns a tensor of shape (7, 1)");
  EXPECT_THAT(verdict("ModelNewForgets"), HasSubstr("wrong: it returns no tensor"));
}

TEST_F(InPython, AModelMayChangeItsInputs) {
  write("job.py", R"(import torch
class Model(torch.nn.Module):
    def forward(self, weights, gradient):
        torch._foreach_add_([weights], [gradient], alpha=-0.5)
        return weights, gradient.norm()
class ModelNew(Model):
    def forward(self, weights, gradient): return weights.copy_(weights - gradient / 2), gradient.norm()
class ModelNewOnACopy(Model):
    def forward(self, weights, gradient): return weights - gradient / 2, gradient.norm()
class ModelNewHalf(Model):
    def forward(self, weights, gradient): return weights.add_(gradient, alpha=-0.25), gradient.norm()
def get_inputs(): return [torch.rand(999), torch.rand(999)]
)");
  race("job.py --variants torch-cpu,ModelNew,ModelNewOnACopy,ModelNewHalf", 1);
  EXPECT_THAT(verdict("ModelNewHalf"), HasSubstr("wrong: in 'in1', the relative error"));
  for (const char* name : {"torch-cpu", "ModelNew"}) EXPECT_EQ(verdict(name), "ok: ");
  EXPECT_THAT(verdict("ModelNewOnACopy"), HasSubstr("wrong: it should change 'in1' and return it"));
  write("reshapes.py",
        "import torch\nclass Model(torch.nn.Module):\n  def forward(self, x): return x.unsqueeze_(0) * 2\n"
        "def get_inputs(): return [torch.rand(9)]\n");
  refused("reshapes.py", "Model reshapes an input in place");
  write("unseen.py",
        "import torch\nclass Model(torch.nn.Module):\n  def forward(self, x): return x.data.add_(1) * 2\n"
        "def get_inputs(): return [torch.rand(9)]\n");
  refused("unseen.py --variants torch-cpu", "Model changes an input unseen");
}

TEST_F(InPython, AJobKeepsTheLayoutOfItsTensors) {
  write("job.py", R"(import torch
class Model(torch.nn.Conv2d):
    def forward(self, x, table):
        assert x.stride() == (192, 1, 24, 3) and table.stride() == (1, 5)
        return super().forward(x), table.T[1:].T, self.weight.transpose(0, 1)
class ModelNewContiguous(Model):
    def forward(self, x, table): return [each.contiguous() for each in super().forward(x, table)]
class ModelNewAsStored(Model):
    def forward(self, x, table):
        y, *views = super().forward(x, table)
        return y.permute(0, 2, 3, 1), *views
class ModelNewMixedUp(Model):
    def forward(self, x, table):
        y, *views = super().forward(x, table)
        return y.permute(0, 2, 3, 1).view(y.shape), *views
def get_inputs(): return [torch.rand(2, 3, 8, 8).to(memory_format=torch.channels_last), torch.rand(7, 5).T]
def get_init_inputs(): return [3, 4, 3]
)");
  race("job.py --variants torch-cpu,ModelNewContiguous,ModelNewAsStored,ModelNewMixedUp", 1);
  for (const char* name : {"torch-cpu", "ModelNewContiguous"}) EXPECT_EQ(verdict(name), "ok: ");
  EXPECT_THAT(verdict("ModelNewAsStored"), HasSubstr("wrong: it returns tensors of shapes (2, 6, 6, 4)"));
  EXPECT_THAT(verdict("ModelNewMixedUp"), HasSubstr("wrong"));
  EXPECT_THAT(result["notes"].dump(), HasSubstr("Model's output is not contiguous"));
  EXPECT_EQ(result["work"]["flops"], 2 * (2 * 4 * 6 * 6) * (3 * 3 * 3));
  EXPECT_EQ(result["params"]["size"], "6x8x8");

  const std::string sine =
      "import torch\nclass Model(torch.nn.Module):\n  def forward(self, x): return x.sin()\n";
  write("old.py", sine + "def get_inputs(): return [torch.rand(9, 9)]\n");
  write("new.py", sine + "def get_inputs(): return [torch.rand(9, 9).T]\n");
  race("new.py --against old.py --fail-if-slower 5 --variants torch-cpu", 3);
  EXPECT_THAT(verdict("torch-cpu@old"), HasSubstr("skipped: the older code's tensors have other layouts"));
}

TEST_F(InPython, AModelWhoseStateChangesItsAnswerRacesInEvalModeOrIsRefused) {
  const auto job = [&](const std::string& layer, const std::string& forward) {
    write("job.py",
          "import torch\nclass Model(torch.nn.Module):\n  def __init__(self):\n    super().__init__()\n    "
          "self.own = " +
              layer + "\n  def forward(self, x): return " + forward +
              "\ndef get_inputs(): return [torch.rand(8, 30)]\n");
  };
  job("torch.nn.BatchNorm1d(30)", "self.own(x)");
  race("job.py --variants torch-cpu", 0);
  EXPECT_EQ(row(result, "torch-cpu").value("note", ""), "");
  job("torch.nn.utils.spectral_norm(torch.nn.Linear(30, 30))", "self.own(x)");
  race("job.py --variants torch-cpu", 0);
  EXPECT_THAT(row(result, "torch-cpu").value("note", ""),
              HasSubstr("eval mode, since it changes its own state"));
  job("torch.zeros(30)", "self.own.add_(x[0])");
  refused("job.py --variants torch-cpu", "Model changes its own state in every call");
}

TEST_F(InPython, AnOlderJobImportsThePackageBesideIt) {
  for (const char* path : {"job.py", "before/job.py"})
    write(path, R"(import torch
class Model(torch.nn.Module):
    def forward(self, x):
        from layers.scale import factor
        return torch.nn.functional.dropout(x, training=self.training) * factor
def get_inputs(): return [torch.rand(99)]
)");
  write("layers/scale.py", "factor = 2\n");
  write("before/layers/scale.py", "factor = 3\n");
  race("job.py --against before/job.py --variants torch-cpu", 0);
  EXPECT_EQ(verdict("torch-cpu"), "ok: ");
  EXPECT_THAT(verdict("torch-cpu@old"), HasSubstr("wrong: the relative error is 5.0e-01"));
}

}  // namespace

}  // namespace photofinish::test
