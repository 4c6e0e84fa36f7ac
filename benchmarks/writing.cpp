// Writes one frame of a run many times over, as sim does and with a plain fprintf loop, and prints the
// seconds that a frame takes each way: benchmark_writing RUN OBJECT FRAME THREADS SCRATCH_FOLDER
#include <cstdio>
#include <stdexcept>

#include "batch/folder/write_queue.hpp"
#include "batch/stopwatch.hpp"
#include "formats/run/frame_csv.hpp"
#include "formats/run/frame_obj.hpp"
#include "formats/run/run_folder.hpp"

namespace {

using namespace sim;

struct Frame {
    formats::FrameMesh mesh;
    formats::Table table;
};

std::filesystem::path file_name(const std::filesystem::path& folder, int frame, const char* suffix) {
    return folder / (std::to_string(frame) + suffix);
}

std::FILE* open_for_writing(const std::filesystem::path& path) {
    std::FILE* file = std::fopen(path.c_str(), "w");
    if (file == nullptr) throw std::runtime_error(path.string() + ": cannot be written");
    return file;
}

/// With the 17 digits that fprintf needs for a double to read back.
void write_plainly(const Frame& data, int frame, const std::filesystem::path& folder) {
    std::FILE* file = open_for_writing(file_name(folder, frame, "_plain.obj"));
    for (const Vec3& point : data.mesh.vertices)
        std::fprintf(file, "v %.17g %.17g %.17g\n", point.x, point.y, point.z);
    for (const Triangle& face : data.mesh.faces->triangles) {
        std::fprintf(file, "f %u %u %u\n", face[0] + 1, face[1] + 1, face[2] + 1);
    }
    std::fclose(file);
    file = open_for_writing(file_name(folder, frame, "_plain.csv"));
    const auto& columns = data.table.columns;
    for (std::size_t row = 0; row < data.table.row_count(); ++row) {
        std::fprintf(file, "%d,%.17g,%zu,%.17g,%.17g,%.17g,%.17g,%.17g,%.17g\n", frame, frame / 60.0, row,
                     columns.at(0).values[row], columns.at(1).values[row], columns.at(2).values[row],
                     columns.at(3).values[row], columns.at(4).values[row], columns.at(5).values[row]);
    }
    std::fclose(file);
}

/// Each job gets its own copy, as it does from a world.
void write_through_the_queue(const Frame& data, int frames, int threads,
                             const std::filesystem::path& folder) {
    const std::string faces = formats::format_obj_faces(*data.mesh.faces);
    batch::WriteQueue queue(threads - 1);
    for (int frame = 0; frame < frames; ++frame) {
        queue.submit(data.mesh.vertices.size() * sizeof(Vec3), [&, frame, vertices = data.mesh.vertices] {
            formats::write_frame_obj(file_name(folder, frame, ".obj"), "sheet", vertices, faces);
        });
        queue.submit(
            data.table.row_count() * data.table.columns.size() * sizeof(double),
            [&, frame, table = data.table] {
                formats::write_frame_csv(file_name(folder, frame, ".csv"), table, {frame, frame / 60.0});
            });
    }
    queue.finish_all();
}

}  // namespace

int main(int argc, char** argv) try {
    constexpr int plain_frames = 5, queued_frames = 20;
    if (argc != 6)
        throw std::runtime_error("usage: benchmark_writing RUN OBJECT FRAME THREADS SCRATCH_FOLDER");
    const formats::RunFolder run(argv[1]);
    const Frame data{run.read_mesh(argv[2], std::stoi(argv[3])), run.read_table(argv[2], std::stoi(argv[3]))};
    batch::Stopwatch watch;
    for (int frame = 0; frame < plain_frames; ++frame) write_plainly(data, frame, argv[5]);
    const double plain_seconds = watch.seconds() / plain_frames;
    watch.restart();
    write_through_the_queue(data, queued_frames, std::stoi(argv[4]), argv[5]);
    std::printf("%g %g\n", watch.seconds() / queued_frames, plain_seconds);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
