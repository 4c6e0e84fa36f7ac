// A quantity that varies from one element to the next.
#pragma once

#include "kernels/math/random.hpp"

namespace sim {

struct Distribution {
    enum class Kind { constant, uniform, normal, lognormal };

    Kind kind = Kind::constant;
    double first = 0;        ///< the value, the low end, or the mean (of the quantity, not of its logarithm)
    double second = 0;       ///< the high end, or the standard deviation
    double min = -infinity;  ///< a draw outside [min, max] is drawn again
    double max = infinity;

    static Distribution constant(double value) { return {Kind::constant, value}; }

    /// Throws InvalidSetting if the limits leave next to nothing to draw from.
    double draw(Random& random) const;
};

}  // namespace sim
