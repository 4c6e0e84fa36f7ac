// A run or a sweep as pictures and exports see it. They know an object only by its presentation in the
// manifest.
#pragma once

#include "formats/core/errors.hpp"
#include "formats/core/table.hpp"
#include "formats/run/run_folder.hpp"
#include "kernels/core/function_ref.hpp"
#include "kernels/math/rotation.hpp"

namespace sim::recording {

/// Whether a point that was read from a file is fit to be drawn.
bool is_in_range(const Vec3& point);

/// Null if the table has none of that name.
const formats::Table::Column* find_column(const formats::Table& table, std::string_view name);

/// The vectors in the columns PREFIXx, PREFIXy and PREFIXz, or those of a floor plan. Either of the last two
/// may be missing, and is then 0. None if more is.
std::vector<Vec3> world_vectors(const formats::Table& table, const std::string& prefix, bool on_floor);

/// The poses in the columns x, y, z, qw, qx, qy and qz. None if they are missing.
std::vector<Pose> poses_in(const formats::Table& table);

/// The index of the level that the flag --level names. Throws InputError.
std::size_t find_level(const formats::FloorPlan& plan, const std::string& name);

/// One cell of a map of density.
struct MapCell {
    std::array<Vec2, 4> corners;               ///< counter-clockwise
    double mean_density = 0, max_density = 0;  ///< people/m²
};

using Form = formats::Presentation::Form;

/// Tells the user of a choice that was made for them.
using Notify = FunctionRef<void(const std::string&)>;

/// One object at one frame.
struct Figure {
    formats::FrameMesh mesh;
    std::vector<Pose> poses;  ///< a copy of the mesh for each; none if the mesh is in world space as it is

    /// The vertices of all copies, in the order of the frame's OBJ file.
    std::vector<Vec3> world_vertices() const;
};

struct RecordedObject : formats::Manifest::Object {
    std::vector<int> mesh_frames, table_frames, image_frames;
    /// The one mesh of a posed object, where the run has tables. Reading poses is far quicker than reading
    /// every copy from OBJ files.
    std::optional<formats::FrameMesh> rest_mesh;

    bool has_mesh() const { return presentation.form != Form::none; }
    /// Whether the rest mesh and the poses tell all.
    bool is_rigid() const { return rest_mesh && !presentation.soft; }
    bool has_tables() const { return !table_frames.empty(); }
    /// Only the tables of shallow water tell it from the land.
    bool has_bed() const { return presentation.form == Form::shallows && has_tables(); }
};

using ObjectList = std::vector<const RecordedObject*>;

enum class Files { meshes, tables, images };

/// The run wrote no files of a kind that is needed. The message names the flag that writes them.
class MissingFrames : public InputError {
    using InputError::InputError;
};

/// A run folder that is open for reading. Its functions throw InputError, and may be called from several
/// threads.
class Recording {
public:
    explicit Recording(const std::filesystem::path& root);

    void notify_unless_complete(Notify notify) const;

    const formats::RunFolder& folder() const { return folder_; }
    double fps() const { return fps_; }
    double time(int frame) const { return frame / fps_; }  ///< s
    const std::vector<RecordedObject>& objects() const { return objects_; }

    /// `flag` is the one that gave the name, for the message if there is no such object.
    const RecordedObject& object(const std::string& name, const std::string& flag) const;

    /// The frames at which all of the objects have such files; never none. Throws MissingFrames.
    std::vector<int> frames(const ObjectList& objects, Files files) const;

    // A still object is the same at every frame.
    Figure figure(const RecordedObject& object, int frame) const;
    /// Exactly as its OBJ file has it.
    formats::FrameMesh world_mesh(const RecordedObject& object, int frame) const;
    formats::Table table(const RecordedObject& object, int frame) const;
    /// Where each row of that table is.
    std::vector<Vec3> places(const RecordedObject& object, int frame, const formats::Table& table) const;

    /// A row for each frame; without columns if the object has none.
    formats::Table statistics(const RecordedObject& object) const;
    /// The cells that were ever occupied. A run writes them when it ends.
    std::vector<MapCell> density_map(const RecordedObject& crowd, const formats::FloorPlan::Map& map) const;

private:
    std::optional<formats::FrameMesh> find_rest_mesh(const RecordedObject& object) const;

    formats::RunFolder folder_;
    formats::RunStatus status_;
    double fps_;
    std::vector<RecordedObject> objects_;
};

/// The table of a sweep's results, and how its columns divide.
struct SweepTable : formats::TextCells {
    /// Throws InputError.
    explicit SweepTable(formats::SweepFolder sweep);

    std::vector<std::string> cells(std::size_t column) const;
    /// A column's numbers, with NaN for an empty cell. None if the column holds text.
    std::optional<std::vector<double>> numbers(std::size_t column) const;

    /// None, with a notice, if the row's run failed or is missing: one such run should not cost the rest.
    std::optional<formats::RunFolder> usable_run(std::size_t row, Notify notify) const;

    formats::SweepFolder folder;
    std::size_t status_column = 0;  ///< the varied paths lie between the first column and this
};

}  // namespace sim::recording
