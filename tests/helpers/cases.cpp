#include "tests/helpers/cases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "app/engine/1_case/answer.hpp"
#include "app/engine/pipelines/pipeline.hpp"
#include "app/machine/host_side.hpp"
#include "app/record/ladder.hpp"
#include "app/record/params.hpp"
#include "app/support/files.hpp"
#include "app/support/random.hpp"
#include "app/support/temporary.hpp"
#include "app/workloads/catalogue.hpp"

namespace photofinish::test {
namespace {

std::vector<Size> awkward_sizes(std::size_t dimensions) {
  if (dimensions == 1)
    return {{1}, {2}, {3}, {4}, {5}, {255}, {1025}, {8192}, {8195}, {65'537}, {(1 << 20) + 19}};
  if (dimensions == 3) {
    return {{1, 1, 1},       {1, 1, 5000},   {1, 700, 1},   {700, 1, 1},     {2, 3, 4},
            {12, 32, 16},    {13, 33, 17},   {64, 64, 64},  {128, 128, 16},  {129, 132, 33},
            {127, 255, 385}, {5, 1500, 800}, {70000, 2, 3}, {250, 264, 136}, {130, 72, 3000}};
  }
  return {{1, 1},     {1, 40},   {40, 1},   {2, 2},     {3, 5},    {7, 3},   {16, 16},
          {15, 17},   {248, 9},  {249, 33}, {256, 64},  {257, 31}, {85, 70}, {512, 300},
          {749, 290}, {2049, 5}, {4100, 3}, {2, 70000}, {16, 600}};
}

/// Small sizes are as likely as large ones; a third of the rows are aligned.
Size random_size(std::size_t dimensions, int index) {
  constexpr std::array longest{0, 200'000, 900, 400};
  Size size;
  for (std::size_t i = 0; i < dimensions; ++i)
    size.push_back(
        static_cast<int>(std::pow(longest.at(dimensions), std::sqrt(random_unit(2030 + i, index)))));
  int& row = size[dimensions == 3 ? 1 : 0];
  if (index % 3 == 0) row = (row / 16 + 1) * 16;
  return size;
}

/// A file of sixteenths: many sums then fall halfway between two levels, or outside their range.
std::string exact_taps(int window, int seed) {
  static const TemporaryFolder folder;
  std::string text;
  for (int i = 0; i < window * window; ++i)
    text += fmt::format("{}/16{}", static_cast<int>(random_bits(seed, i) % 9) - 4 + (i == 0 ? 16 : 0),
                        (i + 1) % window == 0 ? "\n" : " ");
  const std::string path = folder.path() / fmt::format("{}-{}", window, seed);
  write_file(path, text);
  return path;
}

/// A chain that makes sense for the request's channels and depth.
std::string random_stages(int turn, const Request& request) {
  const std::string& depth = request.params.at("depth");
  bool colour = request.params.at("channels") == "3";
  std::vector<std::string> stages;
  if (colour && depth == "8" && turn % 5 < 3) stages.emplace_back("nv12");
  for (int i = 0; i <= turn % 4; ++i) {
    constexpr std::array choices{
        "blur:5",          "blur:11",  "convolve:3", "sobel",      "median:3",     "threshold",
        "open:3",          "close:7",  "erode:5",    "resize:0.7", "resize:45x37", "gray",
        "edges",           "equalize", "box:7",      "crop",       "rgb",          "letterbox:50x44",
        "letterbox:24x40", "crop",     "resize:1.3"};
    const std::string stage = choices.at(random_bits(turn, i) % choices.size());
    const bool turns_grey = stage == "gray" || stage == "edges";
    const bool misfit =
        ((turns_grey || stage == "rgb") && !colour) || (stage == "equalize" && (colour || depth != "8"));
    stages.push_back(misfit ? "dilate:9" : stage);
    colour = colour && !turns_grey;
  }
  if (turn % 3 == 0) stages.emplace_back(turn % 9 == 0 ? "normalize" : "normalize:fp16");
  return fmt::format("{}", fmt::join(stages, ","));
}

std::string random_area(int turn, const Size& size) {
  const auto below = [&](int limit, int seed) {
    return static_cast<int>(random_bits(10 + seed, turn) % limit);
  };
  const int left = below(size[0], 0);
  const int top = below(size[1], 1);
  return fmt::format("{}x{}+{}+{}", 1 + below(size[0] - left, 2), 1 + below(size[1] - top, 3), left, top);
}

int draw_window(const DeclaredCase& usual, int turn, const Request& request) {
  // Every window comes round, and so do small ones in between.
  const Rule& rule = std::ranges::find(usual.param_specs, "window", &detail::ParamSpec::name)->rule;
  const int windows = static_cast<int>(rule.most - rule.least) / 2 + 1;
  const int window =
      static_cast<int>(rule.least) + 2 * (turn % 3 == 0 ? turn / 3 % 2 : (turn - turn / 3) % windows);
  // A plain median of a large window takes long on all but the small images.
  const bool too_long = usual.workload == "median" &&
                        1.0 * window * window * request.size.value()[0] * request.size.value()[1] > 3e6;
  const int most = usual.workload == "median" && request.params.at("depth") != "8" ? 5 : 7;
  return too_long || most == 5 ? std::min(window, most - turn % 2 * 2) : window;
}

void draw_geometry(const std::string& workload, int turn, Request& request) {
  if (workload == "letterbox")
    request.params["to"] =
        fmt::format("{}x{}", 1 + random_bits(8, turn) % 200, 1 + random_bits(9, turn) % 150);
  if (workload == "crop") request.params["area"] = random_area(turn, request.size.value());
}

void draw_parameters(const DeclaredCase& usual, int turn, Request& request) {
  const std::vector<detail::ParamSpec>& params = usual.param_specs;
  const auto has = [&](const char* name) {
    return std::ranges::count(params, name, &detail::ParamSpec::name) > 0;
  };
  if (has("depth")) {
    // Half have 8 bits, for which there are the most kernels.
    const auto& depths = std::ranges::find(params, "depth", &detail::ParamSpec::name)->rule.choices;
    request.params["depth"] =
        depths.at(random_bits(4, turn) % 2 * (1 + random_bits(5, turn) % 2) % depths.size());
  }
  if (has("stages")) request.params["stages"] = random_stages(turn, request);
  if (has("batch") && random_bits(6, turn) % 3 == 0 && request.size.value()[1] < 1000)
    request.params["batch"] = std::to_string(2 + turn % 4);
  if (has("mean") && !has("stages"))
    request.params["precision"] = random_bits(7, turn) % 2 == 0 ? "fp16" : "fp32";
  draw_geometry(usual.workload, turn, request);
  if (has("mean") && turn % 3 > 0)
    request.params.insert(
        {{"mean", request.params["channels"] == "3" ? "103.5,0.25,-7" : "114"}, {"std", "57.4"}});
  if (has("level") && !has("stages") && turn % 3 > 0) request.params["level"] = turn % 3 == 1 ? "0" : "0.75";
  if (has("window")) {
    const int window = draw_window(usual, turn, request);
    request.params["window"] = std::to_string(window);
    if (has("taps") && turn % 4 == 1) request.params["taps"] = exact_taps(window, turn);
  }
  if (has("scale")) {
    constexpr std::array scales{2.0 / 3, 0.5, 1.0, 2.0, 0.75, 0.02};
    request.params["scale"] = text_of(turn % 2 == 0 ? scales.at(turn / 2 % scales.size())
                                                    : 0.2 * std::pow(16, random_unit(3, turn)));
  }
  if (has("sigma") && !has("stages")) {
    constexpr std::array sigmas{0.0, 0.0, 1e-200, 0.2, 0.5, 1.3, 4.0, 1e9};
    request.params["sigma"] =
        text_of(sigmas.at(random_bits(1, turn) % sigmas.size()) * (0.5 + random_unit(2, turn)));
  }
}

Request with_even_sides_for_nv12(const Workload& workload, Request request) {
  const auto stages = request.params.find("stages");
  if (!request.size ||
      (workload.name != "nv12" && (stages == request.params.end() || !stages->second.starts_with("nv12"))))
    return request;
  for (int& side : *request.size) side += side % 2;
  return request;
}

DeclaredCase declare_as(const Workload& workload, const Request& request, bool users_code) {
  DeclaredCase declared = declare(workload, with_even_sides_for_nv12(workload, request));
  if (!declared.misfits.empty() || !declared.size_fits)
    throw std::logic_error("the request does not fit " + workload.name);
  declared.users_code = users_code;
  return declared;
}

}  // namespace

const Workload& workload_named(const std::string& name) {
  return *std::ranges::find(built_in_catalogue().workloads, name, &Workload::name);
}

std::vector<std::string> workload_names() {
  std::vector<std::string> names;
  for (const Workload& workload : built_in_catalogue().workloads) {
    // A pipeline is checked stage by stage, and jpeg has only libraries. Both have tests of their own.
    if (!declare(workload, {}).variants.empty() && workload.name != "pipeline" && workload.name != "jpeg")
      names.push_back(workload.name);
  }
  return names;
}

std::vector<Request> fused_requests(int count) {
  std::vector<Request> requests;
  for (int turn = 0; turn < count; ++turn) {
    auto next = [&, drawn = 0](std::uint64_t limit) mutable {
      return static_cast<int>(random_bits(100 + turn, drawn++) % limit);
    };
    const bool is_nv12 = turn % 3 == 0;
    const char* depth = is_nv12 ? "8" : std::array{"8", "8", "16", "32f"}.at(next(4));
    bool colour = is_nv12 || next(3) > 0;
    Request request{
        Size{2 + next(300), 2 + next(60)},
        {{"depth", depth}, {"channels", colour ? "3" : "1"}, {"batch", std::to_string(1 + next(3))}},
        1U + turn};
    std::vector<std::string> stages(is_nv12 ? 1 : 0, "nv12");
    for (int left = 2 + next(4); left > 0; --left) {
      std::string stage =
          std::array{
              "crop",       "crop",       "rgb",    "gray", "threshold", "letterbox:64x48", "letterbox:37x51",
              "resize:1/3", "resize:1.7", "erode:3"}
              .at(next(10));
      if (!colour && (stage == "rgb" || stage == "gray")) stage = "resize:0.8";
      colour = colour && stage != "gray";
      stages.push_back(stage);
    }
    if (turn % 2 == 0) stages.emplace_back(turn % 4 == 0 ? "normalize:fp16" : "normalize");
    request.params["stages"] = fmt::format("{}", fmt::join(stages, ","));
    requests.push_back(request);
  }
  return requests;
}

std::vector<Request> test_requests(const Workload& workload, int random_count) {
  const DeclaredCase usual = declare(workload, {});
  std::vector<Size> sizes = awkward_sizes(usual.size.size());
  for (int i = 0; i < random_count; ++i) sizes.push_back(random_size(usual.size.size(), i));
  // Each size is tried with every choice of a parameter that lists its choices.
  const auto listed = std::ranges::find_if(usual.param_specs, [](const auto& param) {
    return !param.rule.choices.empty() && param.name != "depth";
  });
  const bool has_list = listed != usual.param_specs.end();
  std::vector<Request> requests;
  for (const Size& size : sizes) {
    for (const std::string& choice : has_list ? listed->rule.choices : std::vector<std::string>(1)) {
      Request request{.size = size, .seed = requests.size()};
      if (has_list) request.params[listed->name] = choice;
      draw_parameters(usual, static_cast<int>(requests.size()) + 1, request);
      requests.push_back(with_even_sides_for_nv12(workload, request));
    }
  }
  return requests;
}

ReadyCase::ReadyCase(const Workload& workload, const Request& request, bool users_code)
    : declared(declare_as(workload, request, users_code)),
      loaded(declared),
      variants(declared_variants(declared)) {
  HostSide cpu(1 << 20);
  Observer nobody;
  compute_answer(loaded, cpu, {}, nobody);
}

const Variant& ReadyCase::variant(const std::string& name) const {
  return *std::ranges::find(variants, name, &Variant::name);
}

std::vector<VariantResult> ReadyCase::race(const Sides& sides, const Conditions& conditions) const {
  Observer nobody;
  return race_with_stages(loaded, variants, sides, conditions, nobody).variants;
}

bool ReadyCase::has_form(const Variant& variant, CodePath path) const {
  const std::string precision = param_text(declared.params, "precision");
  const bool tensor_cores = path.architecture >= 800;
  const bool deep_colour =
      declared.params.values.contains("depth") && param_text(declared.params, "channels") == "3";
  if (variant.name == "npp" && declared.workload == "sobel") return !deep_colour;
  if (variant.name == "gpu-tensor") return precision == "fp32" && tensor_cores;
  if (variant.name == "gpu-tuned" && declared.workload == "matmul")
    return precision == "fp32" || tensor_cores;
  const Rung* rung = rung_named(variant.name);
  return rung == nullptr || rung->always_races || precision == "fp32";
}

std::string ReadyCase::description() const {
  return fmt::format("{} {}, seed {}", declared.title(), fmt::join(param_assignments(declared.params), " "),
                     declared.seed);
}

}  // namespace photofinish::test
