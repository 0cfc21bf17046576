#include "report/page.h"

#include <cmath>

#include "report/markup.h"
#include "support/support.h"

namespace hearsay::report {
namespace {

using testing::HasSubstr;
using testing::Not;

Table awkward() {
  return {"A & B",
          {"=name", "F1"},
          {{"[a]_b|c\n<i>50%\\", Cell::spread({0.5, 0.25})},
           {"@x,y", Cell::estimate({-0.125, -1, 1})},
           {"z", Cell::number(NAN)}}};
}

TEST(Table, KeepsFormulasAsTextAndGivesEachFigureAColumnInCsv) {
  EXPECT_EQ(awkward().csv(),
            "'=name,F1,F1 sd,F1 low,F1 high\n\"[a]_b|c\n<i>50%\\\",0.5,0.25,,\n\"'@x,y\",-0.125,,-1,1\nz,,,,\n");
}

TEST(Table, EscapesMarkdown) { EXPECT_THAT(awkward().markdown(), HasSubstr(R"(| \[a\]\_b\|c \<i\>50%\\ |)")); }

TEST(Table, EscapesLatex) {
  EXPECT_THAT(
      awkward().latex(),
      HasSubstr(R"({[}a]\_b\textbar{}c \textless{}i\textgreater{}50\%\textbackslash{} & 0.500 $\pm$ 0.250 \\)"));
  EXPECT_THAT(awkward().latex(), HasSubstr(R"(\caption{A \& B)"));
}

TEST(Markup, ShortensBetweenCharacters) {
  EXPECT_EQ(shortened("谣言检测系统", 4), "谣言检…");
  EXPECT_EQ(shortened("谣言", 4), "谣言");
}

TEST(Plot, DrawsOnlyFiniteCoordinatesWhateverItsData) {
  const std::vector<std::vector<Point>> cases{
      {}, {{0, 0}}, {{1, NAN}}, {{1, 5}, {2, 5}}, {{1, -3, NAN, 4}, {2, INFINITY}}, {{1e-9, 1e12}, {3, 1e-12}}};
  for (const auto kind : {Plot::Kind::kLines, Plot::Kind::kPoints, Plot::Kind::kBars}) {
    for (const bool log_x : {false, true}) {
      for (const auto& points : cases) {
        const std::string svg = Plot{.kind = kind, .log_x = log_x, .series = {{"s", points}}}.svg();
        EXPECT_THAT(svg, Not(testing::AnyOf(HasSubstr("nan"), HasSubstr("inf"))));
      }
    }
  }
}

}  // namespace
}  // namespace hearsay::report
