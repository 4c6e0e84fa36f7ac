#include "kernels/rods/hair/hair_contacts.hpp"

#include <algorithm>

#include "kernels/coupling/contacts.hpp"
#include "kernels/parallel/collect.hpp"
#include "kernels/rods/contact/pair_search.hpp"

namespace sim::rods {
namespace {

/// s. Within this, gravity takes a strand about as far as a real hair is wide.
constexpr double hair_interval = 1.0 / 240;
/// Strands stray from what is foreseen, so an interval may close only this share of a gap.
constexpr float closing_share = 0.5F;
/// The share of an overlap that an interval undoes. More would set strands ringing that yield little.
constexpr float hair_recovery = 0.2F;
/// Strands that have passed each other by more than this share of a segment are left so. To draw back
/// deeper ones knots the hair, and sets it shaking.
constexpr float deepest_recalled = 0.05F;
/// A contact is forgotten if its normal has turned by more than this cosine, either way round.
constexpr float same_side_cosine = 0.5F;
/// A contact that moves less than this share of a node is between two roots, and would take a wild lever.
constexpr float least_mobility = 0.02F;
constexpr int hair_sweeps = 4;
constexpr std::size_t strand_grain = 64;

/// The nodes are cut into so many blocks. Contacts between the blocks i and i ^ d, for all i, share no node.
constexpr std::uint32_t hair_blocks = 8;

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

/// The contact as it is now, on the next segments if it has slid there.
std::optional<HairTouch> HairContacts::recalled(const HairPair& pair, const HairMemory::Side& side) const {
    const auto has_segment = [&](std::uint32_t node) {
        return node < nodes_.size() && nodes_[node].first_to_touch != 0;
    };
    const auto at = [&](std::uint32_t node) { return nodes_[node].position.as<double>(); };
    HairPair nodes = pair;
    if (!has_segment(nodes[0]) || !has_segment(nodes[1])) return std::nullopt;
    SegmentFractions along;
    for (int slide = 0;; ++slide) {
        along = closest_between_segments(at(nodes[0]), at(nodes[0] + 1), at(nodes[1]), at(nodes[1] + 1));
        const auto next = [&](std::uint32_t node, double share) {
            const std::uint32_t beyond = share == 0 ? node - 1 : share == 1 ? node + 1 : node;
            return has_segment(beyond) ? beyond : node;
        };
        const HairPair slid{next(nodes[0], along.first), next(nodes[1], along.second)};
        if (slide == 1 || slid == nodes || slid[1] < nodes_[slid[0]].first_to_touch) break;
        nodes = slid;
    }
    const HairNode *own = &nodes_[nodes[0]], *other = &nodes_[nodes[1]];
    const Vec2f shares = Vec2{along.first, along.second}.as<float>();
    const Vec3f away =
        mix(own[0].position, own[1].position, shares.x) - mix(other[0].position, other[1].position, shares.y);
    const float apart = length(away), cosine = dot(away, side.normal) / apart,
                radii = own->radius + other->radius;
    if (!(abs(cosine) > same_side_cosine)) return std::nullopt;
    if (cosine < 0 ? apart > radii + deepest_recalled * distance(own[0].position, own[1].position)
                   : apart > radii + (side.force == Vec3f{} ? 0 : 2 * stray_))
        return std::nullopt;
    const float sign = cosine < 0 ? -1 : 1;
    return HairTouch{nodes, shares, away * (sign / apart), sign * apart - radii, side.force};
}

// A segment touches a stretch of another strand once. What is remembered comes first, since it knows its
// side.
void HairContacts::merge_touches() {
    std::vector<std::uint32_t> keys(found_.size());
    for (std::size_t index = 0; index < found_.size(); ++index) keys[index] = found_[index].nodes[0];
    by_node_.sort(keys, nodes_.size());
    const auto is_repeat = [&](std::uint32_t index) {
        const auto [own, other] = found_[index].nodes;
        for (std::uint32_t node = max(own, 1U) - 1; node <= own + 1; ++node) {
            for (const std::uint32_t earlier : by_node_[node]) {
                if (earlier == index || found_[earlier].nodes[1] + 1 - other > 2) continue;
                const bool is_recalled = earlier < recalled_count_;
                if (is_recalled != (index < recalled_count_) ? is_recalled
                    : is_recalled
                        ? earlier < index && found_[earlier].nodes == found_[index].nodes
                        : std::pair(found_[earlier].gap, earlier) < std::pair(found_[index].gap, index))
                    return true;
            }
        }
        return false;
    };
    touches_.clear();
    collect(found_.size(), 4096, touches_, [&](std::size_t place, std::vector<HairTouch>& kept) {
        if (!is_repeat(by_node_.order()[place])) kept.push_back(found_[by_node_.order()[place]]);
    });
}

// A contact goes with the blocks of its strands' roots.
void HairContacts::sort_into_tasks() {
    const auto block_of = [&](std::uint32_t node) {
        return static_cast<std::uint32_t>(std::uint64_t{bodies_[node].strand_start} * hair_blocks /
                                          nodes_.size());
    };
    std::vector<std::uint32_t> keys(touches_.size());
    parallel_for(touches_.size(), 4096, [&](std::size_t index) {
        const std::uint32_t one = block_of(touches_[index].nodes[0]),
                            other = block_of(touches_[index].nodes[1]);
        keys[index] = (one ^ other) * hair_blocks + one;
    });
    by_task_.sort(keys, std::size_t{hair_blocks} * hair_blocks);
    found_.resize(touches_.size());
    parallel_for(touches_.size(), 4096,
                 [&](std::size_t place) { found_[place] = touches_[by_task_.order()[place]]; });
    std::swap(found_, touches_);
}

// Projected Gauss–Seidel on the velocities. The first sweep only applies the forces that the contacts have.
void HairContacts::sweep(std::span<HairTouch> touches, bool is_first) {
    const auto seconds = static_cast<float>(seconds_);
    for (HairTouch& touch : touches) {
        const auto [own, other] = touch.nodes;
        const std::array<std::uint32_t, 4> nodes{own, own + 1, other, other + 1};
        const std::array<float, 4> weights{1 - touch.along.x, touch.along.x, touch.along.y - 1,
                                           -touch.along.y};
        Vec3f change = touch.force;
        if (!is_first) {
            Vec3f velocity =
                touch.normal * ((touch.gap < 0 ? hair_recovery : closing_share) * touch.gap / seconds);
            float inverse = 0;
            for (std::size_t k = 0; k < 4; ++k) {
                velocity += masses_[nodes[k]].velocity * weights[k];
                inverse += masses_[nodes[k]].inverse * square(weights[k]);
            }
            if (inverse < least_mobility * masses_[own + 1].inverse) continue;
            const Vec3f stuck = touch.force - velocity * (1 / (inverse * seconds));
            const float load = max(0.0F, dot(stuck, touch.normal));
            if (load == 0 && touch.force == Vec3f{}) continue;
            const float limit = load * bodies_[own].root_of_friction * bodies_[other].root_of_friction;
            Vec3f friction = coupling::tangential(stuck, touch.normal);
            if (squared_length(friction) > square(limit)) friction *= limit / length(friction);
            const Vec3f force = load > 0 ? touch.normal * load + friction : Vec3f{};
            change = force - std::exchange(touch.force, force);
        }
        for (std::size_t k = 0; k < 4; ++k)
            masses_[nodes[k]].velocity += change * (masses_[nodes[k]].inverse * weights[k] * seconds);
    }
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

void HairContacts::solve() {
    for (int count = 0; count <= hair_sweeps; ++count) {
        for (std::uint32_t apart = 0; apart < hair_blocks; ++apart) {
            parallel_for(hair_blocks, touches_.size() < 4096 ? hair_blocks : 1, [&](std::size_t block) {
                const std::size_t task = std::size_t{apart} * hair_blocks + block;
                sweep(std::span(touches_).subspan(by_task_.start(task), by_task_[task].size()), count == 0);
            });
        }
        spread_gains();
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
    collect(memory.company == company_ ? memory.pairs.size() : 0, 4096, found_,
            [&](std::size_t index, std::vector<HairTouch>& found) {
                if (const std::optional<HairTouch> touch = recalled(memory.pairs[index], memory.sides[index]))
                    found.push_back(*touch);
            });
    recalled_count_ = found_.size();
    search_.find(nodes_, stray_, found_);
    merge_touches();
    sort_into_tasks();
    solve();
}

void HairContacts::keep() {
    std::size_t first = 0;
    for (Rod* rod : hairs_) {
        HairMemory& memory = rod->hair_memory();
        memory.expected.resize(memory.pushes.size());
        parallel_for(memory.expected.size(), 4096, [&](std::size_t node) {
            memory.expected[node] =
                first_velocity_[first + node] + (memory.pushes[node] * seconds_).as<float>();
        });
        memory.seconds = seconds_;
        memory.company = company_;
        memory.pairs.resize(first == 0 ? touches_.size() : 0);
        memory.sides.resize(memory.pairs.size());
        parallel_for(memory.pairs.size(), 4096, [&](std::size_t index) {
            memory.pairs[index] = touches_[index].nodes;
            memory.sides[index] = {touches_[index].normal, touches_[index].force};
        });
        first += memory.expected.size();
    }
}

}  // namespace sim::rods
