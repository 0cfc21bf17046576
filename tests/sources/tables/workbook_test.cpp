#include "sources/tables/tables.h"
#include "support/workbooks.h"

namespace hearsay::sources {
namespace {

using Workbooks = Tables;

std::string xlsx_with_rows(const std::string& rows) {
  Parts parts = sample_xlsx();
  parts["xl/data.xml"] = R"(<worksheet><row><c t="s"><v>0</v></c><c t="s"><v>1</v></c></row>)" + rows + "</worksheet>";
  return zipped(parts);
}

TEST_F(Workbooks, GiveTheSameCorpusAsCsv) {
  const std::string clean = stories(kSampleCsv);
  EXPECT_EQ(stories(zipped(sample_ods()), "a.ods"), clean);
  EXPECT_EQ(stories(sample_xls(), "a.xls"), clean);
  EXPECT_EQ(stories(zipped(sample_xlsx()), "misnamed.xls"), clean);
  EXPECT_EQ(stories(zipped(sample_xlsx()), "A.XLSX"), clean);
  EXPECT_THAT(report, AllOf(HasSubstr("skipped other sheets"), HasSubstr("A.XLSX:sheet=Notes")));
}

TEST_F(Workbooks, APathMayNameItsSheet) {
  const std::string path = write("a.xlsx", zipped(sample_xlsx()));
  import({.format = "tables", .input = path + ":sheet=notes", .columns = "text"});
  EXPECT_THAT(texts(), ElementsAre("Read me"));
  EXPECT_THAT(importing({.format = "tables", .input = path + ":sheet=Data"}),
              Refuses(R"(has no sheet "Data", only "Notes", "Q&A")"));
}

TEST_F(Workbooks, DatesMayCountFrom1904) {
  Parts parts = sample_xlsx();
  parts["xl/workbook.xml"].insert(parts["xl/workbook.xml"].find("<sheets>"), R"(<workbookPr date1904="1"/>)");
  stories(zipped(parts), "a.xlsx");
  EXPECT_EQ(threads.at(1).story.time, parse_date("2024-04-27"));
}

TEST_F(Workbooks, IdsThatExcelRoundedAreRefused) {
  const auto row = [](const char* id) { return base::format("<row><c><v>{}</v></c><c><v>1</v></c></row>", id); };
  for (const char* id : {"5.52783238415265E+17", "3501234567890120"}) {
    EXPECT_THAT(reading(xlsx_with_rows(row(id)), "a.xlsx"), AllOf(Refuses("a.xlsx:2: id"), Refuses("has lost digits")));
  }
  stories(xlsx_with_rows(row("3501234567890120") + row("3501234567890121")), "a.xlsx");
  EXPECT_THAT(ids(), ElementsAre("3501234567890120", "3501234567890121"));
}

TEST_F(Workbooks, RefuseDamageAndWhatIsPastTheLimits) {
  EXPECT_THAT(reading("id,text\n1,a\n", "a.xls"), Refuses("if it is text, name it .csv"));
  EXPECT_THAT(reading(sample_xls().substr(0, 1600), "a.xls"), Refuses("truncated or damaged"));
  EXPECT_THAT(reading(xlsx_with_rows("<row>"), "a.xlsx"), Refuses("data.xml:1: is not valid XML"));
  EXPECT_THAT(reading(xlsx_with_rows(R"(<row><c r="XFD2"><v>1</v></c></row>)"), "a.xlsx"), Refuses("4096 columns"));
  const auto ods = [](const std::string& xml) { return zipped({{"content.xml", xml}}); };
  EXPECT_THAT(reading(ods(R"(<!DOCTYPE d [<!ENTITY e "x">]><d>&e;</d>)"), "a.ods"), Refuses("document type"));
  EXPECT_THAT(reading(ods(R"(<table><table-row number-rows-repeated="999999999"><table-cell
                             number-columns-repeated="4000"><p>x</p></table-cell></table-row></table>)"),
                      "a.ods"),
              Refuses("more than the limit of 1024 MiB"));
}

}  // namespace
}  // namespace hearsay::sources
