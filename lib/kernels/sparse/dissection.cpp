#include "kernels/sparse/dissection.hpp"

#include <algorithm>
#include <numeric>

namespace sim::sparse {
namespace {

using Rows = std::vector<std::uint32_t>;

/// Places that differ by less than this are in one layer.
constexpr double layer_tolerance = 1e-6;

/// No row of one side is coupled to a row of the other.
struct Cut {
    Rows low, high, between;
};

class Dissector {
public:
    Dissector(Pattern columns, std::span<const Vec3> places, std::size_t most_uncut_rows, Cuts cuts)
        : columns_(columns),
          places_(places),
          most_uncut_rows_(most_uncut_rows),
          cuts_(cuts),
          is_low_(places.size()) {
        result_.rank.resize(places.size());
    }

    Dissection run() && {
        Rows all(places_.size());
        std::iota(all.begin(), all.end(), 0U);
        add_subtree(all, 0);
        for (Separator& separator : result_.separators) add_reached_rows(separator);
        return std::move(result_);
    }

private:
    /// Cuts at the median along the direction. The rows stay in ascending order.
    Cut cut_across(const Rows& rows, const Vec3& direction) {
        const auto key = [&](std::uint32_t row) { return std::pair(dot(places_[row], direction), row); };
        Rows ordered = rows;
        const auto median = ordered.begin() + std::ssize(ordered) / 2;
        std::ranges::nth_element(ordered, median, {}, key);
        Cut cut;
        const auto is_in_lower_layer = [&](std::uint32_t row) {
            return key(row).first < key(*median).first - layer_tolerance;
        };
        const bool is_between_layers = cuts_ == Cuts::between_layers &&
                                       5 * std::ranges::count_if(rows, is_in_lower_layer) >= std::ssize(rows);
        for (const std::uint32_t row : rows)
            is_low_[row] = is_between_layers ? is_in_lower_layer(row) : key(row) < key(*median);
        for (const std::uint32_t row : rows) {
            const bool meets_low =
                std::ranges::any_of(columns_(row), [&](std::uint32_t other) { return is_low_[other]; });
            (is_low_[row] ? cut.low : meets_low ? cut.between : cut.high).push_back(row);
        }
        for (const std::uint32_t row : cut.low) is_low_[row] = false;
        return cut;
    }

    std::size_t add_subtree(const Rows& rows, int depth) {
        Separator separator{.rows = rows, .first_descendant = result_.separators.size(), .depth = depth};
        if (rows.size() > most_uncut_rows_) {
            // Both ways along each axis, since the hub of a fan is a cut on its own only from one side.
            Cut best = cut_across(rows, {1, 0, 0});
            for (const Vec3& direction : {Vec3{0, 1, 0}, {0, 0, 1}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}) {
                Cut cut = cut_across(rows, direction);
                if (cut.between.size() < best.between.size()) best = std::move(cut);
            }
            separator.children = {add_subtree(best.low, depth + 1), add_subtree(best.high, depth + 1)};
            separator.rows = std::move(best.between);
        }
        separator.own = separator.rows.size();
        for (const std::uint32_t row : separator.rows) result_.rank[row] = ranked_++;
        ends_.push_back(ranked_);
        result_.separators.push_back(std::move(separator));
        return result_.separators.size() - 1;
    }

    void add_reached_rows(Separator& separator) {
        const std::uint32_t end = ends_[&separator - result_.separators.data()];
        Rows reached;
        const auto reach = [&](std::span<const std::uint32_t> rows) {
            std::ranges::copy_if(rows, std::back_inserter(reached),
                                 [&](std::uint32_t row) { return result_.rank[row] >= end; });
        };
        for (const std::uint32_t row : separator.rows) reach(columns_(row));
        for (const std::size_t child : separator.children) reach(result_.separators[child].rows);
        std::ranges::sort(reached, {}, [&](std::uint32_t row) { return result_.rank[row]; });
        separator.rows.insert(separator.rows.end(), reached.begin(),
                              std::unique(reached.begin(), reached.end()));

        for (const std::size_t index : separator.children) {
            Separator& child = result_.separators[index];
            for (const std::uint32_t row : std::span(child.rows).subspan(child.own)) {
                child.handed.push_back(result_.place_in(separator, row));
            }
        }
    }

    Pattern columns_;
    std::span<const Vec3> places_;
    std::size_t most_uncut_rows_;
    Cuts cuts_;
    std::vector<bool> is_low_;
    std::uint32_t ranked_ = 0;
    Rows ends_;  ///< for each separator, the first rank after its own
    Dissection result_;
};

}  // namespace

std::uint32_t Dissection::place_in(const Separator& separator, std::uint32_t row) const {
    const auto found = std::ranges::lower_bound(separator.rows, rank[row], {},
                                                [&](std::uint32_t other) { return rank[other]; });
    return static_cast<std::uint32_t>(found - separator.rows.begin());
}

Dissection dissect(Pattern columns, std::span<const Vec3> places, std::size_t most_uncut_rows, Cuts cuts) {
    return Dissector(columns, places, most_uncut_rows, cuts).run();
}

}  // namespace sim::sparse
