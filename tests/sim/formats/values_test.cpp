#include <sys/resource.h>

#include "sim/formats/csv.hpp"
#include "sim/formats/dates.hpp"
#include "sim/formats/files.hpp"
#include "sim/formats/hostlist.hpp"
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
  using namespace std::string_literals;
  for (const std::string& bytes : {"\xEF\xBB\xBFx: \xC3\xA9\r\n"s, "\xFF\xFEx\0:\0 \0\xE9\0\n\0"s,
                                   "\xFE\xFF\0x\0:\0 \0\xE9\0\n"s, "x:\xA0\xE9\r"s})
    EXPECT_EQ(decode_text(bytes), "x: \xC3\xA9\n");
}

TEST(Text, LosesAMarkdownFenceButNotItsLines) {
  EXPECT_EQ(read_text(Scratch().write("a", "```yaml\nx: 1\n```\n"), 100), "\nx: 1\n");
}

TEST(Text, StaysTextInMarkupAndSpreadsheets) {
  EXPECT_EQ(escape_markup("<b a=\"1\">&\x1B"), "&lt;b a=&quot;1&quot;&gt;&amp; ");
  EXPECT_EQ(csv_line({"=SUM(A1)", "-2", "a,\"b\""}), "'=SUM(A1),-2,\"a,\"\"b\"\"\"\n");
}

TEST(Output, IsUntouchedWhenTheDiskFills) {
  const Scratch scratch;
  const std::string file = scratch.write("out.txt", "old");
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit tiny{10, before.rlim_max};
  setrlimit(RLIMIT_FSIZE, &tiny);
  EXPECT_THROW(write_atomically(file, std::string(1000, 'x')), std::runtime_error);
  setrlimit(RLIMIT_FSIZE, &before);
  EXPECT_EQ(read_text(file, 100), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch / ""), {}), 1);
}

}  // namespace
}  // namespace trainsim
