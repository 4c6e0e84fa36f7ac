#include "batch/diff/diff.hpp"

#include <nlohmann/json.hpp>

#include "batch/diff/compare.hpp"
#include "formats/core/errors.hpp"
#include "formats/core/json.hpp"
#include "formats/file.hpp"
#include "formats/run/rows.hpp"
#include "formats/run/run_folder.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::batch {
namespace {

namespace fs = std::filesystem;
using formats::is_present;

/// Read leniently, so that a baseline outlives a change to the rest of the manifest.
std::string status_in(const fs::path& manifest) {
    const formats::Json json = formats::parse_json(formats::read_file(manifest), manifest.string());
    const formats::Json* status = formats::find_member(json, "status");
    if (status == nullptr || !status->is_string()) throw InputError(manifest.string() + ": has no status");
    return status->get<std::string>();
}

/// A run that failed or was killed has left whatever it happened to, and frame 0 is only the scene. A
/// baseline without a manifest counts as a result, and a damaged manifest is found when it is compared.
bool has_no_result(const fs::path& manifest) {
    try {
        const formats::Json json = formats::parse_json(formats::read_file(manifest), "");
        const formats::Json *status = formats::find_member(json, "status"),
                            *frames = formats::find_member(json, "frames");
        if (status == nullptr || *status == "complete") return false;
        return *status == "failed" || *status == "running" ||
               (frames != nullptr && frames->is_number() && *frames < 1);
    } catch (const InputError&) {
        return false;
    }
}

bool is_table_file(const fs::path& path) { return path.extension() == ".csv" || path.extension() == ".npy"; }

bool is_image_file(const fs::path& path) {
    return path.extension() == ".png" || path.extension() == ".jpg" || path.extension() == ".jpeg";
}

Findings compare_files(const FilePair& files, const DiffRules& rules) {
    Findings findings;
    const auto add_defect = [&](const std::string& what) { findings.add(Defect{files.place, what}); };
    try {
        if (!is_present(files.a) || !is_present(files.b)) {
            add_defect(is_present(files.a) ? "is missing in B" : "is missing in A");
        } else if (is_table_file(files.a)) {
            findings = compare_tables(files, rules);
        } else if (files.a.extension() == ".obj") {
            findings = compare_meshes(files, rules);
        } else if (is_image_file(files.a)) {
            findings = compare_images(files, rules);
        } else if (files.a.filename() == "manifest.json") {
            const std::string a = status_in(files.a), b = status_in(files.b);
            if (a != b) add_defect("the status is " + a + " in A and " + b + " in B");
        } else {
            findings.files = 1;
            if (formats::read_file(files.a) != formats::read_file(files.b)) add_defect("has other bytes");
        }
    } catch (const InputError& error) {
        add_defect(std::string("is damaged: ") + error.what());
    }
    return findings;
}

/// Walks two folders, and compares their files in parallel, a batch at a time.
class FolderComparison {
public:
    FolderComparison(const fs::path& a, const fs::path& b, const DiffRules& rules)
        : a_(a), b_(b), rules_(rules) {}

    void add_run(const fs::path& home, int run) {
        const formats::RunFolder names(home);
        if (has_no_result(a_ / names.manifest_file()) && has_no_result(b_ / names.manifest_file()))
            findings_.runs_without_result.insert(run);
        add_if_held(names.manifest_file(), {run});
        const auto add_tables = [&](const fs::path& folder, const std::string& owner) {
            for_each_held(folder, [&](const std::string& name) {
                const std::string stem = fs::path(name).stem().string();
                if (name == stem + ".csv")
                    add(folder / name, {.run = run, .object = owner.empty() ? stem : owner}, home);
            });
        };
        add_tables(names.statistics_folder(), "");
        add_tables(names.people_folder(), "");
        for_each_held(names.maps_folder(),
                      [&](const std::string& object) { add_tables(names.maps_folder(object), object); });
        for_each_held(names.frames_folder(), [&](const std::string& object) {
            for_each_held(names.frames_folder(object), [&](const std::string& name) {
                const std::optional<formats::FrameFile> file = formats::parse_frame_name(name, object);
                if (file)
                    add(names.frames_folder(object) / name,
                        {.run = run, .frame = file->frame, .object = object}, home);
            });
        });
    }

    void add_sweep() {
        const formats::SweepFolder names("");
        add_if_held(names.results_file(), {.object = "results"});
        std::vector<int> runs = formats::SweepFolder(a_).runs();
        for (const int run : formats::SweepFolder(b_).runs()) {
            if (!rules_.subset && !is_present(a_ / names.run(run).root())) runs.push_back(run);
        }
        for (const int run : runs) {
            const fs::path home = names.run(run).root();
            if (is_present(a_ / home) && is_present(b_ / home)) {
                add_run(home, run);
            } else {
                add(home, {run}, "");
            }
        }
    }

    Findings finish() && {
        compare_batch();
        return std::move(findings_);
    }

private:
    /// Visits each name that A's folder has, and unless A is a subset, each that B's alone has.
    void for_each_held(const fs::path& folder, FunctionRef<void(const std::string&)> visit) const {
        formats::for_each_name(a_ / folder, visit);
        if (rules_.subset) return;
        formats::for_each_name(b_ / folder, [&](const std::string& name) {
            if (!is_present(a_ / folder / name)) visit(name);
        });
    }

    void add_if_held(const fs::path& file, const Place& place) {
        if (is_present(a_ / file) || (!rules_.subset && is_present(b_ / file)))
            add(file, place, file.parent_path());
    }

    /// `home` is the folder of the file's run.
    void add(const fs::path& file, Place place, const fs::path& home) {
        constexpr std::size_t batch_size = 256;
        place.file = file.string();
        const std::string within_run = home.empty() ? place.file : file.lexically_relative(home).string();
        const std::string frame_name = place.frame >= 0 ? file.filename().string() : "";
        for (const std::string& name : {place.file, within_run, frame_name, place.object}) {
            if (!name.empty() && rules_.ignores(name, findings_.used_patterns)) return;
        }
        batch_.push_back({a_ / file, b_ / file, std::move(place)});
        if (batch_.size() == batch_size) compare_batch();
    }

    void compare_batch() {
        std::vector<Findings> found(batch_.size());
        parallel_for(batch_.size(), 1,
                     [&](std::size_t index) { found[index] = compare_files(batch_[index], rules_); });
        for (std::size_t index = 0; index < found.size(); ++index) {
            if (findings_.runs_without_result.contains(batch_[index].place.run)) found[index].files = 0;
            findings_.merge(found[index]);
        }
        batch_.clear();
    }

    const fs::path &a_, &b_;
    const DiffRules& rules_;
    std::vector<FilePair> batch_;
    Findings findings_;
};

/// What a sweep's table says was varied in the first few of these runs, as "seed=3, gravity.1=-1".
std::map<int, std::string> titles_of_runs(const formats::SweepFolder& sweep, const std::set<int>& runs) {
    constexpr std::size_t most_titles = 10;
    std::map<int, std::string> titles;
    try {
        const std::unique_ptr<formats::RowReader> table = formats::open_rows(sweep.results_file());
        const std::vector<std::string>& columns = table->columns();
        auto run = runs.begin();
        for (formats::Row row; run != runs.end() && titles.size() < most_titles && table->next(row);) {
            if (row.front().number != *run) continue;
            std::string& title = titles[*run++];
            for (std::size_t index = 1; index < columns.size() && columns[index] != "status"; ++index) {
                if (!row[index].text.empty())
                    title += (title.empty() ? "" : ", ") + columns[index] + '=' + row[index].text;
            }
        }
    } catch (const InputError&) {
        // The comparison has told of a table that is missing or damaged.
    }
    return titles;
}

void explain_failed_runs(const formats::SweepFolder& a, const formats::SweepFolder& b, Findings& findings) {
    findings.run_titles = titles_of_runs(a, findings.failed_runs);
    for (const int run : findings.failed_runs) {
        const fs::path in_a = a.run(run).root(), in_b = b.run(run).root();
        if (is_present(in_a) && is_present(in_b)) findings.causes.add_runs(in_a, in_b);
    }
}

Findings compare_folders(const fs::path& a, const fs::path& b, const DiffRules& rules) {
    const auto is_run = [](const formats::RunFolder& folder) {
        return is_present(folder.manifest_file()) || is_present(folder.frames_folder()) ||
               is_present(folder.statistics_folder());
    };
    const bool a_is_run = is_run(formats::RunFolder(a)), b_is_run = is_run(formats::RunFolder(b));
    const bool has_sweep =
        (!a_is_run && formats::SweepFolder(a).exists()) || (!b_is_run && formats::SweepFolder(b).exists());
    if (has_sweep && (a_is_run || b_is_run)) {
        throw InputError((a_is_run ? a : b).string() + " is a run and " + (a_is_run ? b : a).string() +
                         " is a sweep, whose runs are in runs/");
    }
    FolderComparison comparison(a, b, rules);
    has_sweep ? comparison.add_sweep() : comparison.add_run("", -1);
    Findings findings = std::move(comparison).finish();
    has_sweep ? explain_failed_runs(formats::SweepFolder(a), formats::SweepFolder(b), findings)
              : findings.causes.add_runs(a, b);
    return findings;
}

Findings compare_named_files(const fs::path& a, const fs::path& b, const DiffRules& rules) {
    if (a.extension() != b.extension() && !(is_table_file(a) && is_table_file(b)) &&
        !(is_image_file(a) && is_image_file(b))) {
        throw InputError(a.string() + " and " + b.string() + " are files of different kinds");
    }
    const std::string name = a.filename().string(), prefix = name.substr(0, name.rfind('_'));
    const std::optional<formats::FrameFile> frame = formats::parse_frame_name(name, prefix);
    return compare_files(
        {a,
         b,
         {.frame = frame ? frame->frame : -1, .file = name, .object = frame ? prefix : a.stem().string()}},
        rules);
}

}  // namespace

Findings diff(const fs::path& a, const fs::path& b, const DiffRules& rules) {
    for (const fs::path& path : {a, b}) {
        if (!is_present(path)) throw InputError(path.string() + ": there is no such file or folder");
    }
    if (is_directory(a) != is_directory(b)) {
        throw InputError(a.string() + " and " + b.string() + ": a file cannot be compared with a folder");
    }
    Findings findings = is_directory(a) ? compare_folders(a, b, rules) : compare_named_files(a, b, rules);
    if (findings.files == 0 && !findings.differ()) {
        throw InputError("there is nothing to compare in " + a.string() + " and " + b.string() +
                         (!findings.runs_without_result.empty()
                              ? ": every run failed, was killed, or ended before frame 1"
                              : ": no frames, statistics or results that are not ignored"));
    }
    return findings;
}

}  // namespace sim::batch
