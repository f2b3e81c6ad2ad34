
#include "sim/formats/files/files.hpp"
#include "sim/text/csv.hpp"
#include "sim/text/dates.hpp"
#include "sim/text/hostlist.hpp"
#include "tests/support.hpp"

namespace trainsim {
namespace {

using testing::ElementsAre;

TEST(Quantities, ReadAsPeopleWriteThem) {
  for (const char* text :
       {"400Gbps", "400 Gb/s", "400gbps", "50GB/s", "50 GB/s", "50GBps", "50GB/S", "400Gbit/s", "0.05TB/s"})
    EXPECT_DOUBLE_EQ(parse_bandwidth(text).value(), 50e9) << text;
  for (const char* text : {"16384", "16,384", "16_384", "16 384", "1.6384e4"})
    EXPECT_EQ(parse_count(text), 16384) << text;
  for (const char* text : {"5400s", "90min", "1.5h", "1.5 Hours", "1h30min"})
    EXPECT_EQ(parse_duration(text).value(), 5400) << text;
  EXPECT_EQ(parse_count("15.6T"), 15.6e12);
  EXPECT_EQ(parse_bytes("1GiB").value(), 1 << 30);
  EXPECT_EQ(parse_bytes("80gb").value(), 80e9);
  EXPECT_EQ(parse_ratio("7:1"), 7);
  EXPECT_EQ(parse_power("8 MW").value(), 8e6);
  EXPECT_EQ(parse_duration("0").value(), 0);
}

TEST(Quantities, AreRefusedWithACureWhenUnclear) {
  EXPECT_THAT(refusal([] { parse_bandwidth("400"); }), HasSubstr("has no unit. Write 400Gbps"));
  EXPECT_THAT(refusal([] { parse_bandwidth("50gb/s"); }), HasSubstr("bits or bytes"));
  EXPECT_THAT(refusal([] { parse_bandwidth("400GBPS"); }), HasSubstr("bits or bytes"));
  EXPECT_THAT(refusal([] { parse_count("8k"); }), HasSubstr("8000 or 8192"));
  EXPECT_THAT(refusal([] { parse_count("16.384"); }), HasSubstr("whole"));
  EXPECT_THAT(refusal([] { parse_duration("10m"); }), HasSubstr("minutes or months"));
  EXPECT_THAT(refusal([] { parse_dollars("2,50"); }), HasSubstr("comma"));
  EXPECT_THAT(refusal([] { parse_bytes("80Gb"); }), HasSubstr("bits"));
  for (const char* text : {"nan", "inf", "1e999", "", "-", "0x10"})
    EXPECT_THROW(parse_count(text), BadValue) << text;
}

TEST(Quantities, ReadBackWhatIsShown) {
  for_all(300, [] {
    const double value = any_between(1, 9999) * std::pow(10, any_between(-3, 9));
    RC_ASSERT(std::abs(parse_duration(show(Seconds(value))).value() / value - 1) < 0.006);
    RC_ASSERT(std::abs(parse_bandwidth(show(Bandwidth(value))).value() / value - 1) < 0.006);
  });
}

TEST(Dates, AreReadInManySpellings) {
  // 2027-03-14 15:30 UTC
  for (const char* text :
       {"2027-03-14 15:30", "2027-03-14T15:30:00Z", "2027-03-14T17:30:00+02:00", "2027/03/14 15:30:00.000",
        "14.03.2027 15:30", "14/03/27 15:30", "Mar 14, 2027 3:30 PM", "Sunday, 14th March 2027 at 3:30pm",
        "14-Mar-27 15:30", "20270314T153000Z"}) {
    EXPECT_EQ(read_date(text).under[DateOrder::day_first], Seconds(1805038200)) << text;
  }
  EXPECT_THAT(refusal([] { parse_date("03/04/2027"); }), HasSubstr("2027-04-03 or 2027-03-04"));
  EXPECT_THAT(refusal([] { parse_date("2027-02-30"); }), HasSubstr("not a date"));
}

TEST(Dates, KeepToTheClock) {
  const auto read = [](const std::string& time) { return read_date("2027-03-14 " + time); };
  for (const auto& [time, same] :
       {std::pair("0:30 AM", "00:30"), {"12:30 AM", "00:30"}, {"00:30 PM", "12:30"}, {"23:59:60", "24:00"}}) {
    ASSERT_TRUE(read(time).is_date()) << time;
    EXPECT_EQ(read(time).under.values, read(same).under.values) << time;
  }
  for (const char* time : {"10:60", "10:75:20", "10:30:61", "10:30:75", "25:00", "99:00", "13:30 AM"})
    EXPECT_FALSE(read(time).is_date()) << time;
}

TEST(Hostlists, ExpandAsSlurmDoes) {
  EXPECT_THAT(expand_hostlist("n[08-10,3],x"), ElementsAre("n08", "n09", "n10", "n3", "x"));
  EXPECT_THAT(expand_hostlist("r[1-2]-n[1-2].ib"),
              ElementsAre("r1-n1.ib", "r1-n2.ib", "r2-n1.ib", "r2-n2.ib"));
  EXPECT_THAT(refusal([] { expand_hostlist("n[1-999999999]"); }), HasSubstr("limit"));
  EXPECT_THAT(refusal([] { expand_hostlist("n[1-999][1-999][1-999]"); }), HasSubstr("limit"));
  EXPECT_THAT(refusal([] { expand_hostlist("n[5-1]"); }), HasSubstr("bad range"));
  EXPECT_THAT(refusal([] { expand_hostlist("n[1-4"); }), HasSubstr("bracket"));
}

TEST(Text, IsTheSameInEveryEncoding) {
  const std::u16string text = u"name: café\r\nnodes:\u00A04\r";
  std::string little;
  std::string big;
  std::string latin;
  for (const char16_t letter : text) {
    little += {static_cast<char>(letter), '\0'};
    big += {'\0', static_cast<char>(letter)};
    latin += static_cast<char>(letter);
  }
  for (const std::string& bytes : {std::string("\uFEFFname: café\r\nnodes: 4\n"), "\xFF\xFE" + little, little,
                                   "\xFE\xFF" + big, big, latin}) {
    const DecodedText decoded = decode_text(bytes, "x");
    EXPECT_EQ(decoded.text, "name: café\nnodes: 4\n");
    EXPECT_EQ(decoded.code_page, bytes == latin ? "ISO-8859-1" : "");
  }
}

TEST(Text, InUtf8IsNeverTakenForACodePage) {
  for (const std::string text :
       {"", "a", "1,2\n",
        "# This is the one that the team in Zürich has to run on the cluster in the morning."}) {
    const DecodedText decoded = decode_text(text, "x");
    EXPECT_EQ(std::pair(decoded.text, decoded.code_page), std::pair(text, std::string()));
  }
}

TEST(Text, KeepsAWindowsDashHoweverLateItComes) {
  for (const int rows : {0, 5000}) {
    std::string list = "start,end,node\n";
    for (int row = 0; row < rows; ++row) list += "2026-01-02 10:00,2026-01-02 12:00,gpu01\n";
    const DecodedText decoded = decode_text(list +
                                                "2026-01-05 10:00,,gpu05\x96"
                                                "08\n",
                                            "x");
    EXPECT_THAT(decoded.text, testing::EndsWith("gpu05–08\n"));
    EXPECT_THAT(decoded.code_page, testing::StartsWith("windows-125"));
  }
}

TEST(Csv, LetsOnlyProperQuotesSpanLines) {
  std::string_view text =
      "a, \"b,\"\"c\"\"\n d\" ,e\n\"Xid 79\" again,f\n3.5\" disk,\"g,h\"\n\"open,i\n\nlast";
  int line = 0;
  for (const auto& [first, cells] : {std::pair<int, std::vector<std::string>>{1, {"a", "b,\"c\"\n d", "e"}},
                                     {3, {"\"Xid 79\" again", "f"}},
                                     {4, {"3.5\" disk", "g,h"}},
                                     {5, {"\"open", "i"}},
                                     {6, {}},
                                     {7, {"last"}}}) {
    const CsvRow row = take_csv_row(text, ',', line);
    EXPECT_EQ(std::pair(row.line, row.cells), std::pair(first, cells));
  }
}

TEST(Text, LosesAMarkdownFenceButNotItsLines) {
  EXPECT_EQ(read_text(Scratch().write("a", "```yaml\nx: 1\n```\n"), 100), "\nx: 1\n");
}

TEST(Text, StaysTextInMarkupAndSpreadsheets) {
  EXPECT_EQ(escape_markup("<b a=\"1\">&\x1B"), "&lt;b a=&quot;1&quot;&gt;&amp; ");
  EXPECT_EQ(csv_line({"=SUM(A1)", "-2", "a,\"b\""}), "'=SUM(A1),-2,\"a,\"\"b\"\"\"\n");
}

}  // namespace
}  // namespace trainsim
