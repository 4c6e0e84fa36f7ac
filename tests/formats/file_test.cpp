#include "formats/file.hpp"

#include "support/catch.hpp"
#include "support/temporary_folder.hpp"

namespace sim::formats {

TEST_CASE("A file's checksum is the same as it is written in pieces and as it is read") {
    const test::TemporaryFolder folder;
    const std::filesystem::path path = folder.path() / "a";
    const std::string large(200'001, 'x');
    const std::string_view parts[] = {"ab", large, "", "c"};
    const std::uint64_t written = write_file(path, parts);
    CHECK(read_checksum(path) == written);
    CHECK(write_file(path, "ab" + large + "c") == written);
    CHECK(write_file(path, "ab" + large + "d") != written);
}

TEST_CASE("An input above the limit is refused, even one without end") {
    const test::TemporaryFolder folder;
    const std::filesystem::path path = folder.path() / "a.obj";
    write_file(path, std::string(2000, 'x'));
    CHECK(read_input(path, 2000).size() == 2000);
    CHECK_THROWS_WITH(read_input(path, 1000), test::mentions("a.obj: is too large; the limit is 1 kB"));
    CHECK_THROWS_WITH(read_input("/dev/zero", 1000), test::mentions("too large"));
    CHECK_THROWS_WITH(read_input(folder.path(), 1000), test::mentions("cannot be read"));
}

}  // namespace sim::formats
