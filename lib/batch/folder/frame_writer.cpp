#include "batch/folder/frame_writer.hpp"

#include <algorithm>

#include "formats/exports/vtk.hpp"
#include "formats/file.hpp"
#include "formats/images/png.hpp"
#include "formats/output_file.hpp"
#include "formats/run/frame_csv.hpp"
#include "formats/run/frame_obj.hpp"
#include "formats/run/npy.hpp"
#include "kernels/core/state.hpp"

namespace sim::batch {
namespace {

template <class Doubles>
bool is_all_finite(const std::vector<Doubles>& values) {
    return all_finite(std::as_bytes(std::span(values)), StateField::Kind::double_precision);
}

bool is_all_finite(const formats::Table& table) {
    return std::ranges::all_of(table.columns,
                               [](const auto& column) { return is_all_finite(column.values); });
}

bool is_all_finite(const formats::FrameCells& cells) {
    return is_all_finite(cells.nodes) && is_all_finite(cells.at_nodes) && is_all_finite(cells.of_cells);
}

bool has_content(const scene::Object& object, scene::FrameFormat format) {
    if (format == scene::FrameFormat::obj)
        return object.presentation().form != formats::Presentation::Form::none;
    if (format == scene::FrameFormat::vtu) return object.presentation().has_cells;
    if (format == scene::FrameFormat::vti) return object.presentation().has_fields;
    return !object.table().columns.empty();
}

}  // namespace

std::size_t bytes_held_by(const formats::FrameCells& cells) {
    const std::size_t numbers = cells.nodes.size() * (3 + cells.at_nodes.columns.size()) +
                                cells.tetrahedra.size() * cells.of_cells.columns.size();
    return numbers * sizeof(double) + std::span(cells.tetrahedra).size_bytes();
}

std::size_t bytes_held_by(const formats::Table& table) {
    return table.row_count() * table.columns.size() * sizeof(double);
}

bool is_at_last_frame(const scene::World& world) {
    if (world.frame() < 0 || world.is_between_frames()) return false;
    return world.frame() >= world.settings().time.frames || world.is_finished();
}

FrameSchedule::FrameSchedule(const scene::Object& object, const scene::OutputSettings& output)
    : every_(output.every), still_(object.presentation().still) {
    for (const scene::FrameFormat format : output.formats) {
        if (format != scene::FrameFormat::png && has_content(object, format))
            extensions_.emplace_back(formats::frame_extensions[static_cast<int>(format)]);
    }
    // An image has no other form, so it need not be asked for by name.
    if (object.presentation().has_image && !output.formats.empty()) extensions_.emplace_back("png");
}

bool FrameSchedule::includes(int frame, bool is_last) const {
    return frame == 0 || (!still_ && (is_last || (every_ && frame % *every_ == 0)));
}

int FrameSchedule::count(int last_frame) const {
    if (still_) return 1;
    return 1 + (every_ ? last_frame / *every_ : 0) + (includes(last_frame, false) ? 0 : 1);
}

std::uint64_t term_of_frame_sum(const std::filesystem::path& file, std::uint64_t checksum) {
    formats::Checksum term;
    term.add(file.filename().string() + std::to_string(checksum));
    return term.value();
}

/// Formatted once, by the first job that needs them.
class FrameWriter::FaceLines {
public:
    explicit FaceLines(const formats::FrameMesh& mesh)
        : faces_(mesh.faces), vertices_(mesh.vertices.size()), vertices_in_strand_(mesh.vertices_in_strand) {}

    /// Strands never change in number, so only faces can differ.
    bool shows(const std::shared_ptr<const Faces>& faces) const { return faces == faces_; }
    const std::string& text() {
        const std::lock_guard lock(mutex_);
        if (faces_ && text_.empty()) text_ = formats::format_obj_faces(*faces_);
        if (vertices_in_strand_ > 0 && text_.empty())
            text_ = formats::format_obj_strands(vertices_, vertices_in_strand_);
        return text_;
    }

private:
    std::shared_ptr<const Faces> faces_;
    std::size_t vertices_;
    std::uint32_t vertices_in_strand_;
    std::mutex mutex_;
    std::string text_;
};

struct FrameWriter::Snapshot {
    const Output* output;
    std::shared_ptr<const std::vector<Vec3>> vertices;
    std::shared_ptr<const formats::Table> table;
    std::shared_ptr<const Bitmap> image;
    std::shared_ptr<const formats::FrameCells> cells;
    std::shared_ptr<const formats::FrameFields> fields;
    std::size_t new_face_bytes = 0;  ///< of faces that no earlier frame holds
};

FrameWriter::FrameWriter(const scene::World& world, formats::RunFolder folder, int threads,
                         FrameChecksums earlier, ChecksumListWriter& list)
    : world_(world), folder_(std::move(folder)), sums_(earlier), list_(list), queue_(threads - 1) {
    for (const scene::NamedObject& named : world.objects()) {
        FrameSchedule schedule(*named.object, world.settings().output);
        if (!schedule.extensions().empty()) outputs_.push_back({&named, std::move(schedule)});
    }
}

void FrameWriter::write_frame() {
    const bool is_last = is_at_last_frame(world_);
    std::vector<Snapshot> snapshots;
    for (Output& output : outputs_) {
        if (output.schedule.includes(world_.frame(), is_last)) snapshots.push_back(take_snapshot(output));
    }
    for (const Snapshot& snapshot : snapshots) {
        if (world_.frame() == 0) formats::make_folder(folder_.frames_folder(snapshot.output->named->name));
        for (const std::string& extension : snapshot.output->schedule.extensions())
            submit(snapshot, extension);
    }
    list_written_files();
}

FrameChecksums FrameWriter::finish_all() {
    queue_.finish_all();
    list_written_files();
    return sums_;
}

void FrameWriter::list_written_files() {
    for (; !unlisted_.empty() && unlisted_.front().is_written; unlisted_.pop_front()) {
        const QueuedFile& file = unlisted_.front();
        (file.is_regular ? sums_.regular : sums_.closing) += term_of_frame_sum(file.name, file.checksum);
        list_.add(file.name, file.checksum);
    }
}

FrameWriter::Snapshot FrameWriter::take_snapshot(Output& output) const {
    const scene::Object& object = *output.named->object;
    Snapshot snapshot{&output};
    for (const std::string& extension : output.schedule.extensions()) {
        if (extension == "obj") {
            formats::FrameMesh mesh = object.mesh();
            if (!output.face_lines || !output.face_lines->shows(mesh.faces)) {
                output.face_lines = std::make_shared<FaceLines>(mesh);
                if (mesh.faces) snapshot.new_face_bytes = std::span(mesh.faces->triangles).size_bytes();
            }
            snapshot.vertices = std::make_shared<const std::vector<Vec3>>(std::move(mesh.vertices));
        } else if (extension == "png") {
            snapshot.image = std::make_shared<const Bitmap>(object.image());
        } else if (extension == "vtu") {
            snapshot.cells = std::make_shared<const formats::FrameCells>(object.cells());
        } else if (extension == "vti") {
            snapshot.fields = std::make_shared<const formats::FrameFields>(object.fields());
        } else if (!snapshot.table) {
            snapshot.table = std::make_shared<const formats::Table>(object.table());
        }
    }
    if ((snapshot.vertices && !is_all_finite(*snapshot.vertices)) ||
        (snapshot.table && !is_all_finite(*snapshot.table)) ||
        (snapshot.cells && !is_all_finite(*snapshot.cells)) ||
        (snapshot.fields && !is_all_finite(snapshot.fields->of_cells))) {
        throw scene::Diverged(*output.named, world_.frame(), "its frame holds a number that is not finite");
    }
    return snapshot;
}

void FrameWriter::submit(const Snapshot& snapshot, const std::string& extension) {
    const std::string& name = snapshot.output->named->name;
    const std::filesystem::path path = folder_.frame_file(name, world_.frame(), extension);
    QueuedFile& file = unlisted_.emplace_back();
    file.name = formats::RunFolder("").frame_file(name, world_.frame(), extension);
    file.is_regular = snapshot.output->schedule.includes(world_.frame(), false);
    // `write` returns the checksum of the file that it wrote.
    const auto enqueue = [&](std::size_t held_bytes, auto write) {
        queue_.submit(held_bytes, [write, &file] {
            file.checksum = write();
            file.is_written = true;
        });
    };
    if (extension == "obj") {
        return enqueue(snapshot.vertices->size() * sizeof(Vec3) + snapshot.new_face_bytes,
                       [path, name, vertices = snapshot.vertices, faces = snapshot.output->face_lines] {
                           return formats::write_frame_obj(path, name, *vertices, faces->text());
                       });
    }
    if (extension == "png") {
        return enqueue(snapshot.image->pixels.size() * sizeof(Rgba), [path, image = snapshot.image] {
            return formats::write_file(path, formats::format_png(*image));
        });
    }
    if (extension == "vtu") {
        return enqueue(bytes_held_by(*snapshot.cells), [path, cells = snapshot.cells] {
            return formats::write_file(path, formats::format_cells_vtu(*cells));
        });
    }
    if (extension == "vti") {
        return enqueue(bytes_held_by(snapshot.fields->of_cells), [path, fields = snapshot.fields] {
            return formats::write_file(path, formats::format_fields_vti(*fields));
        });
    }
    const auto write = extension == "csv" ? formats::write_frame_csv : formats::write_frame_npy;
    const formats::FrameStamp stamp{world_.frame(), world_.time()};
    enqueue(bytes_held_by(*snapshot.table),
            [write, path, table = snapshot.table, stamp] { return write(path, *table, stamp); });
}

}  // namespace sim::batch
