#pragma once

#include <string>
#include <string_view>
#include <vector>

// What the host's page and the fleet's page share. Parameters named `markup` are already escaped.
namespace pmucheck::html {

/// A whole page that loads nothing from anywhere.
std::string page(std::string_view title, std::string_view body_markup, std::string_view script = {});

/// A verdict or a status: a word on its colour.
std::string badge(std::string_view name);

/// Each line of the text as a paragraph.
std::string paragraphs(std::string_view text);

/// On a narrow screen the table scrolls, and the page does not.
std::string table(std::string_view id, const std::vector<std::string>& titles, std::string_view rows_markup);

}  // namespace pmucheck::html
