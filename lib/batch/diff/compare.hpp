// Comparing two files of one kind. Each function throws InputError for a file that cannot be read.
#pragma once

#include <filesystem>

#include "batch/diff/findings.hpp"

namespace sim::batch {

struct FilePair {
    std::filesystem::path a, b;
    Place place;  ///< as far as the files' names tell
};

/// CSV or npy. Columns match by name, and rows by whichever of run, frame and id both files have.
Findings compare_tables(const FilePair& files, const DiffRules& rules);

/// OBJ. The vertices are the columns x, y and z, and the texture coordinates u and v.
Findings compare_meshes(const FilePair& files, const DiffRules& rules);

/// PNG or JPEG. The columns are red, green, blue and alpha, from 0 to 255.
Findings compare_images(const FilePair& files, const DiffRules& rules);

/// Compares the numbers of one column and records the outcome.
class ColumnComparison {
public:
    ColumnComparison(const Place& column, const Tolerance& tolerance, Findings& findings);

    /// Says which row the following numbers are from.
    void move_to(int run, int frame, double id);
    void compare(double a, double b);
    /// Counts numbers that are known to be equal.
    void count_equal(std::size_t count);
    void add_defect(const std::string& what) { findings_.add(Defect{mismatch_.place, what}); }

private:
    Mismatch mismatch_;  ///< kept, with its strings, from one number to the next
    Tolerance tolerance_;
    Findings& findings_;
    Quantity& quantity_;
};

}  // namespace sim::batch
