// Python functions as --kernel, as far as they need no GPU: in NumPy.
#include "tests/helpers/in_python.hpp"

namespace photofinish::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

TEST_F(InPython, AFunctionReturnsItsResultOrFillsItsOutputAndCannotCheat) {
  const auto file = [&](const std::string& name, const std::string& code) {
    write("class/" + name + ".py", "import numpy\n" + code + "\n");
  };
  file("returns",
       "print('compiling')\ndef helper(): pass\ndef add(x, y): return x + y\nif __name__ == '__main__': 1 / "
       "0");
  file("fills", "def add(x, y, out, n): numpy.add(x[:n], y, out=out)");
  file("by_name", "def add(c, b, a): c[:] = a + b");
  file("keeps", "kept = []\ndef add(a, b):\n  if not kept: kept.append(a + b)\n  return kept[0].copy()");
  file("half_done", "def add(a, b):\n  c = numpy.empty_like(a)\n  c[1:] = a[1:] + b[1:]\n  return c");
  file("in_place", "def add(a, b):\n  a += b\n  return a");
  file("doubles", "def add(a, b): return a.astype(float) + b");
  file("lazy", "class Lazy(numpy.ndarray): pass\ndef add(a, b): return (a + b).view(Lazy)");
  file("raises", "def add(a, b):\n  return a[len(a)]");
  file("crashes", "import os\ndef add(a, b): os.abort()");
  file("prints", "def add(a, b):\n  print(1)\n  return a + b");
  file("needs", "import no_such_package");
  file("misspelt", "import numpy.linalgg");
  file("writes", "open('stolen', 'w')");
  race("add --size 999 --kernel class --keep-going --variants cpu-serial", 1);
  for (const char* name : {"returns", "fills", "by_name"})
    EXPECT_EQ(verdict(std::string("user-") + name), "ok: ");
  EXPECT_THAT(verdict("user-keeps"), HasSubstr("wrong: it gives the same answer for new inputs"));
  EXPECT_THAT(verdict("user-half_done"), ContainsRegex("^wrong: .*1 of 999 values"));
  EXPECT_THAT(verdict("user-in_place"), HasSubstr("wrong: changed its input 'a'"));
  EXPECT_EQ(verdict("user-doubles"),
            "wrong: it returns float64 of shape (999,), and should return float32 of shape (999,)");
  EXPECT_THAT(verdict("user-lazy"), HasSubstr("wrong: it returns Lazy"));
  EXPECT_THAT(verdict("user-raises"), HasSubstr("failed: raises.py:3: IndexError"));
  EXPECT_EQ(verdict("user-crashes"), "failed: it crashed: Aborted");
  EXPECT_THAT(verdict("user-prints"), HasSubstr("skipped: it prints"));
  EXPECT_THAT(verdict("user-needs"), HasSubstr("needs.py:2: it needs the package no_such_package"));
  EXPECT_THAT(verdict("user-misspelt"), HasSubstr("No module named 'numpy.linalgg'"));
  EXPECT_THAT(verdict("user-writes"), ContainsRegex("PermissionError.*; with --kernel, code writes only in"));
}

TEST_F(InPython, ImagesComeAsOpenCvHasThemAndAViewIsMadeToMoveItsData) {
  write("mine.py", R"(import numpy
LEVEL = 0
def turn(matrix): return matrix.T
def total(values): return float(values.sum())
def mask(image): return numpy.where(image > LEVEL, 255, 0).astype(numpy.uint8) if image.ndim == 2 else None
)");
  race("transpose --size 30x20 --kernel mine.py --entry turn --variants user", 0);
  race("reduce --size 100 --kernel mine.py --call 'total(in)' --variants user", 0);
  race("threshold --size 64x48 --level 100 --kernel mine.py --entry mask --tune LEVEL=50,100 --variants user",
       1);
  EXPECT_EQ(verdict("user-mine LEVEL=100"), "ok: ");
  EXPECT_THAT(verdict("user-mine LEVEL=50"), HasSubstr("wrong"));
  write("settings.py", "SIGN = 0\n");
  write("late.py",
        "import settings\nfrom settings import SIGN\nsettings.SIGN = SIGN\n"
        "def add(a, b):\n  from settings import SIGN\n  return a + b * SIGN\n");
  race("add --size 99 --kernel late.py --tune SIGN=1,2 --variants user", 1);
  EXPECT_EQ(verdict("user-late SIGN=1"), "ok: ");
  refused("reduce --kernel mine.py",
          "several functions fit: turn(input) and total(input) and mask(input); choose with --entry");
  refused("mine.py", "a whole job needs Model and get_inputs");
  write("broken.py", "def f(:\n");
  refused("add --kernel broken.py", "broken.py:1: SyntaxError");
  EXPECT_THAT(shell("p=$(command -v photofinish); PATH=/nowhere \"$p\" run mine.py").err,
              HasSubstr("needs python3"));
}

TEST_F(InPython, AFilterGetsTheWorkloadsSettingsHoweverItTakesThem) {
  const std::map<std::string, std::string> files{
      {"default", "def mask(image, level=128, white=255): return (image > level) * numpy.uint8(white)"},
      {"unnamed", "def mask(image, t):\n  return (image > t) * numpy.uint8(255)"},
      {"keywords", "def mask(image, *, out, level): out[:] = (image > level) * 255"},
      {"fills", "def mask(image, to):\n  to[:] = (image > 50) * 255\n  return to"}};
  for (const auto& [name, code] : files) write("all/" + name + ".py", "import numpy\n" + code + "\n");
  race("threshold --size 64x48 --level 50 --kernel all --variants user", 0);
  for (const auto& [name, code] : files) EXPECT_EQ(verdict("user-" + name), "ok: ");
  write("mine.ipynb", "{}");
  refused("threshold --kernel mine.ipynb", "is a notebook");
}

TEST_F(InPython, AFileRacesBesideItsOlderSelf) {
  for (const char* path : {"new.py", "before/old.py"})
    write(path,
          "import os, sys\nsys.path.append(os.path.dirname(__file__) + '/lib')\nimport sums, only_here\n"
          "def add(a, b): return sums.plus(a, b)\n");
  write("only_here.py", "");
  write("before/lib/sums.py", "def plus(a, b): return a + b\n");
  write("lib/sums.py", "def plus(a, b): return a - b\n");
  race("add --size 99 --kernel new.py --against before/old.py --fail-if-slower 5 --variants user", 1);
  EXPECT_EQ(verdict("user-new@old"), "ok: ");
  EXPECT_THAT(verdict("user-new"), HasSubstr("wrong"));
}

TEST_F(InPython, AnOlderRevisionImportsItsOwnModulesHoweverItFindsThem) {
  if (shell("git --version").status != 0) GTEST_SKIP() << "there is no git on PATH";
  const std::map<std::string, std::string> files{
      {"beside", "from ops.sums import plus\ndef add(a, b): return plus(a, b)"},
      {"late", "def add(a, b):\n  import sums\n  return sums.plus(a, b)"},
      {"installed", "import package.sums\ndef add(a, b): return package.sums.plus(a, b)"},
      {"above",
       "import os, sys\nsys.path.append(os.path.dirname(__file__) + '/..')\nimport top\n"
       "def add(a, b): return top.plus(a, b)"}};
  for (const auto& [name, code] : files) write("bench/" + name + ".py", code + "\n");
  const auto write_sums = [&](const std::string& sum) {
    for (const char* path : {"bench/ops/sums.py", "bench/sums.py", "src/package/sums.py", "top.py"})
      write(path, "def plus(a, b): return " + sum + "\n");
  };
  write_sums("a + b");
  write("src/package/__init__.py", "from . import not_in_git\nimport deleted\n");
  write("src/deleted.py", "");
  ASSERT_EQ(shell("git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm first").status,
            0);
  write_sums("a - b");
  write("src/package/not_in_git.py", "");
  ASSERT_EQ(shell("rm src/deleted.py && : > src/package/__init__.py").status, 0);

  const Outcome outcome = with_python(
      "PYTHONPATH=src photofinish run add --size 99 --iterations 6 --cache warm --json - --against HEAD "
      "--variants cpu-serial --kernel bench/beside.py bench/late.py bench/installed.py bench/above.py");
  ASSERT_EQ(outcome.status, 1) << outcome.err;
  result = nlohmann::json::parse(outcome.out).at("cases").at(0);
  for (const auto& [name, code] : files) {
    EXPECT_EQ(verdict("user-" + name + "@old"), "ok: ") << name;
    EXPECT_THAT(verdict("user-" + name), HasSubstr("values are wrong")) << name;
  }
}

}  // namespace

}  // namespace photofinish::test
