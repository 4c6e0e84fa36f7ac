#include "batch/run/estimates.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include "batch/folder/frame_writer.hpp"
#include "formats/core/number_text.hpp"
#include "formats/file.hpp"
#include "kernels/core/limits.hpp"
#include "kernels/math/functions.hpp"

namespace sim::batch {
namespace {

constexpr double number_bytes = 20;  // a double in full, and a separator
constexpr double block_bytes = 4096;
constexpr double base64_growth = 4.0 / 3;

double in_blocks(double bytes) { return block_bytes * std::max(1.0, std::ceil(bytes / block_bytes)); }

/// An index into so many vertices as text, and a separator.
double bytes_of_index(double vertices) {
    return static_cast<double>(std::to_string(std::llround(vertices)).size() + 1);
}

/// How large an object's frame is.
struct FrameSize {
    double rows = 0;
    double columns = 0;
    double vertices = 0;
    double face_bytes = 0;  ///< as text
    double pixels = 0;
    double tetrahedra = 0;
    double cell_bytes = 0;  ///< in memory
    double field_cells = 0, field_columns = 0;
    bool is_liquid = false;

    double file_bytes(const std::string& extension) const {
        if (extension == "obj") return in_blocks((2 + 3 * number_bytes) * vertices + face_bytes);
        if (extension == "csv") return in_blocks(rows * (columns + 1.5) * number_bytes);
        if (extension == "npy") return in_blocks(rows * (columns + 3) * sizeof(double));
        if (extension == "vtu") {
            // In the file a cell's ten indices are twice as wide, and it has an offset and a type.
            constexpr double more_for_a_cell = 10 * 4 + 8 + 1;
            return in_blocks(base64_growth * (cell_bytes + more_for_a_cell * tetrahedra));
        }
        if (extension == "vti") return in_blocks(base64_growth * snapshot_bytes(extension));
        return in_blocks(2 * pixels);  // a photograph packs to about half
    }

    double table_bytes() const { return rows * columns * sizeof(double); }

    /// What waits in memory until the file is written.
    double snapshot_bytes(const std::string& extension) const {
        if (extension == "obj") return vertices * (sizeof(Vec3) + (is_liquid ? 2 * sizeof(Triangle) : 0));
        if (extension == "vti") return field_cells * field_columns * sizeof(double);
        if (extension == "vtu") return cell_bytes;
        return extension == "png" ? pixels * sizeof(Rgba) : table_bytes();
    }

    /// An element that comes into being is taken for one vertex, unless it is a liquid's.
    FrameSize with_more_rows(double count) const {
        FrameSize size = *this;
        size.rows += count;
        if (!is_liquid) {
            size.vertices += count;
            return size;
        }
        // Nobody knows how it will splash. Over a dam break, it has four times the surface of a block, and
        // the box round it four times its volume.
        constexpr double vertices_of_a_side = 6, cells_of_a_particle = 0.5;
        size.vertices = std::max(vertices, vertices_of_a_side * square(math::cbrt(size.rows)));
        size.face_bytes = 2 * size.vertices * (2 + 3 * bytes_of_index(size.vertices));
        size.field_cells = std::max(field_cells, cells_of_a_particle * size.rows);
        return size;
    }
};

FrameSize present_size(const scene::Object& object, const FrameSchedule& schedule) {
    const formats::Table table = object.table();
    FrameSize size{static_cast<double>(table.row_count()), static_cast<double>(table.columns.size())};
    if (std::ranges::count(schedule.extensions(), "png") > 0)
        size.pixels = static_cast<double>(object.image().pixels.size());
    if (std::ranges::count(schedule.extensions(), "vtu") > 0) {
        const formats::FrameCells cells = object.cells();
        size.tetrahedra = static_cast<double>(cells.tetrahedra.size());
        size.cell_bytes = static_cast<double>(bytes_held_by(cells));
    }
    if (std::ranges::count(schedule.extensions(), "vti") > 0) {
        const formats::Table cells = object.fields().of_cells;
        size.field_cells = static_cast<double>(cells.row_count());
        size.field_columns = static_cast<double>(cells.columns.size());
    }
    size.is_liquid = object.presentation().form == formats::Presentation::Form::liquid;
    if (std::ranges::count(schedule.extensions(), "obj") == 0) return size;
    const formats::FrameMesh mesh = object.mesh();
    size.vertices = static_cast<double>(mesh.vertices.size());
    const double index_bytes = bytes_of_index(size.vertices);
    if (mesh.vertices_in_strand > 0)
        size.face_bytes = (index_bytes + 2.0 / mesh.vertices_in_strand) * size.vertices;
    if (const auto& faces = mesh.faces) {
        size.face_bytes = (2 + 3 * index_bytes) * static_cast<double>(faces->triangles.size()) +
                          3 * index_bytes * static_cast<double>(faces->uv_triangles.size()) +
                          2 * number_bytes * static_cast<double>(faces->uvs.size());
    }
    return size;
}

/// The rows that an object gains beyond those that it has now.
struct Gain {
    double mean = 0;  ///< over the frames
    double most = 0;
};

Gain expected_gain(const scene::Object& object, double rows_now, const scene::TimeSettings& time) {
    constexpr int samples = 33;
    Gain gain;
    for (int sample = 0; sample < samples; ++sample) {
        const double when = time.time_of(time.frames) * sample / (samples - 1);
        const double rows = object.expected_rows(-time.time_of(time.preroll_frames), when).value_or(rows_now);
        gain.mean += std::max(rows - rows_now, 0.0) / samples;
        gain.most = std::max(gain.most, rows - rows_now);
    }
    return gain;
}

/// Linux carries the figure of `getrusage` over from the program that started this one.
double peak_memory_bytes() {
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word;) {
        if (double kilobytes = 0; word == "VmHWM:" && status >> kilobytes) return 1024 * kilobytes;
    }
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
#ifdef __APPLE__
    return static_cast<double>(usage.ru_maxrss);
#else
    return 1024.0 * static_cast<double>(usage.ru_maxrss);
#endif
}

}  // namespace

double estimate_disk_bytes(scene::World& world) {
    constexpr double small_entries = 5;  // the manifest, the resolved scene and three folders
    const scene::TimeSettings& time = world.settings().time;
    double bytes = small_entries * block_bytes + in_blocks(static_cast<double>(world.save().size()));
    for (const scene::NamedObject& named : world.objects()) {
        const FrameSchedule schedule(*named.object, world.settings().output);
        const FrameSize size = present_size(*named.object, schedule);
        const Gain gain = expected_gain(*named.object, size.rows, time);
        for (const std::string& extension : schedule.extensions())
            bytes += size.with_more_rows(gain.mean).file_bytes(extension) * schedule.count(time.frames);
        const auto statistics = static_cast<double>(named.object->statistics().size());
        bytes += in_blocks((statistics + 1.5) * number_bytes * (time.frames + 1.0));
        bytes += gain.most * size.columns * sizeof(double);  // in the checkpoint
    }
    return std::round(bytes);
}

double estimate_memory_bytes(scene::World& world, int threads) {
    constexpr double copies_of_a_new_row = 3;  // the state, the slack of arrays that grow, and a checkpoint
    world.rehearse_step();
    const double stepping = peak_memory_bytes();
    double throughout = 0, one_frame = 0, largest_job = 0;
    for (const scene::NamedObject& named : world.objects()) {
        const FrameSchedule schedule(*named.object, world.settings().output);
        const FrameSize now = present_size(*named.object, schedule);
        const FrameSize size =
            now.with_more_rows(expected_gain(*named.object, now.rows, world.settings().time).most);
        throughout += size.face_bytes + copies_of_a_new_row * (size.table_bytes() - now.table_bytes());
        for (const std::string& extension : schedule.extensions()) {
            one_frame += size.snapshot_bytes(extension);
            largest_job = std::max(largest_job, size.snapshot_bytes(extension));
        }
    }
    const double waiting = std::min((threads - 1.0) * WriteQueue::waiting_jobs_per_helper * largest_job,
                                    static_cast<double>(WriteQueue::most_held_bytes));
    const auto checkpoint = static_cast<double>(world.save().size());
    return std::round(stepping + throughout + std::max(one_frame + waiting, checkpoint));
}

double estimate_unborn_bytes(const scene::World& world) {
    double bytes = 0;
    for (const scene::NamedObject& named : world.objects()) {
        if (!named.object->expected_rows(0, 0)) continue;
        const formats::Table table = named.object->table();
        const Gain gain =
            expected_gain(*named.object, static_cast<double>(table.row_count()), world.settings().time);
        const double rows = std::min(gain.most, static_cast<double>(limits::most_particles));
        bytes += 2 * rows * static_cast<double>(table.columns.size() * sizeof(double));
    }
    return bytes;
}

void warn_of_a_small_disk(const std::filesystem::path& folder, double needed_bytes, Monitor& monitor) {
    std::error_code error;
    std::filesystem::path existing = absolute(folder, error);
    while (existing.has_relative_path() && !formats::is_present(existing)) existing = existing.parent_path();
    const auto available = static_cast<double>(space(existing, error).available);
    if (error || needed_bytes <= available) return;
    monitor.warning(folder.string() + " will not fit: it takes about " + formats::format_bytes(needed_bytes) +
                    ", and the disk has " + formats::format_bytes(available) +
                    " free; --every and --formats write less");
}

}  // namespace sim::batch
