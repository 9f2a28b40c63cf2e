// Image workloads one after another, with one upload and one download. Each stage is a case of its own
// workload.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/engine/pipelines/chain.hpp"
#include "app/engine/pipelines/pipeline.hpp"
#include "app/record/params.hpp"
#include "app/support/text.hpp"
#include "app/workloads/catalogue.hpp"
#include "app/workloads/image/fusing.hpp"
#include "app/workloads/image/needed_input.hpp"

namespace photofinish {
namespace {

constexpr std::size_t most_stages = 32;
constexpr int largest_whole_scale = 16;  // resize:2 doubles the sides, and resize:224 is 224x224.

/// The parameter that a value after the colon is for.
const std::map<std::string, std::string>& stage_parameters() {
  static const std::map<std::string, std::string> all{
      {"gray", ""},         {"blur", "window"},     {"convolve", "taps"},       {"sobel", ""},
      {"median", "window"}, {"equalize", ""},       {"resize", "scale"},        {"edges", ""},
      {"custom", ""},       {"threshold", "level"}, {"erode", "window"},        {"dilate", "window"},
      {"open", "window"},   {"close", "window"},    {"normalize", "precision"}, {"nv12", ""},
      {"jpeg", ""},         {"crop", "area"},       {"letterbox", "to"},        {"rgb", ""},
      {"box", "window"}};
  return all;
}

struct Stage {
  std::string workload;
  std::map<std::string, std::string> params;
  std::string text;      ///< As it was typed.
  std::string recorded;  ///< Empty for the second half of open and close.
};

std::vector<Stage> read_stage(const std::string& text) {
  const std::size_t colon = text.find(':');
  const std::string name = lower_case(split(text, ":").front());
  std::vector<std::string> known;
  for (const auto& each : stage_parameters()) known.push_back(each.first);
  require_known("stage", name, known);
  Stage stage{name, {}, text, text};
  if (colon != std::string::npos) {
    std::string value = split(text.substr(colon + 1), ",").front();
    std::string parameter = stage_parameters().at(name);
    if (parameter.empty() || value.empty())
      throw UsageError(
          fmt::format("the stage '{}' {}", text,
                      parameter.empty() ? "takes no value; leave it out" : "has no value after its colon"));
    if (name == "resize" && parse_number<int>(value) > largest_whole_scale) value += "x" + value;
    if (name == "resize" && !parse_fraction(value)) parameter = "to";
    if (name == "convolve" && parse_fraction(value)) parameter = "window";
    stage.params[parameter] = value;
    if (parameter == "taps") value = name_in_results(value);
    stage.recorded = text.substr(0, text.find_first_not_of(' ', colon + 1)) + value;
  }
  if (name != "open" && name != "close") return {stage};
  return {{name == "open" ? "erode" : "dilate", stage.params, text, stage.recorded},
          {name == "open" ? "dilate" : "erode", stage.params, text}};
}

/// Options such as --mean, for the stages that have no value of their own for them.
void pass_on_options(Case& c, std::vector<Stage>& stages) {
  for (const auto& [name, workload] : {std::pair("level", "threshold"),
                                       {"to", "resize"},
                                       {"to", "letterbox"},
                                       {"area", "crop"},
                                       {"mean", "normalize"},
                                       {"std", "normalize"},
                                       {"sigma", "blur"}}) {
    const auto takes_it = [option = name, its_workload = workload](const Stage& stage) {
      return stage.workload == its_workload && !stage.params.contains(option) &&
             !stage.params.contains("scale");
    };
    if (std::ranges::none_of(stages, takes_it)) continue;
    const std::string value = c.param(name, "");
    c.identify(name, value);
    for (Stage& stage : stages) {
      if (takes_it(stage) && !value.empty()) stage.params[name] = value;
    }
  }
}

std::string misfit_of(const DeclaredCase& declared, const std::string& before) {
  const auto& [name, fitting] = *declared.misfits.begin();
  if (name == "channels")
    return fmt::format(fitting == "3"
                           ? fmt::runtime("it needs colour, and {} is grey")
                           : fmt::runtime("it needs grey, and {} is in colour; put gray before it"),
                       before);
  return name == "depth" ? "it is for 8 bits only" : fmt::format("its {} must be {}", name, fitting);
}

DeclaredCase declare_stage(const Stage& stage, ImageShape in, const std::string& before) {
  Request request{Size{in.width, in.height}, stage.params};
  request.params.insert({{"batch", std::to_string(in.frames)},
                         {"channels", std::to_string(in.channels)},
                         {"depth", depth_word(in.depth)}});
  DeclaredCase declared =
      declare(*std::ranges::find(built_in_catalogue().workloads, stage.workload, &Workload::name), request);
  if (!declared.misfits.empty())
    throw UsageError(fmt::format("the stage '{}' does not fit: {}", stage.text, misfit_of(declared, before)));
  return declared;
}

/// Of a stage that makes an image.
ImageShape output_shape(const DeclaredCase& stage, Depth depth) {
  const std::vector<std::int64_t>& sides = stage.buffers.back().sides;
  return {static_cast<int>(sides[1]), static_cast<int>(sides[0] / stage.batch), static_cast<int>(sides[2]),
          depth, stage.batch};
}

/// What OpenCV makes of the user's image in the stages so far. A stage `custom` counts as leaving it as it
/// is.
cv::Mat preview(const Images& im, const Stages& stages) {
  cv::Mat image = fit_image(im.users_pixels, im.shape);
  for (const auto& stage : stages) {
    if (!stage->answer || (stage == stages.front() && im.encoding != Encoding::pixels)) continue;
    const ImageShape shape = output_shape(*stage, im.shape.depth);
    cv::Mat next(shape.height, shape.width, CV_MAKETYPE(image.depth(), shape.channels));
    detail::Prepared prepared{.one_frame = true};
    Setup setup(prepared);
    const std::array buffers{reinterpret_cast<std::byte*>(image.data),
                             reinterpret_cast<std::byte*>(next.data)};
    stage->answer(setup)(Call{.buffers = buffers.data()});
    image = next;
  }
  return image;
}

/// A threshold with no level takes it from what reaches it.
void choose_level(Stage& stage, const Images& im, const Stages& before) {
  if (stage.workload != "threshold" || stage.params.contains("level") || im.users_pixels.empty()) return;
  // Whether there is memory for a larger case is found out only later. The image itself then stands in.
  const double most_bytes = std::max(256e6, 4.0 * static_cast<double>(shape_of(im.users_pixels).bytes()));
  const bool fits = static_cast<double>(im.shape.bytes()) <= most_bytes &&
                    std::ranges::all_of(before, [&](const auto& each) {
                      return each->output_bytes() / each->batch <= most_bytes;
                    });
  stage.params["level"] = fmt::format("{}", level_that_splits(fits ? preview(im, before) : im.users_pixels));
}

InputRules rules_for(const std::vector<Stage>& stages) {
  static const std::map<std::string, InputRules> rules{{"nv12", encoded_as(Encoding::nv12)},
                                                       {"jpeg", encoded_as(Encoding::jpeg)}};
  for (const Stage& stage : std::span(stages).subspan(1)) {
    if (rules.contains(stage.workload))
      throw UsageError(fmt::format("the stage '{}' reads the input, so it must be first", stage.text));
  }
  const std::string& first = stages.front().workload;
  if (rules.contains(first)) return rules.at(first);
  const auto needs_colour = [](const Stage& stage) {
    return stage.workload == "gray" || stage.workload == "edges" || stage.workload == "rgb";
  };
  return std::ranges::any_of(stages, needs_colour) ? InputRules{{"3"}} : InputRules();
}

/// The output, and as much of the input as that depends on.
double bytes_of(const Images& im, const Stages& stages) {
  const auto output = static_cast<double>(im.output.size());
  if (im.encoding == Encoding::jpeg) return im.file_bytes + output;
  NeededInput needed(im.out_shape);
  for (std::size_t i = stages.size(); i-- > 0;) {
    const DeclaredCase& stage = *stages[i];
    if (stage.step) {
      needed.go_back_through(*stage.step);
    } else if (stage.reach > 0 && stage.answer) {
      needed.go_back_through_window(stage.reach);
    } else {
      needed = NeededInput(im.shape.with_size(stage.size[0], stage.size[1]));
    }
  }
  return needed.bytes(im) + output;
}

/// They are named as any image workload's, with one more for fused kernels.
std::vector<detail::VariantSpec> rows_for(ImageShape shape, bool has_fused_runs) {
  std::vector<detail::VariantSpec> rows = declare_stage({"blur"}, shape, "").variants;
  for (detail::VariantSpec& row : rows) {
    row.fuses = row.name == "cpu-tuned";
    row.summary = row.fuses ? "Its variant of each stage, fused where they have no window"
                            : "Its variant of each stage";
  }
  rows.insert(rows.end() - 1,
              {.name = "gpu-fused",
               .on_gpu = true,
               .summary = "gpu-tuned, with one kernel for each run of stages that have no window",
               .fuses = true,
               .only_if_named = !has_fused_runs});
  return rows;
}

std::string recorded_stages(const std::vector<Stage>& stages) {
  std::vector<std::string> texts(stages.size());
  std::ranges::transform(stages, texts.begin(), &Stage::recorded);
  std::erase(texts, "");
  return fmt::format("{}", fmt::join(texts, ","));
}

}  // namespace

void pipeline_workload(Case& c) {
  c.summary("Image workloads in a row, with one upload and one download");
  const std::string typed = c.param(
      "stages", "blur:5,threshold,open:3",
      {"Of pipeline, such as blur:5,threshold:200,open:3 or nv12,letterbox:640x640,rgb,normalize:fp16"});
  std::vector<Stage> stages;
  for (const std::string& text : split(typed, ","))
    std::ranges::move(read_stage(text), std::back_inserter(stages));
  if (stages.size() > most_stages)
    throw UsageError(fmt::format("it has {} stages, and the limit is {}", stages.size(), most_stages));
  c.identify("stages", recorded_stages(stages));
  pass_on_options(c, stages);

  Images im = declare_input(c, rules_for(stages));
  // The size of its input is that of the files.
  if (im.encoding == Encoding::jpeg) stages.front().params["image"] = im.path;
  ImageShape shape = im.shape;
  Stages cases;
  const bool input_fits = !why_too_large(im.shape);
  for (Stage& stage : stages) {
    if (!cases.empty() && cases.back()->workload == "normalize")
      throw UsageError(
          fmt::format("the stage '{}' cannot follow normalize, whose planes are no image", stage.text));
    choose_level(stage, im, cases);
    DeclaredCase& declared = *cases.emplace_back(std::make_shared<DeclaredCase>(
        declare_stage(stage, shape, &stage == stages.data() ? "the input" : "what comes before it")));
    if (declared.too_large && input_fits)
      throw UsageError(fmt::format("the stage '{}' makes too much: {}", stage.text, *declared.too_large));
    BufferSpec& out = declared.buffers.back();
    out.least_typical *= std::max(1.0, im.largest);
    shape = stage.workload == "normalize" ? planes_of(shape, out.element == ElementType::f16)
                                          : output_shape(declared, shape.depth);
    if (const std::string hash = param_text(declared.params, "taps_hash"); !hash.empty())
      c.identify(fmt::format("taps_{}_hash", cases.size()), hash);
  }
  declare_output(c, im, shape, stages.back().workload == "normalize");

  if (input_fits) c.bytes(bytes_of(im, cases));
  const std::vector<detail::FusedRun> fused = fused_runs_of(cases);
  link_stages(c, im.output, cases, fused, rows_for(im.shape, !fused.empty()));
}

}  // namespace photofinish
