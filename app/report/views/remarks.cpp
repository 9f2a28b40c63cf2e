#include "app/report/views/remarks.hpp"

#include <fmt/format.h>

#include <map>

#include "app/report/findings/advice.hpp"
#include "app/report/findings/case_names.hpp"
#include "app/report/findings/climb.hpp"
#include "app/report/findings/notes.hpp"
#include "app/report/findings/standings.hpp"
#include "app/report/views/cells.hpp"
#include "app/support/grouped.hpp"
#include "app/support/text.hpp"

namespace photofinish {
namespace {

/// The text, to follow an opening. A note may start with the name of a variant or a file, which keeps its
/// case.
std::string continuation(const Paragraph& paragraph) {
  const std::string& text = paragraph.text;
  if (paragraph.label == "Input") return ": " + text;
  const bool is_prose = !paragraph.label.empty() || text.starts_with("The ");
  return ", " + (is_prose ? lower_case(text.substr(0, 1)) + text.substr(1) : text);
}

/// Paragraphs that make the same point, which a key names. Where their figures differ, the last stands for
/// all.
class Points {
 public:
  explicit Points(const CaseNames& names) : names_(names) {}

  void add(const std::string& key, const Paragraph& paragraph, const CaseResult* result) {
    cases_.add(key, result);
    Point& point = points_.try_emplace(key, Point{paragraph}).first->second;
    point = {paragraph, point.varies || point.paragraph.text != paragraph.text};
  }

  void add(const Paragraph& paragraph, const CaseResult* result) { add(paragraph.text, paragraph, result); }

  [[nodiscard]] Document document() const {
    Document document;
    for (const auto& [key, cases] : cases_) {
      auto [paragraph, varies] = points_.at(key);
      if (varies || cases.size() < names_.all().size())
        paragraph.text = opening(cases, varies) + continuation(paragraph);
      document.emplace_back(paragraph);
    }
    return document;
  }

 private:
  struct Point {
    Paragraph paragraph;
    bool varies = false;
  };

  [[nodiscard]] std::string opening(const Cases& cases, bool varies) const {
    if (!varies) return capitalised(names_.where(cases));
    const Cases others(cases.begin(), cases.end() - 1);
    return fmt::format("At {}, and likewise {}", names_.list({cases.back()}),
                       cases.size() == names_.all().size() && others.size() > 1 ? "at all the others"
                                                                                : names_.where(others));
  }

  const CaseNames& names_;
  Grouped<const CaseResult*> cases_;
  std::map<std::string, Point> points_;
};

/// A warning about other variants is another point. It names them after a colon.
std::string point_of(const Warning& warning) {
  const std::size_t colon = warning.message.find(':');
  return warning.code + (colon == std::string::npos ? "" : warning.message.substr(colon));
}

/// A sweep's tables have no room for these reasons.
void add_absences(Points& points, const CaseResult* result, const Machine& machine) {
  for (const VariantResult& variant : result->variants) {
    if (as_timed(variant) || !is_worth_a_row(variant, machine) || is_also_ran(variant, *result)) continue;
    const GridRow row = untimed_row(variant);
    points.add(variant.label() + " " + status_word(variant),
               {fmt::format("{} {}.", variant.label(), row.remark), row.tone}, result);
  }
}

void add_steps(Points& points, const CaseResult* result, const Machine& machine) {
  std::map<std::string, int> uses;  // Several kernels of a case may get the same step.
  for (const Advice& advice : advise(*result, machine)) {
    points.add(fmt::format("{} {}", advice.step, ++uses[advice.step]),
               {fmt::format("{}: {}.", capitalised(advice.step), advice.evidence), Tone::plain, "Next"},
               result);
  }
}

}  // namespace

Remarks remarks_on(std::span<const Sweep> sweeps, const Machine& machine) {
  const CaseNames names(sweeps);
  Points steps(names);
  Points cautions(names);
  Points notes(names);
  for (const Sweep& sweep : sweeps) {
    for (const CaseResult* result : sweep) {
      add_steps(steps, result, machine);
      for (const std::string& note : input_notes(*result))
        cautions.add({note, Tone::caution, "Input"}, result);
      for (const Warning& warning : result->warnings)
        cautions.add(point_of(warning), warning_paragraph(warning), result);
      if (sweep.size() > 1) add_absences(notes, result, machine);
      // The answer of a single case has the notes on its kernels.
      const auto told = names.all().size() == 1 ? own_kernels(*result) : std::vector<TimedVariant>();
      for (const std::string& note : measurement_notes(*result, told)) notes.add({note, Tone::faint}, result);
    }
  }
  return {steps.document(), cautions.document(), notes.document()};
}

}  // namespace photofinish
