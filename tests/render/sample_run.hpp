// Run folders written by formula, with no solver, so that tests know every number in them.
#pragma once

#include <cstring>
#include <functional>

#include "formats/images/image.hpp"
#include "render/render.hpp"
#include "support/temporary_folder.hpp"

namespace sim::test {

struct SampleObject {
    std::string name;
    formats::Presentation presentation;
    std::function<formats::FrameMesh(int frame)> mesh;
    std::function<formats::Table(int frame)> table;
};

/// The plane y = 0.
SampleObject sample_ground();
/// Cubes in a row along z, whose origins are at a corner. Each moves along x at 1 m/s and spins about y at 2
/// rad/s.
SampleObject sample_cubes(int count = 1);
Pose cube_pose(int cube, int frame);
/// A waving square of `side` vertices each way, and one vertex that no face uses.
SampleObject sample_sheet(std::uint32_t side = 5);
/// As many points as the frame's number.
SampleObject sample_sparks();
/// Waving strands of 1 m along x, 0.1 m apart along z. Their "tension" is their x.
SampleObject sample_strands(std::size_t count = 2, std::uint32_t vertices_each = 5, double radius = 0.02);
/// Three walkers in a room, of the groups "a" and `other_group`; the first leaves after frame 2.
SampleObject sample_walkers(const std::string& other_group = "b");
/// The floors "0" and "1" of 6 by 4 m, 3 m apart, with a "landing" to their east, a door and a map on "1".
/// One walker of group "a" goes up the first stair at 1 m a frame. One of group "b" goes east on "1", from
/// (1, 3).
SampleObject sample_building();
/// A block of water 2 m by 1 m on y = 0, centred on the y axis, that is 0.25 m deep for each frame's number.
/// So frame 0 has none. Its particles are 0.25 m apart, and their "pressure" is their depth.
SampleObject sample_pool();
/// A beach of 20 by `along` cells of 0.1 m from the origin, whose bed is y = x / 2. The water's level is 0.51
/// m and a further 0.01 m for each frame.
SampleObject sample_beach(std::uint32_t along = 10);

inline constexpr double sample_fps = 10;

/// Writes frames 0, `every`, ... and `last`, and a statistic "height" that is half the frame's number.
void write_sample_run(const std::filesystem::path& root, const std::vector<SampleObject>& objects, int last,
                      int every = 1, bool meshes = true, bool tables = true);

/// A folder for a run and what is made of it, and the notices that were given.
struct Studio : TemporaryFolder {
    std::filesystem::path run() const { return path() / "run"; }

    // These return the file's bytes.
    std::string render(const std::string& name, const render::RenderOptions& options = {});
    std::string export_as(const std::string& name, const std::vector<std::string>& objects = {},
                          const std::optional<std::string>& level = {});

    /// A sweep of sample cubes over `path` = 1, 2, 3, whose result "cubes.height" is the square.
    void write_sweep(const std::string& path, bool with_frames = true) const;

    std::string notices;
};

formats::Image decode_png(const std::string& bytes);

template <class Value>
std::vector<Value> values_in(std::string_view bytes) {
    std::vector<Value> values(bytes.size() / sizeof(Value));
    if (!values.empty())
        std::memcpy(static_cast<void*>(values.data()), bytes.data(), values.size() * sizeof(Value));
    return values;
}

}  // namespace sim::test
