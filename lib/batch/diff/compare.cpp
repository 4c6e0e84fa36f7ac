#include "batch/diff/compare.hpp"

#include <algorithm>
#include <cmath>

#include "formats/core/number_text.hpp"
#include "formats/file.hpp"
#include "formats/images/bitmap_file.hpp"
#include "formats/run/frame_obj.hpp"

namespace sim::batch {
namespace {

class MeshComparison {
public:
    MeshComparison(const FilePair& files, const DiffRules& rules) : place_(files.place), rules_(rules) {
        const std::string a_text = formats::read_file(files.a), b_text = formats::read_file(files.b);
        const formats::FrameMesh a = formats::parse_frame_obj(a_text, files.a.string());
        const formats::FrameMesh b = formats::parse_frame_obj(b_text, files.b.string());
        if (a_text.ends_with('\n') != b_text.ends_with('\n')) {
            add_defect(a_text.ends_with('\n') ? "is cut short in B" : "is cut short in A");
        }
        // Two files that are not OBJ at all have nothing in common to vouch for.
        findings.files = a_text.starts_with("o ") || !a.vertices.empty() ? 1 : 0;
        const Faces none;
        const Faces &a_faces = a.faces ? *a.faces : none, &b_faces = b.faces ? *b.faces : none;
        compare_points("vertices", {"x", "y", "z"}, a.vertices, b.vertices);
        compare_points("texture coordinates", {"u", "v"}, a_faces.uvs, b_faces.uvs);
        counts_agree("vertices in each strand", a.vertices_in_strand, b.vertices_in_strand);
        compare_faces("faces", a_faces.triangles, b_faces.triangles);
        if (a_faces.triangles == b_faces.triangles) {
            compare_faces("textured faces", a_faces.uv_triangles, b_faces.uv_triangles);
        }
    }

    Findings findings;

private:
    void add_defect(const std::string& what) { findings.add(Defect{place_, what}); }

    bool counts_agree(const std::string& things, std::size_t a, std::size_t b) {
        if (a != b)
            add_defect("A has " + std::to_string(a) + ' ' + things + " and B has " + std::to_string(b));
        return a == b;
    }

    template <class Point>
    void compare_points(const std::string& things, const std::vector<std::string>& columns,
                        const std::vector<Point>& a, const std::vector<Point>& b) {
        if (!counts_agree(things, a.size(), b.size()) || a.empty()) return;
        for (int axis = 0; axis < std::ssize(columns); ++axis) {
            Place place = place_;
            place.column = columns[axis];
            if (rules_.ignores_column(place.object, place.column, findings.used_patterns)) continue;
            ColumnComparison column(
                place, rules_.tolerance(place.object, place.column, findings.used_patterns), findings);
            for (std::size_t index = 0; index < a.size(); ++index) {
                column.move_to(place.run, place.frame, static_cast<double>(index));
                column.compare(a[index][axis], b[index][axis]);
            }
        }
    }

    void compare_faces(const std::string& things, const std::vector<Triangle>& a,
                       const std::vector<Triangle>& b) {
        if (!counts_agree(things, a.size(), b.size()) || a == b) return;
        const auto first = std::ranges::mismatch(a, b).in1 - a.begin();
        add_defect("has other " + things + ", from face " + std::to_string(first) + " on");
    }

    const Place& place_;
    const DiffRules& rules_;
};

}  // namespace

ColumnComparison::ColumnComparison(const Place& column, const Tolerance& tolerance, Findings& findings)
    : mismatch_{column},
      tolerance_(tolerance),
      findings_(findings),
      quantity_(findings.quantities[column.object + '.' + column.column]) {}

void ColumnComparison::move_to(int run, int frame, double id) {
    mismatch_.place.run = run;
    mismatch_.place.frame = frame;
    mismatch_.place.id = id;
}

void ColumnComparison::count_equal(std::size_t count) {
    quantity_.compared += count;
    const int frame = mismatch_.place.frame;
    if (frame >= 0) quantity_.growth.add({frame, frame, 0});
}

void ColumnComparison::compare(double a, double b) {
    ++quantity_.compared;
    if (!std::isfinite(a) || !std::isfinite(b)) {
        return add_defect("is not finite: A has " + formats::number_text(a) + " and B has " +
                          formats::number_text(b));
    }
    mismatch_.a = a;
    mismatch_.b = b;
    mismatch_.allowed = tolerance_.absolute + tolerance_.relative * std::max(std::abs(a), std::abs(b));
    const double size = mismatch_.size();
    const int frame = mismatch_.place.frame;
    quantity_.largest = std::max(quantity_.largest, size);
    if (frame >= 0) quantity_.growth.add({frame, frame, size});
    if (size <= mismatch_.allowed) return;
    ++quantity_.mismatches;
    findings_.add(mismatch_);
}

Findings compare_meshes(const FilePair& files, const DiffRules& rules) {
    return MeshComparison(files, rules).findings;
}

Findings compare_images(const FilePair& files, const DiffRules& rules) {
    const std::string a_bytes = formats::read_file(files.a), b_bytes = formats::read_file(files.b);
    const Bitmap a = formats::parse_bitmap(a_bytes, files.a.string());
    const Bitmap b = a_bytes == b_bytes ? a : formats::parse_bitmap(b_bytes, files.b.string());
    Findings findings{.files = 1};
    if (a.width != b.width || a.height != b.height) {
        const auto size_of = [](const Bitmap& of) {
            return std::to_string(of.width) + 'x' + std::to_string(of.height);
        };
        findings.add(Defect{files.place, "A has " + size_of(a) + " pixels and B has " + size_of(b)});
        return findings;
    }
    constexpr const char* channels[] = {"red", "green", "blue", "alpha"};
    Place place = files.place;
    place.image_width = a.width;
    for (std::size_t channel = 0; channel < std::size(channels); ++channel) {
        place.column = channels[channel];
        if (rules.ignores_column(place.object, place.column, findings.used_patterns)) continue;
        ColumnComparison column(place, rules.tolerance(place.object, place.column, findings.used_patterns),
                                findings);
        std::size_t equal = 0;
        for (std::size_t pixel = 0; pixel < a.pixels.size(); ++pixel) {
            if (a.pixels[pixel][channel] == b.pixels[pixel][channel]) {
                ++equal;
                continue;
            }
            column.move_to(place.run, place.frame, static_cast<double>(pixel));
            column.compare(a.pixels[pixel][channel], b.pixels[pixel][channel]);
        }
        column.count_equal(equal);
    }
    return findings;
}

}  // namespace sim::batch
