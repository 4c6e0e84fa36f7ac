// What runs and sweeps write, damaged and then resumed, compared, exported or drawn.
#include <cstdlib>
#include <memory>

#include "batch/diff/diff.hpp"
#include "batch/diff/report.hpp"
#include "batch/folder/checkpoint.hpp"
#include "batch/sweep/sweep.hpp"
#include "export/export.hpp"
#include "reader.hpp"
#include "render/render.hpp"
#include "scene/files/assets.hpp"
#include "scene/world.hpp"
#include "support/folders.hpp"
#include "support/temporary_folder.hpp"

namespace sim::test {
namespace {

/// The first byte chooses the scene. The second says whether the rest is a whole file, or a saved world that
/// is sealed anew: no mutation would otherwise get past the hash.
class DamagedCheckpoints {
public:
    DamagedCheckpoints() {
        for (const char* name : {"ball", "tear", "skin", "fountain", "room", "outline"})
            scenes_.push_back(scene::read_source(seed_folder / (std::string(name) + ".json")));
    }

    std::vector<std::string> seeds() {
        std::vector<std::string> all;
        for (std::size_t index = 0; index < scenes_.size(); ++index) {
            scene::World world(scenes_[index], assets_);
            while (world.frame() < 3) world.advance();
            seal(world.save());
            const char choice = static_cast<char>(index);
            all.push_back(std::string{choice, 0} + formats::read_file(run_.checkpoint_file()));
            all.push_back(std::string{choice, 1} + world.save());
        }
        return all;
    }

    void read(std::string_view input) {
        const std::string bytes(input.substr(2));
        if (input[1] == 0) {
            formats::write_file(run_.checkpoint_file(), bytes);
        } else {
            seal(bytes);
        }
        const std::optional<batch::Checkpoint> checkpoint = batch::read_checkpoint(run_, {});
        if (!checkpoint) return;
        scene::World world(scenes_[static_cast<unsigned char>(input[0]) % scenes_.size()], assets_);
        world.restore(checkpoint->world);
        if (world.save() != checkpoint->world) std::abort();
    }

private:
    void seal(std::string world) const {
        batch::write_checkpoint(run_, {}, {std::string(32, '0'), {}, std::move(world)});
    }

    TemporaryFolder folder_;
    formats::RunFolder run_{folder_.path()};
    scene::Assets assets_;
    std::vector<scene::Source> scenes_;
};

/// Some runs and a sweep. The first byte chooses the file that is replaced, and the second what then reads
/// it.
class DamagedFolders {
public:
    DamagedFolders() {
        add_run("ball", "obj,csv", {"diff", "resume", "glb", "usda", "pvd", "pc2", "csv", "npz", "html"});
        add_run("tear", "obj,npy", {"diff", "glb", "usda", "pvd", "csv", "npz", "html"});
        add_run("room", "obj,csv", {"diff", "txt", "glb", "usda", "npz", "html"});
        add_run("skin", "obj,csv", {"bvh", "glb", "html"});
        add_run("fountain", "obj,csv", {"pvd", "npz", "html"});
        add_run("pictures", "png", {"diff", "npz", "gif", "html"});
        batch::sweep({.scene = flags_of("ball", "csv"),
                      .axes = {{batch::AxisFlag::Kind::vary, "seed=0,1"}},
                      .run = {.out = sound_ / "sweep"},
                      .threads = 1,
                      .jobs = 1},
                     monitor_);
        for (const char* file : {"results.csv", "runs/000001/manifest.json", "runs/000001/stats/ball.csv"})
            files_.push_back({"sweep", file, {"diff", "npz", "html"}});
        copy(sound_, damaged_, std::filesystem::copy_options::recursive);
    }

    std::vector<std::string> seeds() const {
        std::vector<std::string> all;
        for (std::size_t index = 0; index < files_.size(); ++index) {
            for (std::size_t use = 0; use < files_[index].uses.size(); ++use) {
                all.push_back(std::string{static_cast<char>(index), static_cast<char>(use)} +
                              formats::read_file(files_[index].under(sound_)));
            }
        }
        return all;
    }

    void read(std::string_view input) {
        formats::write_file(files_[chosen_].under(damaged_),
                            formats::read_file(files_[chosen_].under(sound_)));
        chosen_ = static_cast<unsigned char>(input[0]) % files_.size();
        const File& file = files_[chosen_];
        formats::write_file(file.under(damaged_), input.substr(2));
        use(file.run, file.uses[static_cast<unsigned char>(input[1]) % file.uses.size()]);
    }

private:
    struct File {
        std::string run, name;
        std::vector<std::string> uses;  ///< diff, resume, or the extension of an export or a picture

        std::filesystem::path under(const std::filesystem::path& root) const { return root / run / name; }
    };

    static batch::SceneFlags flags_of(const std::string& scene, const std::string& formats) {
        return {.file = seed_folder / (scene + ".json"), .frames = "1", .formats = formats};
    }

    void add_run(const std::string& scene, const std::string& formats, const std::vector<std::string>& uses) {
        batch::run(flags_of(scene, formats).source(), assets_, {.out = sound_ / scene}, monitor_);
        for (const auto& [name, bytes] : contents_of(sound_ / scene)) {
            if (!name.ends_with('/') && name != "checkpoint") files_.push_back({scene, name, uses});
        }
    }

    void use(const std::string& run, const std::string& how) {
        const std::filesystem::path folder = damaged_ / run, out = folder_.path() / ("out." + how);
        const auto ignore = [](const std::string&) {};
        if (how == "diff") {
            const batch::Findings findings = batch::diff(sound_ / run, folder, {});
            batch::format_findings(findings);
            batch::findings_as_json(findings);
        } else if (how == "resume") {
            remove_all(out);
            copy(folder, out, std::filesystem::copy_options::recursive);
            batch::run(flags_of(run, "obj,csv").source(), assets_, {.out = out, .resume = true}, monitor_);
        } else if (how == "html") {
            render::render_folder(folder, out, {}, ignore);
        } else if (how == "gif") {
            render::render_folder(folder, out, {.size = render::PictureSize{32, 32}}, ignore);
        } else {
            exports::export_folder(folder, out, {}, ignore);
        }
    }

    TemporaryFolder folder_;
    std::filesystem::path sound_ = folder_.path() / "sound", damaged_ = folder_.path() / "damaged";
    scene::Assets assets_;
    batch::Monitor monitor_;
    std::vector<File> files_;
    std::size_t chosen_ = 0;
};

template <class Damaged>
Reader reader_of() {
    const auto damaged = std::make_shared<Damaged>();
    return {[damaged](std::string_view input) { damaged->read(input); }, damaged->seeds(), 2};
}

}  // namespace

Reader checkpoint_reader() { return reader_of<DamagedCheckpoints>(); }
Reader run_folder_reader() { return reader_of<DamagedFolders>(); }

}  // namespace sim::test
