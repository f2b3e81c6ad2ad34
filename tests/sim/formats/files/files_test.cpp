#include <sys/resource.h>

#include "tests/support.hpp"

namespace trainsim {
namespace {

namespace fs = std::filesystem;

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

TEST(Output, KeepsTheModeOfTheFileThatItReplaces) {
  const Scratch scratch;
  for (const auto mode : {fs::perms(0600), fs::perms(0666), fs::perms(0750)}) {
    fs::permissions(scratch.write("page.html", "old"), mode);
    write_atomically(scratch / "page.html", "new");
    EXPECT_EQ(fs::status(scratch / "page.html").permissions(), mode);
  }
}

}  // namespace
}  // namespace trainsim
