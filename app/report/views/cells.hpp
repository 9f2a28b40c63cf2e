// Figures as several views show them.
#pragma once

#include "app/record/record.hpp"
#include "app/report/document.hpp"

namespace photofinish {

/// Such as "12.3 µs ±0.4%".
std::string time_cell(const Estimate& time_ns);

/// A ratio, or "tie".
std::string ratio_cell(const Estimate& ratio);

/// The cells so far, and then why the variant has no time.
GridRow untimed_row(std::vector<std::string> cells, const VariantResult& variant);

/// A grid of cases, one on each line, with the variant whose speedup is worth telling.
Grid standings_grid(const std::string& first_column);
GridRow standing_row(const std::string& name, const CaseResult& result);

Paragraph warning_paragraph(const Warning& warning);

}  // namespace photofinish
