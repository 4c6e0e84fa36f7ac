// Twist, taper and bend (Barr 1984, "Global and local deformations of solid primitives"), and squash and
// stretch. Each works along the y axis of its own `axes`.
#pragma once

#include "kernels/deform/deformer.hpp"

namespace sim::deform {

struct Barr {
    enum class Kind {
        twist,  ///< turns each section about y, right-handed
        taper,  ///< widens each section by 1 + rate × y
        bend,   ///< curves the axis toward +x, and keeps its length
    };
    enum class Form {
        global,  ///< moves the points
        local,   ///< turns and scales the edges, and finds the points that fit them best
    };

    Kind kind = Kind::twist;
    Track<double> rate;              ///< for each metre: degrees, or for a taper a share of the width
    std::optional<double> from, to;  ///< m along y; the mesh beyond is carried as the last section is
    Form form = Form::global;
    Pose axes;
};

struct Squash {
    Track<double> factor = 1.0;  ///< of heights; widths take its inverse root, which keeps every volume
    Pose axes;
};

std::unique_ptr<Deformer> bind(const Barr& settings, const Binding& binding);
std::unique_ptr<Deformer> bind(const Squash& settings, const Binding& binding);

}  // namespace sim::deform
