#include "kernels/coupling/elastic/newton.hpp"

#include <algorithm>

#include "kernels/coupling/contacts.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::coupling {
namespace {

/// A link's spring is so many times as stiff as what it joins. Stiffer ones need fewer guesses at their
/// impulses, but more conjugate gradients for each.
constexpr double spring_ratio = 3;
/// But at first all together are no stiffer than so many times the solids' mass. Stiffer springs would ask,
/// to a nanometre, which points of a steel block touch.
constexpr double first_spring_ratio = 1000;
/// Firmness takes them only up to this share of what they join, at which a load finds its right spread in a
/// few dozen stages.
constexpr double firm_spring_ratio = 0.12;
/// They stiffen by this factor whenever a better guess leaves more than this share of how far the links are
/// off.
constexpr double stiffening_factor = 10, slow_progress = 0.3;
/// Each link may be off by so many times the mean error that the stage allows.
constexpr double violation_ratio = 5;
/// The bounds of friction may be off by the first share in their sum, and by the second one by one.
constexpr double net_load_share = 1e-3, gross_load_share = 0.1;
/// Beyond these, a shorter substep is the quicker way.
constexpr int most_newton_steps = 30, most_gradients = 200;
/// A step is solved until this share of its error is left, since the next corrects it anyway.
constexpr double forcing_share = 1e-3;
constexpr int most_line_searches = 12;
constexpr std::size_t vector_grain = 2048;

}  // namespace

double Newton::load_at(const Link& link, const Spring& spring, const Vec3& way) {
    return max(0.0,
               dot(link.impulse, link.normal) - spring.stiffness * (dot(way, link.normal) + link.clearance));
}

Vec3 Newton::impulse_of(const Link& link, const Spring& spring, const Vec3& way, Mat3* tangent) {
    const double stiffness = spring.stiffness;
    if (link.is_tie) {
        if (tangent != nullptr) *tangent = Mat3::identity() * stiffness;
        return link.impulse - way * stiffness;
    }
    const double pressed = load_at(link, spring, way), limit = link.friction_limit(spring.load);
    const Vec3 held = tangential(link.impulse - (way - link.anchor) * stiffness, link.normal);
    const double needed = length(held), kept = needed < limit ? 1 : limit > 0 ? limit / needed : 0;
    if (tangent != nullptr) {
        const Mat3 along_normal = outer(link.normal, link.normal),
                   along_slip = needed < limit ? Mat3{} : outer(normalized(held), normalized(held));
        *tangent = (along_normal * (pressed > 0 ? 1.0 : 0.0) +
                    (Mat3::identity() - along_normal - along_slip) * kept) *
                   stiffness;
    }
    return link.normal * pressed + held * kept;
}

// A node alone resists with its mass and with about a quarter of the square of the highest frequency.
void Newton::choose_stiffnesses() {
    double mass = 0;
    for (const Unknowns::Part& part : unknowns_.parts) mass += part.mass;
    allowed_violation_ = violation_ratio * sqrt(stage_.tolerance / mass);
    least_impulse_ = sqrt(stage_.tolerance * mass);
    load_guesses_ = 0;
    springs_.resize(links_.all().size());
    for (std::size_t index = 0; index < springs_.size(); ++index) {
        const Link& link = links_.all()[index];
        if (link.is_led) {
            const double frequency = unknowns_.part_with(links_.terms_of(link).front().node).frequency;
            springs_[index].stiffness = springs_[index].most_stiffness =
                tie_stiffness(link.inverse_mass, stage_.weight, frequency);
            continue;
        }
        double compliance = 1 / link.normal_mass - link.inverse_mass;
        for (const auto& [node, weight] : links_.terms_of(link)) {
            const double frequency = node < unknowns_.node_count() ? unknowns_.part_with(node).frequency : 0;
            compliance +=
                square(weight) * unknowns_.inverse_mass[node] / (1 + stage_.weight * square(frequency) / 4);
        }
        springs_[index].load = max(0.0, dot(link.impulse, link.normal));
        springs_[index].most_stiffness = spring_ratio / compliance;
        const double first = first_spring_ratio * mass / static_cast<double>(springs_.size());
        springs_[index].stiffness =
            min(spring_ratio / compliance,
                max(first, min(stage_.firmness * first, firm_spring_ratio / compliance)));
    }
}

void Newton::add_inertia(std::span<const Vec3> motion, std::span<Vec3> sums, double factor) const {
    parallel_for(sums.size(), vector_grain,
                 [&](std::size_t node) { sums[node] += motion[node] * (stage_.mass[node] * factor); });
    for (std::size_t body = 0; body < inertias_.size(); ++body)
        sums[unknowns_.turn_of(body)] += inertias_[body] * motion[unknowns_.turn_of(body)] * factor;
}

void Newton::clear_led(std::span<Vec3> values) const {
    for (const Unknowns::LedNode& led : unknowns_.led) values[led.node] = {};
}

void Newton::find_residual() {
    const std::span<const Vec3> position = unknowns_.position;
    for (const Unknowns::Part& part : unknowns_.parts)
        part.solid->find_forces(part.of(position), part.of(unbalanced_));
    parallel_for(position.size(), vector_grain, [&](std::size_t node) {
        unbalanced_[node] = node < unknowns_.node_count() ? unbalanced_[node] * stage_.weight : Vec3{};
        direction_[node] = position[node] - stage_.free[node];
    });
    add_inertia(direction_, unbalanced_, -1);
    residual_ = unbalanced_;
    has_closed_links_ = false;
    for (std::size_t index = 0; index < springs_.size(); ++index) {
        Link& link = links_.all()[index];
        Spring& spring = springs_[index];
        link.way = links_.sum_of(link, position) - link.goal;

        spring.impulse = impulse_of(link, spring, link.way, &spring.tangent);
        has_closed_links_ = has_closed_links_ || spring.tangent != Mat3{};
        links_.spread(link, spring.impulse, residual_);
    }
    clear_led(residual_);
}

void Newton::multiply_material(std::span<const Vec3> direction, std::span<Vec3> product) {
    for (const Unknowns::Part& part : unknowns_.parts)
        part.solid->multiply(part.of(unknowns_.position), part.of(direction), part.of(product));
    parallel_for(product.size(), vector_grain, [&](std::size_t node) {
        product[node] = node < unknowns_.node_count() ? product[node] * stage_.weight : Vec3{};
    });
    add_inertia(direction, product, 1);
}

/// What the error would be if nothing but inertia resisted it.
double Newton::error_bound() const {
    double sum = 0;
    for (std::size_t node = 0; node < residual_.size(); ++node)
        sum += stage_.mass[node] > 0 ? squared_length(residual_[node]) / stage_.mass[node] : 0;
    return sum;
}

/// Returns the product of the residual with its preconditioned self. That leaves out the links, so it never
/// takes an error for smaller than it is.
double Newton::precondition() {
    const std::span<const Vec3> right = residual_;
    const std::span<Vec3> solution = preconditioned_;
    ++solves_;
    for (const Unknowns::Part& part : unknowns_.parts) {
        if (!part.solid->memory().preconditioner.solve(*part.solid, part.of(right), part.of(solution)))
            return infinity;
    }
    for (std::size_t node = unknowns_.node_count(); node < right.size(); ++node)
        solution[node] = stage_.mass[node] > 0 ? right[node] / stage_.mass[node] : Vec3{};
    for (std::size_t body = 0; body < inertias_.size(); ++body)
        solution[unknowns_.turn_of(body)] =
            (*unknowns_.bodies)[body].inverse_inertia * right[unknowns_.turn_of(body)];
    clear_led(solution);
    return sparse::inner_product(right, solution);
}

void Newton::find_step(double error) {
    const double enough = max(forcing_share * error, stage_.tolerance / 2);
    std::ranges::fill(step_, Vec3{});
    direction_ = preconditioned_;
    for (int count = 0; count < most_gradients; ++count) {
        multiply_material(direction_, product_);
        for (std::size_t index = 0; index < springs_.size(); ++index) {
            const Link& link = links_.all()[index];
            if (springs_[index].tangent != Mat3{})
                links_.spread(link, springs_[index].tangent * links_.sum_of(link, direction_), product_);
        }
        clear_led(product_);
        const double curvature = sparse::inner_product(direction_, product_);
        // Along a way in which the solid would buckle, the preconditioner's own step is the best guess.
        if (!(curvature > 0)) return count == 0 ? void(step_ = direction_) : void();
        const double stride = error / curvature;
        sparse::add_multiple(step_, direction_, stride);
        sparse::add_multiple(residual_, product_, -stride);
        if (!has_closed_links_ && count == 0 && abs(stride - 1) < sqrt(forcing_share)) return;
        const double before = std::exchange(error, precondition());
        if (!(error > enough)) return;
        parallel_for(step_.size(), vector_grain, [&](std::size_t node) {
            direction_[node] = preconditioned_[node] + direction_[node] * (error / before);
        });
    }
}

/// Returns the share of the step at which the energy is least, with the links as they are and the material as
/// Newton's method sees it. Its true energy would refuse any step that turns a stiff solid, which the next
/// step sets right.
double Newton::search_line() {
    if (springs_.empty()) return 1;
    multiply_material(step_, product_);
    const double fall = sparse::inner_product(unbalanced_, step_),
                 curvature = max(0.0, sparse::inner_product(product_, step_));
    for (std::size_t index = 0; index < springs_.size(); ++index)
        springs_[index].stride = links_.sum_of(links_.all()[index], step_);
    const auto slope_at = [&](double share) {
        double slope = curvature * share - fall;
        for (std::size_t index = 0; index < springs_.size(); ++index) {
            const Link& link = links_.all()[index];
            const Spring& spring = springs_[index];
            slope -= dot(impulse_of(link, spring, link.way + spring.stride * share), spring.stride);
        }
        return slope;
    };
    if (slope_at(1) <= 0.01 * abs(slope_at(0))) return 1;
    // The least may lie anywhere down to a millionth of the step, so it is the logarithm that is halved.
    double low = 1e-9, high = 1;
    for (int count = 0; count < most_line_searches; ++count)
        (slope_at(sqrt(low * high)) < 0 ? low : high) = sqrt(low * high);
    return high;
}

/// m by which a spring is stretched from where its guess would have it.
double Newton::largest_violation() const {
    double largest = 0;
    for (std::size_t index = 0; index < springs_.size(); ++index)
        largest = max(largest, distance(springs_[index].impulse, links_.all()[index].impulse) /
                                   springs_[index].stiffness);
    return largest;
}

/// Whether friction was bounded by the loads that the contacts now have, where that matters.
bool Newton::are_loads_right() const {
    double total = 0, net_miss = 0, gross_miss = 0;
    for (std::size_t index = 0; index < springs_.size(); ++index) {
        const Link& link = links_.all()[index];
        const Spring& spring = springs_[index];
        if (link.is_tie) continue;
        const double pressed = dot(spring.impulse, link.normal), guessed = link.friction_limit(spring.load),
                     right = link.friction_limit(pressed);
        total += right;
        if (length(tangential(spring.impulse, link.normal)) < (1 - net_load_share) * min(guessed, right))
            continue;
        net_miss += right - guessed;
        gross_miss += abs(right - guessed);
    }
    return abs(net_miss) <= net_load_share * total + least_impulse_ &&
           gross_miss <= gross_load_share * total + least_impulse_;
}

void Newton::take_impulses() {
    for (std::size_t index = 0; index < springs_.size(); ++index)
        links_.all()[index].impulse = springs_[index].impulse;
}

/// Links that are near enough are left alone, since each better guess upsets the balance anew.
void Newton::improve_guesses(double& violation_before) {
    const double violation = largest_violation();
    if (!are_loads_right()) {
        // Friction tilts a solid, which shifts its loads. Once they are roughly right, half a correction
        // keeps them from swinging.
        for (std::size_t index = 0; index < springs_.size(); ++index)
            springs_[index].load =
                mix(springs_[index].load, max(0.0, dot(springs_[index].impulse, links_.all()[index].normal)),
                    load_guesses_ < 3 ? 1.0 : 0.5);
        ++load_guesses_;
    }
    if (violation <= allowed_violation_) return;
    take_impulses();
    const double progress = violation / std::exchange(violation_before, violation);
    if (progress <= slow_progress || progress > 1) return;
    for (Spring& spring : springs_)
        spring.stiffness = min(stiffening_factor * spring.stiffness, spring.most_stiffness);
    violation_before = infinity;
}

bool Newton::solve(const Stage& stage) {
    stage_ = stage;
    for (std::vector<Vec3>* values :
         {&unbalanced_, &residual_, &preconditioned_, &direction_, &product_, &step_})
        values->resize(stage.free.size());
    inertias_.clear();
    for (std::size_t body = 0; body < unknowns_.bodies->count(); ++body)
        inertias_.push_back(inverse((*unknowns_.bodies)[body].inverse_inertia));
    choose_stiffnesses();
    double violation_before = infinity;
    for (steps_ = 0; steps_ < most_newton_steps; ++steps_) {
        find_residual();
        // A solid in flight needs no preconditioner.
        if (!has_closed_links_ && steps_ == 0 && error_bound() <= stage.tolerance)
            return take_impulses(), true;
        for (const Unknowns::Part& part : unknowns_.parts)
            part.solid->memory().preconditioner.turn_to(part.of(unknowns_.position),
                                                        part.solid->nodes().mass);
        const double error = precondition();
        if (!std::isfinite(error)) return false;
        if (error <= stage.tolerance && largest_violation() <= allowed_violation_ && are_loads_right()) {
            if (!has_closed_links_) sparse::add_multiple(unknowns_.position, preconditioned_, 1);
            return take_impulses(), true;
        }
        if (error > stage.tolerance) {
            find_step(error);
            const double share = search_line();
            sparse::add_multiple(unknowns_.position, step_, share);
            if (share < 0.5) continue;
            for (std::size_t index = 0; index < springs_.size(); ++index) {
                const Link& link = links_.all()[index];
                springs_[index].impulse =
                    impulse_of(link, springs_[index], link.way + springs_[index].stride * share);
            }
        }
        improve_guesses(violation_before);
    }
    return false;
}

}  // namespace sim::coupling
