// Proxies that pass through each other as they start.
#pragma once

#include "kernels/collision/proxies/proxy.hpp"

namespace sim::collision {

/// Adds a sentence that names the first few places, if there are any. The two proxies may be the same one.
void report_tangles(const Proxy& proxy, const Proxy& other, std::vector<std::string>& notices);

}  // namespace sim::collision
