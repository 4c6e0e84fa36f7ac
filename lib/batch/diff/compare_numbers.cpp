#include <algorithm>
#include <cmath>

#include "batch/diff/compare.hpp"
#include "formats/number_text.hpp"

namespace sim::batch {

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

}  // namespace sim::batch
