// Universal Scene Description as text. A file lists all times of one attribute before the next attribute, and
// this writer takes all attributes of one time before the next time.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "formats/spool.hpp"
#include "kernels/geometry/mesh/mesh.hpp"
#include "kernels/math/rotation.hpp"

namespace sim::formats {

// Values. Those that are not whole numbers are in single precision.
std::string usd_string(std::string_view text);
std::string usd_array(std::span<const std::string> texts);
std::string usd_array(std::span<const std::int64_t> numbers);
std::string usd_array(std::span<const Triangle> triangles);
std::string usd_array(std::span<const double> numbers);
std::string usd_array(std::span<const Vec2> vectors);
std::string usd_array(std::span<const Vec3> vectors);
std::string usd_array(std::span<const Quat> rotations);

/// Gives a valid identifier for each name, and no two alike. A name that is valid stays as it is.
std::vector<std::string> usd_identifiers(std::span<const std::string> names);

struct UsdValue {
    std::string declaration;  ///< such as "point3f[] points"
    std::string text;
    std::string_view interpolation = {};  ///< over the surface, for a primvar: "vertex", "constant", ...
    bool is_always_sampled = false;       ///< even where it repeats
};

/// Throws OutputError.
class UsdaWriter {
public:
    /// Starts a stage in metres with y up, whose time codes are frames, and opens its root, `/sim`.
    UsdaWriter(const std::filesystem::path& path, double fps, int first_frame, int last_frame);

    /// Starts a prim inside the one that is open. `name` is what programs show, if it is not the identifier.
    void open(std::string_view type, const std::string& identifier, const std::string& name = "",
              bool has_material = false);
    void close();
    /// Gives the open prim a relationship to a prim below it, such as "A/B".
    void relate(std::string_view relationship, const std::string& below);
    /// Binds a prim that was opened with `has_material` to that of a liquid, whose colour is in linear light.
    void add_liquid_material(const Vec3& color);

    /// Gives values of the open prim at a time that is later than the last. An attribute that never changes
    /// is written once, without a time.
    void sample(double frame, std::vector<UsdValue> values);

    /// Closes the root. Only now does the file appear.
    void finish();

private:
    /// Of equal samples in a row it keeps the first, and also the last if readers interpolate its type.
    struct Attribute {
        UsdValue value;               ///< the latest
        double since = 0, until = 0;  ///< the first and the last frame at which it had that value
        std::optional<Spool> earlier;
    };

    void spool_latest(Attribute& attribute) const;
    void write_attributes();
    /// The path of a prim below the open one, in angle brackets.
    std::string target(const std::string& below) const;
    std::string indent() const { return std::string(4 * open_.size(), ' '); }

    std::filesystem::path path_;
    OutputFile file_;
    std::vector<std::string> open_;  ///< the identifiers from the root down
    std::vector<Attribute> attributes_;
};

}  // namespace sim::formats
