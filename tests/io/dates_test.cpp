#include "io/dates.h"

#include "support/fuzz.h"
#include "support/support.h"

namespace hearsay::io {
namespace {

constexpr int64_t kMidnight = 1'587'772'800'000;
constexpr int64_t kAfternoon = kMidnight + (14 * 60 + 30) * 60'000;

TEST(Dates, SpellingsOfOneMomentAgree) {
  for (const char* text : {"2020-04-25T14:30:00Z",
                           "2020-04-25 14:30",
                           " 2020/4/25 14:30:00 UTC",
                           "2020-04-25t14:30:00.000000z",
                           "2020-04-25T22:30:00+08:00",
                           "2020-04-25 09:30:00-05",
                           "2020-04-25 20:00 GMT+0530",
                           "20200425T143000Z",
                           "20200425143000",
                           "25/04/2020 14:30",
                           "4/25/20 2:30 PM",
                           "25.04.2020 14.30",
                           "April 25th, 2020 at 2:30 p.m.",
                           "25-Apr-20 14:30",
                           "Sat Apr 25 22:30:00 +0800 2020",
                           "Sat, 25 Apr 2020 14:30:00 GMT",
                           "2020年4月25日 14:30",
                           "1587825000",
                           "1587825000.0",
                           "1587825000000",
                           "1587825000000000",
                           "1587825000000000000"}) {
    EXPECT_EQ(parse_date(text), kAfternoon) << text;
  }
  EXPECT_EQ(parse_date("2020-04-25"), kMidnight);
  EXPECT_EQ(parse_date("20200425"), kMidnight);
  EXPECT_EQ(parse_date("2020-04-25 12:00:00,25 AM"), kMidnight + 250);
}

TEST(Dates, AmbiguityIsNamedUntilAStyleSettlesIt) {
  EXPECT_THAT([] { parse_date("03/04/2020"); }, Refuses("the day or the month could come first"));
  EXPECT_THAT([] { parse_date("20-04-03"); }, Refuses("the year could come first or last"));
  EXPECT_THAT([] { parse_date("43946"); }, Refuses("too small for a Unix time"));
  EXPECT_THAT([] { parse_date("2020-04-25 14:30 CST"); }, Refuses("write the offset"));
  EXPECT_EQ(parse_date("03/04/2020", DateStyle::kDayFirst), parse_date("2020-04-03"));
  EXPECT_EQ(parse_date("03/04/2020", DateStyle::kMonthFirst), parse_date("2020-03-04"));
  EXPECT_EQ(parse_date("04/04/2020"), parse_date("2020-04-04"));
  EXPECT_EQ(parse_date("43946.6041667", DateStyle::kSpreadsheet), kAfternoon);
  EXPECT_EQ(parse_date("90", DateStyle::kSeconds), 90'000);
}

TEST(Dates, AShortYearCouldComeFirstOrLast) {
  for (const char* text : {"21-3-09", "21/03/09", "21.03.09 08:01"}) {
    EXPECT_THAT([=] { parse_date(text); }, Refuses("--dates dmy for 2009-03-21 or --dates ymd for 2021-03-09"));
  }
  EXPECT_EQ(parse_date("20-4-25 14:30", DateStyle::kYearFirst), kAfternoon);
  EXPECT_EQ(parse_date("25/04/2020 14:30", DateStyle::kYearFirst), kAfternoon);
  EXPECT_EQ(parse_date("Apr 25, 20", DateStyle::kYearFirst), kMidnight);
  EXPECT_EQ(parse_date("25/04/99"), parse_date("1999-04-25"));
}

TEST(Dates, DigitsThatCouldBeADateOrAUnixTimeAreAmbiguous) {
  for (const char* text : {"2020042514", "2104251430", "200425143000"}) {
    EXPECT_THAT([=] { parse_date(text); }, Refuses("import with --dates ymd or --dates")) << text;
  }
  EXPECT_EQ(parse_date("2020042514", DateStyle::kYearFirst), kAfternoon - 30 * 60'000);
  EXPECT_EQ(parse_date("2020042514", DateStyle::kSeconds), 2'020'042'514'000);
  EXPECT_EQ(parse_date("200425143000", DateStyle::kYearFirst), kAfternoon);
  EXPECT_EQ(parse_date("200425", DateStyle::kYearFirst), kMidnight);
  EXPECT_EQ(parse_date("20200425143000250"), kAfternoon + 250);
  EXPECT_EQ(parse_date("1504251430"), 1'504'251'430'000);
}

TEST(Dates, RefusesWhatIsNoDate) {
  for (const char* text :
       {"", "soon", "2020-04", "2020-13-01", "2021-02-29", "2020-04-281", "2020-04-25 25:00", "2020-04-25 14:61",
        "2020-04-25 14:30 PM", "1.58783E+12", "inf", "nan", "14:30", "2020-04-25 14:30+99", "1 2 3 4 5 6"}) {
    EXPECT_THROW(parse_date(text), InputError) << text;
  }
}

TEST(Fuzz, Dates) {
  fuzz(3000,
       {"2020-04-03T12:30:00.250+05:30", "Mon Dec 31 23:58:00 +0800 2012", "25/04/2020 1:05 p.m.", "3rd of May, 99",
        "2012年5月27日 12:07", "20200403123000", "1587825000.5"},
       [](const std::string& text) { EXPECT_LT(std::abs(parse_date(text)), 3e14); });
  for (size_t style = 1; style <= kDateStyleNames.size(); ++style) {
    fuzz(500, {style <= 3 ? "03/04/20 12:30" : "43924.52"},
         [&](const std::string& text) { EXPECT_LT(std::abs(parse_date(text, static_cast<DateStyle>(style))), 3e14); });
  }
}

}  // namespace
}  // namespace hearsay::io
