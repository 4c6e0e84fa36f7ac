// One object as a point cache for Blender, with the mesh that the cache moves.

#include "export/exporters.hpp"
#include "formats/core/errors.hpp"
#include "formats/exports/pc2.hpp"
#include "formats/output_file.hpp"
#include "formats/run/frame_obj.hpp"
#include "recording/output.hpp"

namespace sim::exports {
namespace {

/// Blender drops the vertices that no face uses, and would then refuse a cache that has them.
struct UsedVertices {
    explicit UsedVertices(const formats::FrameMesh& mesh) : used(mesh.vertices.size(), !mesh.faces) {
        if (!mesh.faces) return;
        faces = *mesh.faces;
        for (const Triangle& triangle : faces.triangles) {
            for (const std::uint32_t vertex : triangle) used[vertex] = true;
        }
        std::vector<std::uint32_t> new_index(used.size());
        for (std::size_t vertex = 1; vertex < used.size(); ++vertex)
            new_index[vertex] = new_index[vertex - 1] + std::uint32_t(used[vertex - 1]);
        for (Triangle& triangle : faces.triangles) {
            for (std::uint32_t& vertex : triangle) vertex = new_index[vertex];
        }
    }

    std::vector<Vec3> among(std::span<const Vec3> vertices) const {
        std::vector<Vec3> kept;
        for (std::size_t vertex = 0; vertex < used.size(); ++vertex) {
            if (used[vertex]) kept.push_back(vertices[vertex]);
        }
        return kept;
    }

    std::vector<bool> used;
    Faces faces;  ///< numbered for the vertices that are kept
};

}  // namespace

void export_point_cache(const ExportJob& job) {
    const RecordedObject& object = *job.objects.front();
    const EvenFrames even(job, Files::meshes);
    const formats::FrameMesh first = job.recording.world_mesh(object, even.frames.front());
    const UsedVertices kept(first);
    const std::vector<Vec3> base = kept.among(first.vertices);
    if (const std::size_t unused = first.vertices.size() - base.size(); unused > 0)
        job.notify("vertices that no face uses are left out, as Blender does: " + std::to_string(unused));

    const std::filesystem::path mesh_file = job.out.parent_path() / (job.out.stem().string() + "_base.obj");
    const SideFiles side_files(job.recording, {mesh_file}, formats::StampSyntax::obj);
    make_parent_folder(job.out);
    auto cache = formats::OutputFile::among_other_files(job.out);
    cache.write(formats::pc2_header(base.size(), even.frames.size(), even.frames.front(), even.interval));
    for (const int frame : even.frames) {
        const formats::FrameMesh mesh = job.recording.world_mesh(object, frame);
        if (mesh.vertices.size() != first.vertices.size() ||
            (mesh.faces && first.faces && mesh.faces->triangles != first.faces->triangles)) {
            throw InputError("a point cache moves one fixed mesh, and that of \"" + object.name +
                             "\" changes at frame " + std::to_string(frame) + "; export it as .glb or .pvd");
        }
        cache.write(formats::pc2_sample(kept.among(mesh.vertices)));
    }
    // Blender 3.4 imports only the first segment of a polyline.
    const std::string face_lines = first.vertices_in_strand > 0
                                       ? formats::format_obj_segments(base.size(), first.vertices_in_strand)
                                       : formats::format_obj_faces(kept.faces);
    side_files.write(0, formats::format_frame_obj(object.name, base, face_lines));
    cache.finish();
    job.notify("the mesh for this cache is " + mesh_file.string());
}

}  // namespace sim::exports
