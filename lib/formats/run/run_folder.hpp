// The names in a run folder and in a sweep folder, and reading them back. Every number comes back exactly.
// Readers throw InputError, naming the file, for anything missing or damaged.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/core/table.hpp"
#include "formats/run/manifest.hpp"

namespace sim::formats {

inline constexpr std::string_view frame_extensions[] = {"obj", "csv", "npy", "png", "vtu", "vti"};

/// A frame file of one object.
struct FrameFile {
    int frame = 0;
    std::string extension;  ///< one of `frame_extensions`
    auto operator<=>(const FrameFile&) const = default;
};

/// Reads a name such as NAME_000012.csv. Gives none for a name that a run of this object never writes.
std::optional<FrameFile> parse_frame_name(std::string_view file_name, std::string_view object);

class RunFolder {
public:
    explicit RunFolder(std::filesystem::path root) : root_(std::move(root)) {}

    const std::filesystem::path& root() const { return root_; }
    std::filesystem::path manifest_file() const { return root_ / "manifest.json"; }
    std::filesystem::path resolved_file() const { return root_ / "resolved.json"; }
    std::filesystem::path checkpoint_file() const { return root_ / "checkpoint"; }
    std::filesystem::path checksums_file() const { return root_ / "checksums.sim"; }
    std::filesystem::path frames_folder() const { return root_ / "frames"; }
    std::filesystem::path frames_folder(const std::string& object) const { return frames_folder() / object; }
    std::filesystem::path frame_file(const std::string& object, int frame, std::string_view extension) const;
    std::filesystem::path statistics_folder() const { return root_ / "stats"; }
    std::filesystem::path statistics_file(const std::string& object) const;
    std::filesystem::path people_folder() const { return root_ / "people"; }
    std::filesystem::path maps_folder() const { return root_ / "maps"; }
    std::filesystem::path maps_folder(const std::string& object) const { return maps_folder() / object; }
    std::filesystem::path map_file(const std::string& object, const std::string& measure) const {
        return maps_folder(object) / (measure + ".csv");
    }
    std::filesystem::path report_file(const std::string& object, const ReportName& name) const {
        return name.map.empty() ? people_folder() / (object + ".csv") : map_file(object, name.map);
    }

    Manifest read_manifest() const;

    /// Lists the object's frame files, by frame and then by extension. A still object has frame 0 alone.
    std::vector<FrameFile> frame_files(const std::string& object) const;
    /// Lists the frames that have an OBJ file, rising.
    std::vector<int> mesh_frames(const std::string& object) const;
    /// Lists the frames that have a CSV or an npy file, rising.
    std::vector<int> table_frames(const std::string& object) const;
    /// Lists the frames that have a PNG file, rising.
    std::vector<int> image_frames(const std::string& object) const;

    /// Reads the frame's OBJ file. `faces` is null for bare vertices.
    FrameMesh read_mesh(const std::string& object, int frame) const;
    /// Reads the frame's npy file, or else its CSV: the columns after frame, time and id, with `ids` filled.
    Table read_table(const std::string& object, int frame) const;
    /// Reads a row for each frame, with the columns frame and time first. An empty cell reads as NaN.
    Table read_statistics(const std::string& object) const;
    /// Reads the columns x, y, mean_density and max_density.
    Table read_map(const std::string& object, const std::string& measure) const;

private:
    std::filesystem::path root_;
};

struct TextCells {
    std::vector<std::string> columns;
    std::vector<std::vector<std::string>> rows;
};

/// Reads any CSV file that sim has written, all as text.
TextCells read_cells(const std::filesystem::path& path);

class SweepFolder {
public:
    explicit SweepFolder(std::filesystem::path root) : root_(std::move(root)) {}

    const std::filesystem::path& root() const { return root_; }
    std::filesystem::path results_file() const { return root_ / "results.csv"; }
    std::filesystem::path summary_file() const { return root_ / "summary.csv"; }
    std::filesystem::path checksums_file() const { return RunFolder(root_).checksums_file(); }
    std::filesystem::path runs_folder() const { return root_ / "runs"; }
    RunFolder run(int number) const;

    /// Tells whether the folder has either of those names and no manifest, and so is a sweep and not a run.
    bool exists() const;
    /// Lists the numbers of the runs that have a folder, rising.
    std::vector<int> runs() const;
    /// The columns are run, each varied path, status, digest, and then the statistics.
    TextCells read_results() const { return read_cells(results_file()); }

private:
    std::filesystem::path root_;
};

}  // namespace sim::formats
