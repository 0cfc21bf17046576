#pragma once

#include <string>
#include <vector>

#include "report/plot.h"
#include "report/table.h"

namespace hearsay::report {

/// One HTML file that needs no other, built from top to bottom. Every string is plain text, never markup.
class Page {
 public:
  struct Headline {
    std::string name;
    std::string value;
    std::string aside;
  };

  Page(std::string title, std::string subtitle) : title_(std::move(title)), subtitle_(std::move(subtitle)) {}

  /// A heading, with a link to it at the top of the page.
  void section(const std::string& title);
  void text(const std::string& paragraph);
  /// A paragraph that must not be missed.
  void warning(const std::string& paragraph);
  void command(const std::string& line);
  /// A row of large figures.
  void headlines(const std::vector<Headline>& figures);
  /// The reader can save it as CSV, Markdown or LaTeX. A folded table shows only its title until it is opened.
  void table(const Table& table, bool folded = false);
  /// Side by side where there is room. Each can be saved as SVG, and its data as CSV.
  void plots(const std::vector<Plot>& plots);
  void beside(const Table& table, const Plot& plot);

  std::string html() const;

 private:
  std::string title_;
  std::string subtitle_;
  std::string links_;
  std::string body_;
  int sections_ = 0;
};

}  // namespace hearsay::report
