// What a diff has found. Its size does not depend on the number of frames, nor its content on the order in
// which the files were compared.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "batch/diff/causes.hpp"
#include "batch/diff/rules.hpp"

namespace sim::batch {

/// Ordered from the earliest to the latest.
struct Place {
    int run = -1;      ///< −1 outside a sweep
    int frame = -1;    ///< −1 where there is none
    std::string file;  ///< within the folder
    double id = -1;    ///< a row's id or a vertex's index; −1 where there is none
    std::string object;
    std::string column;
    int image_width = 0;  ///< where this is set, `id` counts pixels row by row

    auto operator<=>(const Place&) const = default;
};

/// Two numbers that are further apart than their tolerance.
struct Mismatch {
    Place place;
    double a = 0, b = 0;
    double allowed = 0;

    double size() const;
};

/// A difference that no tolerance excuses: something missing, cut short or not a number, or other faces.
struct Defect {
    Place place;
    std::string what;

    auto operator<=>(const Defect&) const = default;
};

/// The largest difference in each of a few equal spans of frames. The spans double as later frames come.
class Growth {
public:
    struct Span {
        int first_frame = 0, last_frame = -1;  ///< of those seen; none yet while last is below first
        double largest = 0;
    };

    void add(const Span& seen);
    void merge(const Growth& other);
    std::vector<Span> spans() const;

private:
    std::array<Span, 12> spans_;
    int doublings_ = 0;
};

/// One OBJECT.COLUMN.
struct Quantity {
    std::size_t compared = 0;
    std::size_t mismatches = 0;
    double largest = 0;  ///< difference, whether within the tolerance or not
    Growth growth;
};

struct Findings {
    std::size_t files = 0;                  ///< in which something was compared
    std::set<int> runs_without_result;      ///< on both sides; their files are not among `files`
    std::set<int> failed_runs;              ///< those of a sweep that have a mismatch or a defect
    std::map<int, std::string> run_titles;  ///< what was varied in the first few of them
    std::map<std::string, Quantity> quantities;
    std::optional<Mismatch> first;
    std::optional<Mismatch> worst;  ///< by how far it exceeds its tolerance
    std::size_t defect_count = 0;
    std::vector<Defect> defects;       ///< the earliest few
    std::optional<Place> first_frame;  ///< the earliest mismatch or defect that has a frame
    UsedPatterns used_patterns;
    Causes causes;  ///< of two runs, or of the failed runs of two sweeps

    bool differ() const { return first || defect_count > 0; }

    void add(const Mismatch& mismatch);
    void add(const Defect& defect);
    void merge(const Findings& other);

private:
    void note_place(const Place& place);
};

}  // namespace sim::batch
