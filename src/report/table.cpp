#include "report/table.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/format.h"
#include "io/csv_writer.h"
#include "report/markup.h"

namespace hearsay::report {
namespace {

using Line = std::vector<std::string>;

bool is_control(char c) { return static_cast<unsigned char>(c) < ' '; }

std::string in_markdown(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    if (std::string_view("\\`*_[]<>|~&$#").find(c) != std::string_view::npos) safe += '\\';
    safe += is_control(c) ? ' ' : c;
  }
  return safe;
}

std::string in_latex(std::string_view text) {
  static const std::map<char, std::string> kCommands{{'\\', "backslash"}, {'~', "asciitilde"}, {'^', "asciicircum"},
                                                     {'<', "less"},       {'>', "greater"},    {'|', "bar"}};
  std::string safe;
  for (const char c : text) {
    if (kCommands.contains(c)) {
      safe += "\\text" + kCommands.at(c) + "{}";
    } else if (c == '[' || c == '*') {
      // At the start of a row, these would be read as an argument of the \\ before it.
      safe += {'{', c, '}'};
    } else {
      if (std::string_view("&%$#_{}").contains(c)) safe += '\\';
      safe += is_control(c) ? ' ' : c;
    }
    if (safe.ends_with("±")) safe.replace(safe.rfind("±"), std::string::npos, "$\\pm$");
  }
  return safe;
}

bool is_numeric(const Table& table, size_t column) {
  return std::ranges::any_of(table.rows,
                             [&](const auto& row) { return column < row.size() && !row[column].figures.empty(); });
}

/// The escaped text of the header and of each row, all with the same number of cells.
std::vector<Line> typeset(const Table& table, std::string (*escape)(std::string_view), const char* bold,
                          const char* end_bold) {
  std::vector<Line> lines(1);
  std::ranges::transform(table.header, std::back_inserter(lines[0]), escape);
  for (const auto& row : table.rows) {
    Line& line = lines.emplace_back();
    for (const Cell& cell : row) {
      line.push_back((cell.strong ? bold + escape(cell.text) + end_bold : escape(cell.text)) +
                     (cell.aside.empty() ? "" : escape(" (" + cell.aside + ")")));
    }
    line.resize(table.header.size());
  }
  return lines;
}

void add_to_csv(io::CsvWriter& csv, const Cell& cell, const std::string& suffix) {
  const auto figure = std::ranges::find(cell.figures, suffix, &std::pair<std::string, double>::first);
  figure != cell.figures.end() ? csv.add(figure->second) : csv.add(suffix.empty() ? cell.text : "");
}

}  // namespace

Cell Cell::number(double value, int decimals) {
  Cell cell(std::isnan(value) ? "n/a" : base::format("{:.{}f}", value, decimals));
  cell.figures = {{"", value}};
  return cell;
}

Cell Cell::spread(const metrics::Spread& spread) {
  const auto [mean, deviation] = spread;
  Cell cell = number(mean);
  if (std::isnan(deviation)) return cell;
  cell.text += base::format(" ± {:.3f}", deviation);
  cell.figures.emplace_back(" sd", deviation);
  return cell;
}

Cell Cell::estimate(const eval::Estimate& estimate) {
  const auto [value, low, high] = estimate;
  Cell cell = number(value);
  if (std::isnan(high - low)) return cell;
  cell.aside = base::format("{:.3f} to {:.3f}", low, high);
  cell.figures.insert(cell.figures.end(), {{" low", low}, {" high", high}});
  return cell;
}

std::string Table::html() const {
  std::string html = "<table><thead><tr>";
  for (size_t column = 0; column < header.size(); ++column) {
    html +=
        base::format("<th{}>{}</th>", is_numeric(*this, column) ? " class=\"number\"" : "", escaped(header[column]));
  }
  html += "</tr></thead><tbody>\n";
  for (const auto& row : rows) {
    html += "<tr>";
    for (const Cell& cell : row) {
      html += base::format(R"(<td dir="auto" class="{}{}"{}>{}{}</td>)",
                           !cell.figures.empty()      ? "number"
                           : width_of(cell.text) > 20 ? "prose"
                                                      : "word",
                           cell.strong ? " strong" : "",
                           cell.heat > 0 ? base::format(" style=\"--heat:{:.2f}\"", cell.heat) : "", escaped(cell.text),
                           cell.aside.empty() ? "" : " <small>" + escaped(cell.aside) + "</small>");
    }
    html += "</tr>\n";
  }
  return html + "</tbody></table>";
}

std::string Table::markdown() const {
  std::vector<Line> lines = typeset(*this, in_markdown, "**", "**");
  Line rule;
  for (size_t column = 0; column < header.size(); ++column) {
    // The columns are padded, because a terminal shows this text too.
    size_t width = 3;
    for (const Line& line : lines) {
      width = std::max<size_t>(width, std::ranges::count_if(line[column], [](char c) { return (c & 0xC0) != 0x80; }));
    }
    const bool right = is_numeric(*this, column);
    for (Line& line : lines) {
      line[column] = right ? base::format("{:>{}}", line[column], width) : base::format("{:{}}", line[column], width);
    }
    rule.push_back(std::string(width - 1, '-') + (right ? ':' : '-'));
  }
  lines.insert(lines.begin() + 1, rule);
  std::string text = title.empty() ? "" : "## " + in_markdown(title) + "\n\n";
  for (const Line& line : lines) text += base::format("| {} |\n", base::join(line, " | "));
  return note.empty() ? text : text + "\n" + in_markdown(note) + "\n";
}

std::string Table::csv() const {
  io::CsvWriter csv;
  std::vector<Line> suffixes(header.size(), Line{""});
  for (const auto& row : rows) {
    for (auto [cell, known] : std::views::zip(row, suffixes)) {
      for (const auto& [suffix, figure] : cell.figures) {
        if (!std::ranges::contains(known, suffix)) known.push_back(suffix);
      }
    }
  }
  for (size_t column = 0; column < header.size(); ++column) {
    for (const std::string& suffix : suffixes[column]) csv.add(header[column] + suffix);
  }
  csv.end_row();
  for (const auto& row : rows) {
    for (size_t column = 0; column < header.size(); ++column) {
      for (const std::string& suffix : suffixes[column])
        add_to_csv(csv, column < row.size() ? row[column] : Cell(), suffix);
    }
    csv.end_row();
  }
  return csv.finish();
}

std::string Table::latex() const {
  std::string text = "\\begin{table}\n\\centering\n\\begin{tabular}{";
  for (size_t column = 0; column < header.size(); ++column) text += is_numeric(*this, column) ? 'r' : 'l';
  text += "}\n\\hline\n";
  const std::vector<Line> lines = typeset(*this, in_latex, "\\textbf{", "}");
  for (const Line& line : lines) {
    text += base::format("{} \\\\\n", base::join(line, " & "));
    if (&line == &lines.front() || &line == &lines.back()) text += "\\hline\n";
  }
  return text +
         base::format("\\end{{tabular}}\n\\caption{{{}. {}}}\n\\end{{table}}\n", in_latex(title), in_latex(note));
}

}  // namespace hearsay::report
