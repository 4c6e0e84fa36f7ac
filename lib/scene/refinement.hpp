// What a study of convergence must know of an object, because a solver may cut up a step by itself, and then
// shorter steps alone refine nothing.
#pragma once

#include <limits>
#include <map>
#include <string>

namespace sim::scene {

/// Substeps that are chosen once need no mention here: they are in the resolved scene.
struct Refinement {
    /// Substeps that the solver chooses anew in each step.
    struct Substeps {
        std::string key;  ///< the path of the setting that gives their least number; empty if there is none
        int taken = 0;    ///< in the last step
        int needed = 0;   ///< the setting replaces this choice of the last step, so it must not be less
    };

    Substeps substeps;
    bool is_refined = true;  ///< whether halving the step would now halve the solver's own
    std::string caveat;      ///< what the changes between the runs do not show, or show besides the error
    bool has_lasting_rows = true;           ///< whether an id is the same element in every run
    std::map<std::string, double> periods;  ///< of the columns and statistics that wrap, such as angles
    double epsilon = std::numeric_limits<double>::epsilon();  ///< of the last step's arithmetic
};

}  // namespace sim::scene
