#include "batch/diff/findings.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace sim::batch {

double Mismatch::size() const { return std::min(std::abs(a - b), std::numeric_limits<double>::max()); }

void Growth::add(const Span& seen) {
    while (seen.last_frame >> doublings_ >= std::ssize(spans_)) {
        const std::vector<Span> narrow = spans();
        spans_ = {};
        ++doublings_;
        for (const Span& span : narrow) add(span);
    }
    Span& span = spans_[seen.last_frame >> doublings_];
    span = span.last_frame < 0
               ? seen
               : Span{std::min(span.first_frame, seen.first_frame),
                      std::max(span.last_frame, seen.last_frame), std::max(span.largest, seen.largest)};
}

void Growth::merge(const Growth& other) {
    // The latest first, which makes these spans as wide as the other's.
    const std::vector<Span> seen = other.spans();
    std::for_each(seen.rbegin(), seen.rend(), [this](const Span& span) { add(span); });
}

std::vector<Growth::Span> Growth::spans() const {
    std::vector<Span> seen;
    std::ranges::copy_if(spans_, std::back_inserter(seen),
                         [](const Span& span) { return span.last_frame >= 0; });
    return seen;
}

void Findings::add(const Mismatch& mismatch) {
    const auto excess = [](const Mismatch& of) { return of.size() - of.allowed; };
    if (!first || mismatch.place < first->place) first = mismatch;
    if (!worst || excess(mismatch) > excess(*worst) ||
        (excess(mismatch) == excess(*worst) && mismatch.place < worst->place)) {
        worst = mismatch;
    }
    note_place(mismatch.place);
}

void Findings::add(const Defect& defect) {
    constexpr std::size_t most_kept = 10;
    ++defect_count;
    note_place(defect.place);
    defects.insert(std::upper_bound(defects.begin(), defects.end(), defect), defect);
    if (defects.size() > most_kept) defects.pop_back();
}

void Findings::merge(const Findings& other) {
    files += other.files;
    for (const auto& [name, theirs] : other.quantities) {
        Quantity& ours = quantities[name];
        ours.compared += theirs.compared;
        ours.mismatches += theirs.mismatches;
        ours.largest = std::max(ours.largest, theirs.largest);
        ours.growth.merge(theirs.growth);
    }
    if (other.first) add(*other.first);
    if (other.worst) add(*other.worst);
    for (const Defect& defect : other.defects) add(defect);
    defect_count += other.defect_count - other.defects.size();
    if (other.first_frame) note_place(*other.first_frame);
    failed_runs.insert(other.failed_runs.begin(), other.failed_runs.end());
    used_patterns.insert(other.used_patterns.begin(), other.used_patterns.end());
}

void Findings::note_place(const Place& place) {
    if (place.run >= 0) failed_runs.insert(place.run);
    if (place.frame >= 0 && (!first_frame || place < *first_frame)) first_frame = place;
}

}  // namespace sim::batch
