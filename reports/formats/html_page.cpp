#include "reports/formats/html_page.h"

#include <fmt/format.h>

#include "reports/formats/escaping.h"
#include "reports/text_utils.h"

namespace pmucheck::html {

constexpr std::string_view kStyle = R"css(
:root { color-scheme: light dark; --page: #fff; --card: #f5f6f8; --ink: #1b1f24; --faint: #59636e;
  --line: #d5dae0; --bar: #2563c9; --good: #116329; --good-fill: #d6f5dd; --fair: #714d00; --fair-fill: #fdeeb8;
  --bad: #a40e26; --bad-fill: #ffdedb; --open: #5e31b0; --open-fill: #e9dcff; }
@media (prefers-color-scheme: dark) { :root { --page: #11151b; --card: #1b212a; --ink: #e4e9ef; --faint: #9ba6b2;
  --line: #363f4a; --bar: #6ba5ff; --good: #7ee29a; --good-fill: #143821; --fair: #f2cc60; --fair-fill: #42340d;
  --bad: #ffa198; --bad-fill: #521a1d; --open: #d2b4ff; --open-fill: #35245a; } }
* { box-sizing: border-box; }
body { margin: 0 auto; padding: 1rem; max-width: 78rem; background: var(--page); color: var(--ink);
  font: 15px/1.45 system-ui, sans-serif; overflow-wrap: break-word; }
h1 { font-size: 1.4rem; margin: .4rem 0; } h2 { font-size: 1.15rem; margin: 1.8rem 0 .6rem; }
h3, figcaption { font-size: 1rem; font-weight: 600; margin: 0 0 .4rem; } p { margin: .2rem 0; }
a { color: var(--bar); } small, .faint, dt { color: var(--faint); font-weight: 400; }
[hidden] { display: none !important; } summary { cursor: pointer; }
article, figure { background: var(--card); border-radius: .5rem; padding: .8rem 1rem; margin: 0 0 .7rem; }
dl { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: .2rem .9rem; margin: 0; } dd { margin: 0; }
dt, dd { padding-top: .1rem; } dd p:first-child { margin-top: 0; }
.scroll { overflow-x: auto; } table { border-collapse: collapse; width: 100%; }
th, td { text-align: left; vertical-align: top; padding: .35rem .5rem; border-bottom: 1px solid var(--line); }
th button { font: inherit; color: inherit; background: none; border: 0; padding: 0; cursor: pointer; }
th[aria-sort=ascending] button::after { content: " \25b2"; } th[aria-sort=descending] button::after { content: " \25bc"; }
td small { display: block; } #groups { font-size: .87rem; }
#groups td:first-child, #groups td:nth-child(3) { min-width: 10rem; }
input { font: inherit; width: 100%; max-width: 30rem; padding: .45rem .6rem; margin: 1rem 0 .5rem;
  color: var(--ink); background: var(--page); border: 1px solid var(--faint); border-radius: .3rem; }
::placeholder { color: var(--faint); }
.badge { border-radius: .3rem; padding: .08rem .45rem; font-weight: 600; white-space: nowrap; }
.ready, .pass { color: var(--good); background: var(--good-fill); }
.limited, .warn { color: var(--fair); background: var(--fair-fill); }
.blocked, .fail, .error { color: var(--bad); background: var(--bad-fill); }
.unknown, .inconclusive { color: var(--open); background: var(--open-fill); }
.unavailable { color: var(--ink); background: var(--line); }
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 22rem), 1fr)); gap: 0 .7rem; }
.row { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 0 1rem; margin-top: .4rem; font-size: .87rem; }
.bar { height: .55rem; min-width: 1px; margin-top: 2px; background: var(--bar); border-radius: 0 2px 2px 0; }
.bar.reference { background: var(--faint); opacity: .55; } .bar.over, .columns .over { background: var(--bad); }
.columns { display: flex; align-items: flex-end; gap: 1px; height: 8rem; border-bottom: 1px solid var(--faint); }
.columns div { flex: 1; background: var(--bar); }
.cpus { display: flex; flex-wrap: wrap; gap: 3px; margin: .4rem 0; }
.cpus span { min-width: 2.3rem; padding: .25rem 0; border-radius: .25rem; text-align: center; font-size: .8rem; }
.cpus .fail, .cpus .error { outline: 2px solid; outline-offset: -2px; }
@media (max-width: 30rem) { table { font-size: .8rem; } th, td { padding: .35rem .2rem; } }
)css";

std::string page(std::string_view title, std::string_view body_markup, std::string_view script) {
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
      "'unsafe-inline'{}\">\n"
      "<title>{}</title>\n<style>{}</style>\n</head>\n<body>\n{}{}</body>\n</html>\n",
      script.empty() ? "" : "; script-src 'unsafe-inline'", markup_text(title), kStyle, body_markup,
      script.empty() ? "" : fmt::format("<script>{}</script>\n", script));
}

std::string badge(std::string_view name) { return fmt::format("<span class=\"badge {0}\">{0}</span>", name); }

std::string paragraphs(std::string_view text) {
  std::string markup;
  for (const std::string_view line : split(text, '\n')) markup += "<p>" + markup_text(line) + "</p>";
  return markup;
}

std::string table(std::string_view id, const std::vector<std::string>& titles, std::string_view rows_markup) {
  std::string head;
  for (const std::string& title : titles) head += "<th>" + markup_text(title) + "</th>";
  return fmt::format(
      "<div class=\"scroll\"><table "
      "id=\"{}\">\n<thead><tr>{}</tr></thead>\n<tbody>\n{}</tbody></table></div>\n",
      id, head, rows_markup);
}

}  // namespace pmucheck::html
