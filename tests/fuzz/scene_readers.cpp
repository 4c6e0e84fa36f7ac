// Scenes, the files that they name and the flags that change them, each built and shown at frame 0.
#include <nlohmann/json.hpp>

#include <algorithm>
#include <memory>

#include "batch/diff/rules.hpp"
#include "batch/scene_flags.hpp"
#include "batch/sweep/plan.hpp"
#include "batch/sweep/values.hpp"
#include "formats/core/text.hpp"
#include "formats/file.hpp"
#include "kernels/core/limits.hpp"
#include "reader.hpp"
#include "render/pictures.hpp"
#include "scene/files/assets.hpp"
#include "scene/world.hpp"
#include "support/temporary_folder.hpp"

namespace sim::test {
namespace {

/// Whether a number under this key asks for little work, or for so much that it must be refused at once.
bool is_modest_number(double number, std::string_view key) {
    constexpr std::pair<std::string_view, double> most[] = {
        {"count", 8}, {"resolution", 8}, {"cells", 4}, {"subdivisions", 1}, {"preroll_frames", 0}};
    return number > limits::most_spawned || std::ranges::all_of(most, [&](auto& limit) {
               return key != limit.first || number <= limit.second;
           });
}

/// Whether a scene is quick to build, and names no file outside its folder.
bool is_modest(const formats::Json& value, std::string_view key = "") {
    if (value.is_number()) return is_modest_number(value.get<double>(), key);
    if (value.is_string())
        return value.get<std::string>().find_first_of("/\\") == std::string::npos &&
               (key != "method" || value != "volume");
    if (!value.is_structured()) return true;
    if (value.contains("type") && value["type"] == "volume" && !value.contains("resolution")) return false;
    for (const auto& inner : value.items()) {
        if (!is_modest(inner.value(), value.is_array() ? key : inner.key())) return false;
    }
    return true;
}

void show_first_frame(scene::Source source, scene::Assets& assets) {
    scene::World world(std::move(source), assets);
    try {
        world.advance();
        for (const scene::NamedObject& named : world.objects()) {
            formats::Json facts;
            named.object->describe(scene::Slot(facts));
            named.object->table();
            named.object->mesh();
            world.statistics(named);
        }
    } catch (const scene::Diverged&) {
        // Numbers within their ranges may still give an energy that is not finite.
    }
}

/// A copy of the seed folder, in which one asset is replaced by the input.
class DamagedAssets {
public:
    DamagedAssets() {
        copy(seed_folder, folder_.path());
        for (const char* extension : {".obj", ".csv", ".wkt", ".bvh", ".gltf"}) {
            for (const auto& asset : seed_files(extension)) add_uses(asset.filename());
        }
    }

    std::vector<std::string> seeds() const {
        std::vector<std::string> all;
        all.reserve(uses_.size());
        for (const Use& use : uses_) all.push_back(static_cast<char>(all.size()) + use.sound);
        return all;
    }

    void read(std::string_view input) {
        formats::write_file(uses_[chosen_].asset, uses_[chosen_].sound);
        chosen_ = static_cast<unsigned char>(input[0]) % uses_.size();
        formats::write_file(uses_[chosen_].asset, input.substr(1));
        scene::Assets assets;
        show_first_frame(uses_[chosen_].scene, assets);
    }

private:
    struct Use {
        scene::Source scene;
        std::filesystem::path asset;
        std::string sound;
    };

    void add_uses(const std::string& asset) {
        for (const auto& file : seed_files(".json")) {
            if (formats::read_file(file).find(asset) == std::string::npos) continue;
            uses_.push_back({scene::read_source(folder_.path() / file.filename()), folder_.path() / asset,
                             formats::read_file(seed_folder / asset)});
        }
    }

    TemporaryFolder folder_;
    std::vector<Use> uses_;
    std::size_t chosen_ = 0;
};

/// Each line is a flag and its value. The value of --table is the table itself, with & between its rows.
void read_flags(std::string_view input) {
    constexpr int most_values = 100;
    static const TemporaryFolder folder;
    static scene::Assets assets;
    batch::SceneFlags flags{seed_folder / "ball.json"};
    std::vector<batch::AxisFlag> axes;
    batch::DiffRules rules;
    for (const std::string& line : formats::split_list(input, '\n')) {
        const std::string flag = line.substr(0, line.find(' '));
        std::string value = line.substr(std::min(flag.size() + 1, line.size()));
        if (flag == "--set") flags.assignments.push_back(value);
        if (flag == "--frames") flags.frames = value;
        if (flag == "--every") flags.every = value;
        if (flag == "--formats") flags.formats = value;
        if (flag == "--shard") batch::parse_shard(value);
        if (flag == "--atol") rules.add_absolute(value);
        if (flag == "--ignore") rules.add_ignored(value);
        if (flag == "--out") render::numbered_name(value, 7);
        if (flag == "--vary") {
            batch::parse_values(value.substr(value.find('=') + 1), flag, limits::most_runs / most_values);
            axes.push_back({batch::AxisFlag::Kind::vary, value});
        }
        if (flag == "--table") {
            std::ranges::replace(value, '&', '\n');
            formats::write_file(folder.path() / "table.csv", value);
            axes.push_back({batch::AxisFlag::Kind::table, folder.path() / "table.csv"});
        }
    }
    batch::UsedPatterns used;
    rules.tolerance("ball", "x", used);
    rules.ignores("frames/ball/ball_000000.obj", used);

    scene::Source source = flags.source();
    if (!axes.empty()) {
        const batch::SweepPlan plan(axes);
        for (const scene::Override& change : plan.overrides(plan.run_count() - 1))
            source.overrides.push_back(change);
    }
    const auto changes_little = [](const scene::Override& change) {
        return std::ranges::all_of(formats::split_list(change.path, '.'),
                                   [&](auto& key) { return is_modest(change.value, key); });
    };
    if (std::ranges::all_of(source.overrides, changes_little)) show_first_frame(std::move(source), assets);
}

}  // namespace

std::vector<formats::Json> resolved_seed_scenes() {
    scene::Assets assets;
    std::vector<formats::Json> scenes;
    for (const auto& file : seed_files(".json"))
        scenes.push_back(formats::parse_json(scene::World(scene::read_source(file), assets).resolved(), ""));
    return scenes;
}

Reader scene_reader() {
    Reader reader{[](std::string_view bytes) {
        static scene::Assets assets;
        scene::Source source =
            scene::parse_source(formats::decode_text(bytes, "input"), seed_folder / "input.json");
        if (is_modest(*source.json)) show_first_frame(std::move(source), assets);
    }};
    for (const auto& file : seed_files(".json"))
        reader.seeds.push_back(formats::format_compact_json(*scene::read_source(file).json));
    return reader;
}

Reader asset_reader() {
    const auto assets = std::make_shared<DamagedAssets>();
    return {[assets](std::string_view input) { assets->read(input); }, assets->seeds(), 1};
}

Reader flags_reader() {
    return {read_flags,
            {"--set gravity.1=-1.62\n--set objects.ball.shape={type: box, size: [1, 2, 3]}",
             "--set rigid_solver.substeps=4\n--set objects.ground.shape.normal.0=1",
             "--frames 5\n--every last\n--formats obj,npy", "--vary seed=0..9,12\n--shard 1/4",
             "--vary objects.ball.friction=lin:0:1:5,log:1e-6:1:3", "--vary gravity=[[0,1,0],[0,2,0]]",
             "--vary rigid_solver=impulse,penalty", "--table seed;rigid_solver.sleeping;gravity.1&1;TRUE;1,5",
             "--atol b*.[xy]=1e-3\n--ignore frames/*", "--out a_%04d.png"}};
}

}  // namespace sim::test
