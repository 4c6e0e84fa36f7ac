#include "kernels/core/distribution.hpp"

#include "kernels/core/errors.hpp"
#include "kernels/math/functions.hpp"

namespace sim {
namespace {

double draw_unlimited(const Distribution& from, Random& random) {
    switch (from.kind) {
        case Distribution::Kind::constant: break;
        case Distribution::Kind::uniform: return random.uniform(from.first, from.second);
        case Distribution::Kind::normal: return from.first + from.second * random.normal();
        case Distribution::Kind::lognormal: {
            const double variance = math::log(1 + square(from.second / from.first));
            return from.first * math::exp(sqrt(variance) * random.normal() - variance / 2);
        }
    }
    return from.first;
}

}  // namespace

double Distribution::draw(Random& random) const {
    for (int attempt = 0; attempt < 100'000; ++attempt) {
        const double value = draw_unlimited(*this, random);
        if (value >= min && value <= max) return value;
    }
    throw InvalidSetting("", "almost no draw of the distribution falls between its min and max");
}

}  // namespace sim
