#include "kernels/coupling/elastic/contact_memory.hpp"

#include <algorithm>

#include "kernels/coupling/elastic/links.hpp"

namespace sim::coupling {

void ContactMemory::recall(std::span<Link> links, double seconds) const {
    for (Link& link : links) {
        const auto found = std::ranges::lower_bound(keys_, link.key);
        if (found == keys_.end() || *found != link.key) continue;
        const auto place = static_cast<std::size_t>(found - keys_.begin());
        link.history = histories_[place];
        if (link.is_tie || dot(forces_[place], link.normal) > 0)
            link.impulse = forces_[place] * square(seconds);
    }
}

void ContactMemory::remember(std::span<const Link> links, double seconds) {
    std::vector<const Link*> loaded;
    for (const Link& link : links) {
        if (link.impulse != Vec3{} || link.history.age > 0) loaded.push_back(&link);
    }
    std::ranges::stable_sort(loaded, {}, &Link::key);
    *this = {};
    for (const Link* link : loaded) {
        keys_.push_back(link->key);
        forces_.push_back(link->impulse / square(seconds));
        histories_.push_back(link->history);
    }
}

}  // namespace sim::coupling
