// A document as text for a terminal, as Markdown, and as a web page.
#pragma once

#include <string>
#include <string_view>

#include "app/report/document.hpp"

namespace photofinish {

/// Leaves out charts and pictures.
std::string to_terminal(const Document& document, bool colour = false);

/// Leaves out pictures. The charts, in order, are linked to `chart_paths`, for as long as those last.
std::string to_markdown(std::string_view title, const Document& document,
                        const std::vector<std::string>& chart_paths = {});

/// One page that needs no network and no script. It ends with the glossary.
std::string to_html(std::string_view title, const Document& document);

/// What a link to a heading ends in. The rule is GitHub's, so that it also serves for Markdown.
std::string anchor_of(std::string_view heading);

/// For the text and the attributes of HTML and SVG.
std::string xml_escaped(std::string_view text);

}  // namespace photofinish
