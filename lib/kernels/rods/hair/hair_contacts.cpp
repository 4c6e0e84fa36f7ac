#include "kernels/rods/hair/hair_contacts.hpp"

#include <algorithm>
#include <bit>

#include "kernels/parallel/collect.hpp"
#include "kernels/rods/contact/pair_search.hpp"

namespace sim::rods {
namespace {

/// s. Within this, gravity takes a strand about as far as a real hair is wide.
constexpr double hair_interval = 1.0 / 240;
/// So many sweeps, and twice as many of fewer nodes than this.
constexpr int hair_sweeps = 4;
constexpr std::size_t few_hair_nodes = 20'000;
/// Of more contacts than so many and so many for each node, the weakest are forgotten. Very dense hair would
/// else cost the square of its strands.
constexpr std::size_t most_kept_anyway = 100'000, most_kept_for_a_node = 1;
constexpr std::size_t strand_grain = 64, hair_grain = 4096;

}  // namespace

void HairContacts::begin_step(std::span<Rod* const> rods) {
    hairs_.clear();
    company_ = 0;
    has_tree_ = false;
    for (Rod* rod : rods) {
        if (!rod->is_hair() || !rod->settings().self_collision) continue;
        hairs_.push_back(rod);
        company_ += rod->key();
    }
}

double HairContacts::longest_interval() const { return hairs_.empty() ? infinity : hair_interval; }

/// `first` is the place of the rod's first node among all.
void HairContacts::gather_strand(Rod& rod, std::size_t strand, std::uint32_t first, std::span<Vec3> gains) {
    const HairMemory& memory = rod.hair_memory();
    const std::uint32_t root = rod.first_node(strand), tip = root + rod.segments();
    const double spacing = rod.rest()[root].length, radius = rod.settings().radius;
    const std::span<Yielding> yieldings = std::span(yieldings_).subspan(first + root, gains.size());
    const double slowest = factorize_yielding(
        square(seconds_) * rod.bending() / (2 * rod.mass()[root] * spacing * square(spacing)), yieldings);

    const double kept = memory.seconds > 0 ? min(1.0, seconds_ / memory.seconds) : 0;
    const auto gain_of = [&](std::uint32_t node) {
        return kept > 0 ? (rod.velocity()[node] - memory.expected[node].as<double>()) * kept : Vec3{};
    };
    const Vec3 of_root = gain_of(root);
    for (std::uint32_t own = root; own <= tip; ++own) gains[own - root] = gain_of(own) - of_root;
    apply_yielding(yieldings, gains);

    const std::uint32_t apart = nearest_to_touch(radius, spacing);
    const auto root_of_friction = static_cast<float>(sqrt(rod.settings().friction));
    for (std::uint32_t own = root, node = first + root; own <= tip; ++own, ++node) {
        const Vec3& velocity = rod.velocity()[own];
        nodes_[node] = {(rod.position()[own] - origin_).as<float>(), static_cast<float>(radius),
                        (velocity * (seconds_ / closing_share)).as<float>(),
                        own == tip ? 0 : first + min(own + apart, tip)};
        bodies_[node] = {first + root, root_of_friction, static_cast<float>(slowest)};
        first_velocity_[node] = velocity.as<float>();
        pushed_[node] = (velocity + of_root + gains[own - root]).as<float>();
        masses_[node] = {pushed_[node], own == root ? 0 : static_cast<float>(slowest / rod.mass()[own])};
    }
}

void HairContacts::gather_nodes() {
    std::size_t count = 0;
    for (const Rod* rod : hairs_) count += rod->position().size();
    nodes_.resize(count);
    bodies_.resize(count);
    masses_.resize(count);
    yieldings_.resize(count);
    pushed_.resize(count);
    first_velocity_.resize(count);
    origin_ = hairs_.front()->position().front();
    std::uint32_t first = 0;
    for (Rod* rod : hairs_) {
        rod->hair_memory().pushes.assign(rod->position().size(), {});
        parallel_blocks(rod->strand_count(), strand_grain, [&](std::size_t begin, std::size_t end) {
            std::vector<Vec3> gains(rod->segments() + 1);
            for (std::size_t strand = begin; strand < end; ++strand)
                gather_strand(*rod, strand, first, gains);
        });
        first += static_cast<std::uint32_t>(rod->position().size());
    }
}

// A segment touches a stretch of another strand once. What is remembered comes first, since it knows its
// side, and then what is nearest.
void HairContacts::merge_touches() {
    keys_.resize(found_.size());
    others_.resize(found_.size());
    parallel_for(found_.size(), hair_grain,
                 [&](std::size_t index) { keys_[index] = found_[index].nodes[0]; });
    by_node_.sort(keys_, nodes_.size());
    const std::span<const std::uint32_t> order = by_node_.order();
    parallel_for(found_.size(), hair_grain,
                 [&](std::size_t place) { others_[place] = found_[order[place]].nodes[1]; });
    const auto is_repeat = [&](std::size_t place) {
        const std::uint32_t index = order[place], own = keys_[index], other = others_[place];
        if (index < recalled_count_)
            return std::count(others_.data() + by_node_.start(own), others_.data() + place, other) > 0;
        for (std::size_t near = by_node_.start(max(own, 1U) - 1); near < by_node_.start(own + 2); ++near) {
            if (others_[near] + 1 - other > 2) continue;
            const std::uint32_t rival = order[near];
            if (rival < recalled_count_ ||
                std::pair(found_[rival].gap, rival) < std::pair(found_[index].gap, index))
                return true;
        }
        return false;
    };
    touches_.clear();
    collect_blocks(found_.size(), hair_grain, touches_, blocks_,
                   [&](std::size_t begin, std::size_t end, std::vector<HairTouch>& kept) {
                       for (std::size_t place = begin; place < end; ++place) {
                           if (!is_repeat(place)) kept.push_back(found_[order[place]]);
                       }
                   });
}

/// Adds what a sweep has given the nodes to the pushes, and puts what the strands make of it in its place.
void HairContacts::spread_gains() {
    std::size_t first = 0;
    for (Rod* rod : hairs_) {
        std::vector<Vec3>& pushes = rod->hair_memory().pushes;
        const std::size_t each = rod->segments() + 1;
        parallel_blocks(rod->strand_count(), strand_grain, [&](std::size_t begin, std::size_t end) {
            std::vector<Vec3> gains(each);
            for (std::size_t root = first + begin * each; root < first + end * each; root += each) {
                const double over_share = 1 / double{bodies_[root].slowest_share};
                bool has_gained = false;
                for (std::size_t k = 0; k < each; ++k) {
                    gains[k] = (masses_[root + k].velocity - pushed_[root + k]).as<double>() * over_share;
                    pushes[root - first + k] += gains[k] * (1 / seconds_);
                    has_gained = has_gained || gains[k] != Vec3{};
                }
                if (!has_gained) continue;
                apply_yielding(std::span(yieldings_).subspan(root, each), gains);
                for (std::size_t k = 0; k < each; ++k)
                    masses_[root + k].velocity = pushed_[root + k] += gains[k].as<float>();
            }
        });
        first += pushes.size();
    }
}

void HairContacts::find(double seconds, const Vec3& gravity) {
    if (hairs_.empty()) return;
    seconds_ = seconds;
    stray_ = static_cast<float>(length(gravity) * square(seconds) / 2);
    gather_nodes();
    if (!std::exchange(has_tree_, true)) search_.build(nodes_);

    found_.clear();
    const HairMemory& memory = hairs_.front()->hair_memory();
    collect_blocks(memory.company == company_ ? memory.pairs.size() : 0, hair_grain, found_, blocks_,
                   [&](std::size_t begin, std::size_t end, std::vector<HairTouch>& found) {
                       recall_hair_touches(nodes_, std::span(memory.pairs).subspan(begin, end - begin),
                                           std::span(memory.sides).subspan(begin), stray_, found);
                   });
    recalled_count_ = found_.size();
    search_.find(nodes_, stray_, found_);
    merge_touches();

    sweeps_.assign(touches_, masses_, bodies_, static_cast<float>(seconds));
    for (int count = 0; count <= hair_sweeps * (nodes_.size() < few_hair_nodes ? 2 : 1); ++count) {
        sweeps_.sweep(count == 0);
        spread_gains();
    }
    sweeps_.give_forces(touches_);
}

// Forces are ranked by the leading bits of their squares.
void HairContacts::keep_touches(HairMemory& memory) const {
    const auto rank_of = [](const HairTouch& touch) {
        return std::bit_cast<std::uint32_t>(squared_length(touch.force)) >> 22;
    };
    std::size_t count = touches_.size();
    std::uint32_t least_rank = 0;
    if (const std::size_t most = most_kept_anyway + most_kept_for_a_node * nodes_.size(); count > most) {
        std::array<std::size_t, 1024> of_rank{};
        for (const HairTouch& touch : touches_) ++of_rank[rank_of(touch)];
        while (count > most) count -= of_rank[least_rank++];
    }
    memory.pairs.reserve(count);
    memory.sides.reserve(count);
    for (const HairTouch& touch : touches_) {
        if (rank_of(touch) < least_rank) continue;
        memory.pairs.push_back(touch.nodes);
        memory.sides.push_back({touch.normal, touch.force});
    }
}

void HairContacts::keep() {
    std::size_t first = 0;
    for (Rod* rod : hairs_) {
        HairMemory& memory = rod->hair_memory();
        memory.expected.resize(memory.pushes.size());
        parallel_for(memory.expected.size(), hair_grain, [&](std::size_t node) {
            memory.expected[node] =
                first_velocity_[first + node] + (memory.pushes[node] * seconds_).as<float>();
        });
        memory.seconds = seconds_;
        memory.company = company_;
        memory.pairs.clear();
        memory.sides.clear();
        if (first == 0) keep_touches(memory);
        first += memory.expected.size();
    }
}

}  // namespace sim::rods
