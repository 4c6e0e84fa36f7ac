// Each pass is written once, for a number or for eight.
//
// With d = 1 − 1/√2, a substep of length h is the trapezoidal rule over 2 d h, and then the backward
// difference formula over the rest. Every stage comes to the same form: m (x − free) / (d h)² is the sum of
// the forces. In the first, the tensions at its two ends act together along the mean of the two tangents,
// which keeps the energy of stretching exactly (Simo and Tarnow 1992), and lets no spike of tension throw a
// segment sideways.
#include <algorithm>
#include <cassert>

#include "kernels/rods/joint.hpp"
#include "kernels/rods/stepping/chain.hpp"

#define HWY_TARGET_INCLUDE "kernels/rods/stepping/chain_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"
#include "kernels/parallel/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::rods::HWY_NAMESPACE {
using namespace sim::HWY_NAMESPACE;

constexpr std::size_t width = Chain::band_width;

inline double largest_of(double value) { return value; }
inline double total_of(double value) { return value; }
inline double total_of(const Doubles& values) { return sum(values); }
/// NaN if any lane is.
inline double largest_of(const Doubles& values) {
    const double total = sum(values);
    return std::isnan(total) ? total : greatest(values);
}

template <class T>
Unknowns<T>& unknowns_of(T* right, std::size_t node) {
    return reinterpret_cast<Unknowns<T>*>(right)[node];
}

/// A strand's last node gets a segment of its own, of no consequence.
template <class T>
void measure_segment(ChainNode<T>& node, const Vector3<T>& next) {
    const Vector3<T> edge =
        select(node.material.stretching > T(0), next - node.now.place.linear, Vector3<T>{T(1), T(0), T(0)});
    node.length = length(edge);
    node.tangent = edge * (T(1) / node.length);
}

template <class T>
void measure_segments(Chain& chain) {
    ChainNode<T>* nodes = chain.nodes<T>();
    const std::size_t last = chain.nodes_in_lane() - 1;
    for (std::size_t index = 0; index <= last; ++index)
        measure_segment(nodes[index], nodes[min(index + 1, last)].now.place.linear);
}

/// Moves the nodes by `step_of(index)`, and carries the frames along.
template <class T, class StepOf>
void move_nodes(Chain& chain, const StepOf& step_of) {
    ChainNode<T>* nodes = chain.nodes<T>();
    const std::size_t last = chain.nodes_in_lane() - 1;
    for (std::size_t index = last + 1; index-- > 0;) {
        ChainNode<T>& node = nodes[index];
        const Unknowns<T> step = step_of(index);
        node.now.place = node.now.place + step;
        if (index == last) continue;
        const Vector3<T> before = node.tangent;
        measure_segment(node, nodes[index + 1].now.place.linear);
        node.now.frame = transported(node.now.frame, before, node.tangent, step.angular);
    }
}

/// The derivatives of a joint's strains by the eleven unknowns from the node before it on.
template <class T>
struct JointRows {
    T rows[3][width];
    Vector3<T> strain;

    JointRows(const ChainNode<T>& before, const ChainNode<T>& after) {
        const NodeMaterial<T>& material = after.material;
        const Joint<T> joint = joint_between(before.now.frame, after.now.frame, material.rest_turn,
                                             material.twisting, material.bending);
        const Vector3<T> lever_before = before.tangent * (T(1) / before.length),
                         lever_after = after.tangent * (T(1) / after.length);
        strain = joint.strain;
#pragma GCC unroll 3
        for (int k = 0; k < 3; ++k) {
            const Vector3<T>& axis = joint.gradient[k];
            const Vector3<T> first = cross(axis, lever_before), third = cross(axis, lever_after);
#pragma GCC unroll 3
            for (int along = 0; along < 3; ++along) {
                rows[k][along] = first[along];
                rows[k][4 + along] = -(first[along] + third[along]);
                rows[k][8 + along] = third[along];
            }
            rows[k][3] = -dot(axis, before.tangent);
            rows[k][7] = dot(axis, after.tangent);
        }
    }

    Vector3<T> column(std::size_t index) const { return {rows[0][index], rows[1][index], rows[2][index]}; }

    void add_forces(T* right) const {
        for (std::size_t row = 0; row < width; ++row) right[row] -= dot(column(row), strain);
    }
    /// The Gauss–Newton part of the stiffness, which is never negative.
    void add_stiffness(T* band) const {
#pragma GCC unroll 11
        for (std::size_t row = 0; row < width; ++row) {
            const Vector3<T> own = column(row);
#pragma GCC unroll 11
            for (std::size_t back = 0; back <= row; ++back)
                band[row * width + back] += dot(own, column(row - back));
        }
    }
};

template <class T>
void find_old_forces(Chain& chain) {
    ChainNode<T>* nodes = chain.nodes<T>();
    T* right = chain.right<T>();
    std::fill_n(right, 4 * chain.nodes_in_lane(), T(0));
    for (std::size_t index = 1; index + 1 < chain.nodes_in_lane(); ++index)
        JointRows<T>(nodes[index - 1], nodes[index]).add_forces(right + 4 * (index - 1));
    for (std::size_t index = 0; index < chain.nodes_in_lane(); ++index)
        nodes[index].old_force = unknowns_of(right, index);
}

/// Sets what the stage starts from, and returns the velocity that takes the node from its base to the guess.
template <class T>
Unknowns<T> prepare_node(ChainNode<T>& node, Stage stage, const T& seconds) {
    NodeState<T>& now = node.now;
    const T drag = node.load.drag * seconds, damping = node.material.damping * seconds, one(1);
    Unknowns<T> pushed{now.velocity.linear + node.load.drive * seconds, now.velocity.angular},
        guess = now.velocity;
    node.base = now.place;
    if (stage == Stage::trapezoid) {
        node.base = now.place + now.velocity * seconds;
        pushed = {now.velocity.linear * (one - drag) + node.load.drive * (seconds + seconds),
                  now.velocity.angular * (one - damping)};
        now.tension += now.tension;
    } else if (stage == Stage::backward_difference) {
        node.base = node.start.place + (now.place - node.start.place) * T(carried_share);
        guess.linear += node.gain * T(0.5);
    }
    if (stage != Stage::trapezoid) node.old_force = {};
    node.weight = node.material.mass * (one + drag) / (seconds * seconds);
    node.free = node.base + Unknowns<T>{pushed.linear * (seconds / (one + drag)),
                                        pushed.angular * (seconds / (one + damping))};
    return guess;
}

template <class T>
void begin_stage(Chain& chain) {
    if (chain.stage() == Stage::trapezoid) find_old_forces<T>(chain);
    const T seconds(chain.seconds());
    move_nodes<T>(chain, [&](std::size_t index) {
        ChainNode<T>& node = chain.nodes<T>()[index];
        const Unknowns<T> guess = prepare_node(node, chain.stage(), seconds);
        return node.base + guess * seconds - node.now.place;
    });
}

/// N: the tension that the segment's present length would give it.
template <class T>
T tension_by_length(const ChainNode<T>& node, Stage stage) {
    const T tension = node.material.stretching * (node.length - node.material.rest_length);
    return stage == Stage::trapezoid ? tension + node.start.tension : tension;
}

template <class T>
void add_stretching(const ChainNode<T>& node, const ChainNode<T>& next, Stage stage, T* band, T* right) {
    Vector3<T> force = node.tangent * tension_by_length(node, stage);
    T across = max(node.now.tension, T(0)) / node.length;
    if (stage == Stage::trapezoid) {
        const Vector3<T> old_edge = next.start.place.linear - node.start.place.linear;
        const Vector3<T> mean =
            (old_edge + node.tangent * node.length) * (T(1) / (length(old_edge) + node.length));
        force += (mean - node.tangent) * node.now.tension;
        across *= T(0.5);
    }
    const Vector3<T> along = node.tangent * (node.material.stretching - across);
#pragma GCC unroll 3
    for (int row = 0; row < 3; ++row) {
        right[row] += force[row];
        right[4 + row] -= force[row];
#pragma GCC unroll 3
        for (int column = 0; column <= row; ++column) {
            const T entry = row == column ? along[row] * node.tangent[column] + across
                                          : along[row] * node.tangent[column];
            band[row * width + row - column] += entry;
            band[(4 + row) * width + row - column] += entry;
            band[(4 + row) * width + 4 + row - column] -= entry;
            if (row != column) band[(4 + column) * width + 4 + column - row] -= entry;
        }
    }
}

template <class T>
void add_inertia(const ChainNode<T>& node, const T& seconds, T* band, T* right) {
    const NodeMaterial<T>& material = node.material;
    const T turning =
        select(material.inertia > T(0),
               material.inertia * (T(1) + material.damping * seconds) / (seconds * seconds), T(1));
    const Unknowns<T> way = node.free - node.now.place;
    Unknowns<T>& force = unknowns_of(right, 0);
    force = force + node.old_force + Unknowns<T>{way.linear * node.weight, way.angular * turning};
    for (std::size_t row = 0; row < 3; ++row) band[row * width] += node.weight;
    band[3 * width] += turning;
}

template <class T>
void linearize(Chain& chain) {
    const ChainNode<T>* nodes = chain.nodes<T>();
    const std::size_t count = chain.nodes_in_lane();
    // Rows are cleared just ahead of the first term that reaches them, while they are in the nearest cache.
    const auto clear = [&](std::size_t block) {
        if (block >= chain.block_count()) return;
        std::fill_n(chain.band<T>() + 4 * width * block, 4 * width, T(0));
        std::fill_n(chain.right<T>() + 4 * block, 4, T(0));
    };
    clear(0);
    clear(1);
    for (std::size_t block = count + 2; block < chain.block_count(); ++block) clear(block);
    for (std::size_t index = 0; index < count; ++index) {
        clear(index + 2);
        T *band = chain.band<T>() + 4 * width * index, *right = chain.right<T>() + 4 * index;
        add_inertia(nodes[index], T(chain.seconds()), band, right);
        if (index + 1 == count) break;
        add_stretching(nodes[index], nodes[index + 1], chain.stage(), band, right);
        if (index + 2 == count) continue;
        const JointRows<T> joint(nodes[index], nodes[index + 1]);
        joint.add_forces(right);
        joint.add_stiffness(band);
    }
}

/// One row of L D Lᵀ, which reaches `Reach` entries back. Its diagonal is left as 1 / D, and the right side
/// is carried forward on the way.
template <std::size_t Reach, class T>
void factorize_row(T* row, T* right) {
    T scaled_row[Reach + 1], pivot = row[0], forward = *right;
#pragma GCC unroll 10
    for (std::size_t back = Reach; back > 0; --back) {
        const T* above = row - back * width;
        T entry = row[back];
#pragma GCC unroll 10
        for (std::size_t far = Reach; far > back; --far) entry -= scaled_row[far] * above[far - back];
        scaled_row[back] = entry;
        row[back] = entry * above[0];
        pivot -= entry * row[back];
        forward -= row[back] * *(right - back);
    }
    row[0] = T(1) / pivot;
    *right = forward;
}

template <std::size_t Reach, class T>
void substitute_row(const T* row, T* right) {
    const T solved = *right;
#pragma GCC unroll 10
    for (std::size_t back = 1; back <= Reach; ++back) *(right - back) -= row[back] * solved;
}

// A node's place reaches back to that of the second node before it, and its angle to that of the first.
template <class T>
void solve_band(Chain& chain) {
    T *const band = chain.band<T>(), *const right = chain.right<T>();
    const std::size_t rows = 4 * chain.block_count();
    std::fill_n(right - Chain::margin, Chain::margin, T(0));
    for (std::size_t row = 0; row < rows; row += 4) {
        factorize_row<8>(band + row * width, right + row);
        factorize_row<9>(band + (row + 1) * width, right + row + 1);
        factorize_row<10>(band + (row + 2) * width, right + row + 2);
        factorize_row<7>(band + (row + 3) * width, right + row + 3);
    }
    for (std::size_t row = 0; row < rows; ++row) right[row] *= band[row * width];
    for (std::size_t row = rows; row > 0;) {
        row -= 4;
        substitute_row<7>(band + (row + 3) * width, right + row + 3);
        substitute_row<10>(band + (row + 2) * width, right + row + 2);
        substitute_row<9>(band + (row + 1) * width, right + row + 1);
        substitute_row<8>(band + row * width, right + row);
    }
}

template <class T>
StepSize measure_step(Chain& chain) {
    const ChainNode<T>* nodes = chain.nodes<T>();
    T* right = chain.right<T>();
    T move = squared_length(unknowns_of(right, 0).linear), turn(0), stretch(0);
    for (std::size_t index = 0; index + 1 < chain.nodes_in_lane(); ++index) {
        const ChainNode<T>& node = nodes[index];
        const Unknowns<T>&own = unknowns_of(right, index), &next = unknowns_of(right, index + 1);
        const Vector3<T> change = next.linear - own.linear;
        const T over = select(node.material.stretching > T(0), T(1) / node.length, T(0));
        move = max(move, squared_length(next.linear));
        turn = max(turn, squared_length(change) * over * over + own.angular * own.angular);
        stretch += squared_length(cross(change, node.tangent)) * over;
    }
    return {sqrt(largest_of(move)), sqrt(largest_of(turn)), largest_of(stretch) / 2};
}

template <class T>
void take_step(Chain& chain, const T& share) {
    T* right = chain.right<T>();
    move_nodes<T>(chain, [&](std::size_t index) {
        ChainNode<T>& node = chain.nodes<T>()[index];
        const Unknowns<T>& own = unknowns_of(right, index);
        if (index + 1 < chain.nodes_in_lane()) {
            const T stretch = dot(node.tangent, unknowns_of(right, index + 1).linear - own.linear);
            const T solved = tension_by_length(node, chain.stage()) + node.material.stretching * stretch;
            node.now.tension = mix(node.now.tension, solved, share);
        }
        return own * share;
    });
}

template <class T>
void end_stage(Chain& chain) {
    const T rate(1 / chain.seconds());
    for (std::size_t index = 0; index < chain.nodes_in_lane(); ++index) {
        ChainNode<T>& node = chain.nodes<T>()[index];
        const Unknowns<T> velocity = (node.now.place - node.base) * rate, gain = velocity - node.now.velocity;
        if (chain.stage() == Stage::trapezoid) {
            node.gain = gain.linear;
            node.now.velocity = node.now.velocity + gain * T(carried_share);
            node.now.tension *= T(0.5);
        } else {
            node.gain =
                chain.stage() == Stage::backward_euler ? Vector3<T>{} : gain.linear - node.gain * T(0.5);
            node.now.velocity = velocity;
        }
    }
}

template <class T>
Speeds measure_speeds(Chain& chain) {
    const ChainNode<T>* nodes = chain.nodes<T>();
    Vector3<T> momentum;
    T mass(0), motion(0), error(0);
    for (std::size_t index = 0; index < chain.nodes_in_lane(); ++index) {
        const ChainNode<T>& node = nodes[index];
        const Vector3<T> velocity = node.now.velocity.linear - nodes[0].now.velocity.linear;
        mass += node.material.mass;
        momentum += velocity * node.material.mass;
        motion += squared_length(velocity) * node.material.mass;
        error += squared_length(node.gain) * node.material.mass;
    }
    motion = max(motion - squared_length(momentum) / mass, T(0));
    return {sqrt(total_of(motion) / total_of(mass)), sqrt(total_of(error) / total_of(mass))};
}

template <class T>
void begin_substep(Chain& chain) {
    for (std::size_t index = 0; index < chain.nodes_in_lane(); ++index) {
        ChainNode<T>& node = chain.nodes<T>()[index];
        node.now.place.angular = T(0);
        node.start = node.now;
    }
    measure_segments<T>(chain);
}

template <class T>
void rewind(Chain& chain) {
    for (std::size_t index = 0; index < chain.nodes_in_lane(); ++index)
        chain.nodes<T>()[index].now = chain.nodes<T>()[index].start;
    measure_segments<T>(chain);
}

#define SIM_CHAIN_PASS(name)                                                    \
    SIM_VECTOR_ENTRY auto run_##name(Chain& chain) {                            \
        return chain.lanes() == 1 ? name<double>(chain) : name<Doubles>(chain); \
    }
SIM_CHAIN_PASS(begin_substep)
SIM_CHAIN_PASS(rewind)
SIM_CHAIN_PASS(begin_stage)
SIM_CHAIN_PASS(linearize)
SIM_CHAIN_PASS(solve_band)
SIM_CHAIN_PASS(measure_step)
SIM_CHAIN_PASS(end_stage)
SIM_CHAIN_PASS(measure_speeds)
#undef SIM_CHAIN_PASS

SIM_VECTOR_ENTRY void run_take_step(Chain& chain, double share) {
    chain.lanes() == 1 ? take_step(chain, share) : take_step(chain, Doubles(share));
}

}  // namespace sim::rods::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim::rods {

void Chain::resize(std::size_t lanes, std::size_t nodes_in_lane) {
    assert((lanes == 1 || lanes == lane_count) && nodes_in_lane > 1);
    if (lanes == lanes_ && nodes_in_lane == nodes_in_lane_) return;
    lanes_ = lanes;
    nodes_in_lane_ = nodes_in_lane;
    nodes_.assign_zeros(node_count() * numbers_in<Node>);
    band_.assign_zeros(margin * band_width * lanes);
    right_.assign_zeros((margin + 4 * nodes_in_lane) * lanes);
    seats_.clear();
    for (std::uint32_t lane = 0; lane < lanes && lanes > 1; ++lane) {
        for (std::uint32_t place = 0; place < nodes_in_lane; ++place) seats_.push_back({lane, place});
    }
}

void Chain::begin_substep() { SIM_ON_VECTOR_PATH(run_begin_substep)(*this); }
void Chain::rewind() { SIM_ON_VECTOR_PATH(run_rewind)(*this); }

void Chain::begin_stage(Stage stage, double seconds) {
    stage_ = stage;
    seconds_ = seconds;
    SIM_ON_VECTOR_PATH(run_begin_stage)(*this);
}

void Chain::linearize(std::size_t more_blocks) {
    assert(more_blocks == 0 || lanes_ == 1);
    block_count_ = nodes_in_lane_ + more_blocks;
    band_.reserve((margin + 4 * block_count_) * band_width * lanes_);
    right_.reserve((margin + 4 * block_count_) * lanes_);
    SIM_ON_VECTOR_PATH(run_linearize)(*this);
}

void Chain::solve_band() { SIM_ON_VECTOR_PATH(run_solve_band)(*this); }
StepSize Chain::measure_step() { return SIM_ON_VECTOR_PATH(run_measure_step)(*this); }
void Chain::take_step(double share) { SIM_ON_VECTOR_PATH(run_take_step)(*this, share); }
void Chain::end_stage() { SIM_ON_VECTOR_PATH(run_end_stage)(*this); }
Speeds Chain::measure_speeds() { return SIM_ON_VECTOR_PATH(run_measure_speeds)(*this); }

}  // namespace sim::rods
#endif
