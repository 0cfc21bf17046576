#include "report/page.h"

#include <cctype>

#include "base/built_in.h"
#include "base/format.h"
#include "base/text.h"
#include "report/markup.h"

namespace hearsay::report {
namespace {

std::string file_name(const std::string& title) {
  std::string name;
  for (const unsigned char c : base::lower(title)) {
    if (std::isalnum(c) != 0) {
      name += static_cast<char>(c);
    } else if (!name.empty() && !name.ends_with('-')) {
      name += '-';
    }
  }
  return name.empty() ? "data" : name.substr(0, name.find_last_not_of('-') + 1);
}

/// A link that holds the whole file, as a data: URL.
std::string download(const char* label, const std::string& title, const char* extension, std::string_view contents) {
  std::string address;
  for (const unsigned char c : contents) {
    const bool plain = std::isalnum(c) != 0 || c == '.' || c == ',' || c == '-' || c == '_';
    address += plain ? std::string(1, static_cast<char>(c)) : base::format("%{:02X}", c);
  }
  return base::format(R"(<a download="{}.{}" href="data:application/octet-stream,{}">{}</a>)", file_name(title),
                      extension, address, label);
}

std::string figure(const std::string& title, const std::string& links, const std::string& contents,
                   const std::string& note) {
  return base::format("<figure><figcaption><h3>{}</h3><span class=\"save\">{}</span></figcaption>{}{}</figure>\n",
                      escaped(title), links, contents,
                      note.empty() ? "" : "<p class=\"note\">" + escaped(note) + "</p>");
}

std::string figure(const Table& table) {
  const std::string links = download("CSV", table.title, "csv", table.csv()) +
                            download("Markdown", table.title, "md", table.markdown()) +
                            download("LaTeX", table.title, "tex", table.latex());
  return figure(table.title, links, "<div class=\"scroll\">" + table.html() + "</div>", table.note);
}

std::string figure(const Plot& plot) {
  // The script fills in this link from the drawing, which would otherwise be in the file twice.
  const std::string links =
      base::format(R"(<a download="{}.svg" href="#" class="svg">SVG</a>)", file_name(plot.title)) +
      download("CSV", plot.title, "csv", plot.data().csv());
  return figure(plot.title, links, plot.svg(), plot.note);
}

}  // namespace

void Page::section(const std::string& title) {
  links_ += base::format("<a href=\"#part{}\">{}</a>", ++sections_, escaped(title));
  body_ += base::format("<h2 id=\"part{}\">{}</h2>\n", sections_, escaped(title));
}

void Page::text(const std::string& paragraph) { body_ += "<p>" + escaped(paragraph) + "</p>\n"; }

void Page::warning(const std::string& paragraph) { body_ += "<p class=\"warning\">" + escaped(paragraph) + "</p>\n"; }

void Page::command(const std::string& line) { body_ += "<pre>" + escaped(line) + "</pre>\n"; }

void Page::headlines(const std::vector<Headline>& figures) {
  body_ += "<dl>";
  for (const auto& [name, value, aside] : figures) {
    body_ += base::format("<div><dt>{}</dt><dd>{}<small>{}</small></dd></div>", escaped(name), escaped(value),
                          escaped(aside));
  }
  body_ += "</dl>\n";
}

void Page::table(const Table& table, bool folded) {
  body_ += folded ? base::format("<details><summary>{}</summary>{}</details>\n", escaped(table.title), figure(table))
                  : figure(table);
}

void Page::plots(const std::vector<Plot>& plots) {
  body_ += "<div class=\"plots\">";
  for (const Plot& plot : plots) body_ += figure(plot);
  body_ += "</div>\n";
}

void Page::beside(const Table& table, const Plot& plot) {
  body_ += "<div class=\"plots\">" + figure(table) + figure(plot) + "</div>\n";
}

std::string Page::html() const {
  return base::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{0} · Hearsay</title>
<style>{1}</style>
</head>
<body>
<header><p class="brand">Hearsay</p><h1>{0}</h1><p>{2}</p><nav>{3}</nav></header>
<main>
{4}</main>
<footer>Made by Hearsay {5} ({6})</footer>
<script>
for (const link of document.querySelectorAll("a.svg")) {{
  link.onclick = link.oncontextmenu = () => {{
    const drawing = new XMLSerializer().serializeToString(link.closest("figure").querySelector("svg"));
    link.href = "data:image/svg+xml," + encodeURIComponent(drawing);
  }};
}}
</script>
</body>
</html>
)",
                      escaped(title_), base::page_style(), escaped(subtitle_), links_, body_, base::version(),
                      escaped(base::commit()));
}

}  // namespace hearsay::report
