#include "batch/diff/diff.hpp"

#include "batch/diff/report.hpp"
#include "formats/core/errors.hpp"
#include "formats/output_file.hpp"
#include "runs.hpp"

namespace sim::test {
namespace {

struct Diffs : Runs {
    batch::Findings of_files(const std::string& a, const std::string& b,
                             const std::string& name = "ball.csv") {
        for (const auto& [folder, text] : {std::pair{"a", a}, std::pair{"b", b}}) {
            formats::make_folder(at(folder));
            formats::write_file(at(folder) / name, text);
        }
        return batch::diff(at("a") / name, at("b") / name, rules);
    }

    bool differ(const std::string& a, const std::string& b, const std::string& name = "ball.csv") {
        return of_files(a, b, name).differ();
    }

    batch::DiffRules rules;
};

}  // namespace

TEST_CASE_METHOD(Diffs, "numbers agree within atol plus rtol times the larger") {
    CHECK_FALSE(differ("x\n1\n0\n", "x\n1.0e0\n-0\n"));
    CHECK(differ("x\n1\n", "x\n1.0000000000000002\n"));
    rules.add_absolute("1");
    rules.add_relative("0.25");
    CHECK_FALSE(differ("x\n5\n", "x\n8\n"));
    CHECK_FALSE(differ("x\n8\n", "x\n5\n"));
    CHECK(differ("x\n4.99\n", "x\n8\n"));
    for (const char* bad : {"-1", "nan", "x", "ball.x=", "=1"})
        CHECK_THROWS_AS(rules.add_absolute(bad), InputError);
}

TEST_CASE_METHOD(Diffs, "the last matching tolerance wins, and a pattern that matches nothing is known") {
    rules.add_absolute("ball.v*=1");
    rules.add_absolute("*.vy=0.1");
    rules.add_absolute("bal.x=1");
    CHECK_FALSE(differ("x,vx,vy\n0,0,0\n", "x,vx,vy\n0,0.5,0.05\n"));
    CHECK(differ("x,vx,vy\n0,0,0\n", "x,vx,vy\n0,0,0.5\n"));
    const batch::Findings findings = of_files("x,vx,vy\n0,0,0\n", "x,vx,vy\n0.5,0,0\n");
    CHECK(findings.differ());
    CHECK(rules.patterns_not_among(findings.used_patterns) == std::vector<std::string>{"bal.x"});
}

TEST_CASE_METHOD(Diffs, "columns match by name, and rows by frame and id in any order") {
    const std::string a = "frame,id,x,name\n0,0,1,p\n0,1,2,q\n1,0,3,p\n";
    CHECK_FALSE(differ(a, "name,x,id,frame\r\np,3,0,1\r\n\"q\",2,1,0\r\np,1,0,0\r\n"));
    CHECK(differ(a, "frame,id,x,name\n0,1,1,p\n0,0,2,q\n1,0,3,p\n"));
    CHECK(differ(a, a + "1,0,3,p\n"));
    CHECK_FALSE(differ("qw,qx,qy,qz\n0.6,0,0.8,0\n", "qw,qx,qy,qz\n-0.6,0,-0.8,0\n"));
    CHECK(differ("qw,qx,qy,qz\n0.6,0,0.8,0\n", "qw,qx,qy,qz\n-0.6,0,0.8,0\n"));
}

TEST_CASE_METHOD(Diffs, "no tolerance excuses what is missing, cut short or not a number") {
    rules.add_absolute("1e300");
    const std::string whole = "id,x,y\n0,1,2\n1,3,4.25\n";
    for (const char* broken :
         {"id,x,y\n0,1,2\n1,3,4.2", "id,x,y\n0,1,2\n1,3\n", "id,x,y\n0,1,2\n", "id,x\n0,1\n1,3\n",
          "id,x,y\n0,1,2\n1,3,\n", "id,x,y\n0,1,2\n1,inf,4\n", "id,x,y\n0,1,2\nnan,3,4\n", ""}) {
        INFO(broken);
        CHECK(differ(whole, broken));
        CHECK(differ(broken, whole));
    }
    CHECK(differ("x\nnan\n", "x\nnan\n"));
    CHECK_FALSE(differ("x,y\n1,\n", "x,y\n2,\n"));

    const std::string points = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
    CHECK_FALSE(differ(points + "f 1 2 3\n", "v 9 0 0\nv 1 0 0\nv 0 1 0\nf -3 -2 -1\n", "a.obj"));
    for (const char* other : {"f 1 3 2\n", "", "f 1 2 3", "v 0 0 1\nf 1 2 3\n", "vt 0 0\nf 1/1 2/1 3/1\n"}) {
        CHECK(differ(points + "f 1 2 3\n", points + other, "a.obj"));
    }
    CHECK_FALSE(differ(points + "l 1 2 3\n", points + "l -3 -2 -1\n", "a.obj"));
    for (const char* other : {"", "l 1 2\n", "l 1 3 2\n"})
        CHECK(differ(points + "l 1 2 3\n", points + other, "a.obj"));
}

TEST_CASE_METHOD(Diffs, "a subset is compared only where it has columns and rows") {
    rules.subset = true;
    const std::string whole = "frame,x,y\n0,1,2\n1,3,4\n2,5,6\n";
    CHECK_FALSE(differ("frame,y\n1,4\n", whole));
    CHECK(differ("frame,y\n1,5\n", whole));
    CHECK(differ("frame,y\n3,4\n", whole));
    CHECK(differ("frame,z\n1,4\n", whole));
    CHECK_THROWS_WITH(differ("frame,y\n", whole), mentions("nothing to compare"));
}

TEST_CASE_METHOD(Diffs, "the report has the first frame, the worst element and the growth") {
    std::string a = "frame,id,x\n", b = a;
    for (int frame = 0; frame < 96; ++frame) {
        a += std::to_string(frame) + ",7,0\n";
        b += std::to_string(frame) + ",7," + std::to_string(frame == 50 ? 1000 : std::max(0, frame - 16)) +
             '\n';
    }
    const batch::Findings findings = of_files(a, b);
    const std::vector<batch::Growth::Span> spans = findings.quantities.at("ball.x").growth.spans();
    REQUIRE(spans.size() == 12);
    for (const auto& [first, last, largest] : spans) {
        CHECK(last - first == 7);
        CHECK(largest == (first == 48 ? 1000 : std::max(0, last - 16)));
    }
    const std::string report = batch::format_findings(findings);
    CHECK_THAT(report, mentions("first at frame 17 of ball"));
    CHECK_THAT(report, mentions("Worst: ball.x, id 7, frame 50, in ball.csv\n    A has 0 and B has 1000"));
    CHECK_THAT(batch::findings_as_json(findings), test::mentions("\n  \"mismatches\": 79,"));
}

TEST_CASE_METHOD(Diffs, "run folders are compared by their frames, statistics and status") {
    const auto folders_differ = [&] { return batch::diff(at("a"), at("b"), rules).differ(); };
    run("a", 6);
    scene.assignments = {"seed=5"};
    run("b", 6);
    formats::write_file(at("b/frames/sheet/notes.csv"), "mine");
    CHECK_FALSE(folders_differ());
    SECTION("a missing file") {
        remove(at("a/frames/sheet/sheet_000004.obj"));
        CHECK(batch::diff(at("a"), at("b"), rules).first_frame.value_or(batch::Place()).frame == 4);
        SECTION("in a subset") { rules.subset = true; }
        SECTION("ignored by its kind") { rules.add_ignored("*.obj"); }
        SECTION("ignored by its object") { rules.add_ignored("sheet"); }
        SECTION("ignored by its folder") { rules.add_ignored("frames"); }
        CHECK_FALSE(folders_differ());
    }
    SECTION("another status") {
        formats::write_file(at("b/manifest.json"), R"({"status": "interrupted"})");
        CHECK(folders_differ());
    }
    SECTION("nothing to compare") {
        rules.add_ignored("*");
        CHECK_THROWS_WITH(folders_differ(), mentions("nothing to compare"));
        CHECK_THROWS_AS(batch::diff(at("a"), at("none"), {}), InputError);
        CHECK_THROWS_AS(batch::diff(at("a"), at("scene.json"), {}), InputError);
    }
}

TEST_CASE_METHOD(Diffs, "runs without a result leave nothing to compare") {
    SECTION("failed") {
        for (const char* folder : {"a", "b"}) {
            monitor.crash_at = 3;
            CHECK_THROWS(run(folder, 6));
        }
    }
    SECTION("stopped at frame 0") {
        for (const char* folder : {"a", "b"}) {
            monitor.stop_at = 0;
            run(folder, 6);
        }
    }
    CHECK_THROWS_WITH(batch::diff(at("a"), at("b"), rules), mentions("nothing to compare"));
    run("b", 6);
    CHECK(batch::diff(at("a"), at("b"), rules).differ());
}

TEST_CASE_METHOD(Diffs, "a sweep's table vouches only by a run that is complete") {
    const std::string table = "run,seed,status,digest,ball.y\n0,1,failed,,\n1,2,missing,,\n";
    CHECK_THROWS_WITH(differ(table, table, "results.csv"), mentions("nothing to compare"));
    const std::string longer = table + "2,3,complete,ab,1\n";
    CHECK_FALSE(differ(longer, longer, "results.csv"));
    CHECK(differ(table, longer, "results.csv"));
}

}  // namespace sim::test
