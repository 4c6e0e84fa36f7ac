// The nodes of some strands while they are stepped, and the banded matrix of Newton's method over them.
//
// A *narrow* chain has any strands, one after another. A *wide* one has eight strands of one length side by
// side, one in each vector lane. Either way the nodes are numbered strand after strand, and each has four
// unknowns: its place, and the angle of the segment after it about its tangent. A joint couples three nodes,
// so the matrix has ten entries on either side of its diagonal, and is solved in linear time.
//
// Tension is an unknown of its own. A step that turns a stiff segment also stretches it, by half the square
// of the angle, and a tension taken from that stretch would forbid all further turning. The tension that the
// step itself has solved for is right from the first.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/math/rotation.hpp"
#include "kernels/parallel/vector_path.hpp"

namespace sim::rods {

/// A value for each unknown of a node.
template <class T>
struct Unknowns {
    Vector3<T> linear;
    T angular{};

    SIM_INLINE friend Unknowns operator+(const Unknowns& a, const Unknowns& b) {
        return {a.linear + b.linear, a.angular + b.angular};
    }
    SIM_INLINE friend Unknowns operator-(const Unknowns& a, const Unknowns& b) {
        return {a.linear - b.linear, a.angular - b.angular};
    }
    SIM_INLINE friend Unknowns operator*(const Unknowns& a, const T& s) {
        return {a.linear * s, a.angular * s};
    }
};

template <class T>
struct NodeState {
    Unknowns<T> place;  ///< the angle counts from the substep's start
    Unknowns<T> velocity;
    Quaternion<T> frame;
    T tension{};  ///< N; in the trapezoidal stage, the sum of those at its two ends
};

/// All that is zero for a segment or a joint that the node lacks.
template <class T>
struct NodeMaterial {
    Vector3<T> rest_turn;
    T rest_length{};
    T stretching{};           ///< N/m: EA over the length
    T twisting{}, bending{};  ///< see joint_between
    T mass{}, inertia{};
    T damping{};  ///< 1/s
};

/// What acts on a node from outside, as an acceleration of `drive` − `drag` × its velocity.
template <class T>
struct NodeLoad {
    Vector3<T> drive;
    T drag{};
};

template <class T>
struct ChainNode {
    NodeState<T> now, start;
    NodeMaterial<T> material;
    NodeLoad<T> load;
    Vector3<T> tangent;
    T length{};
    // Of the stage.
    Unknowns<T> base, free;  ///< where it would be with no velocity, and with no forces
    Unknowns<T> old_force;   ///< of the joints as the substep began, in the trapezoidal stage
    Vector3<T> gain;         ///< m/s that the trapezoidal stage has added; after the last, the error
    T weight{};              ///< N/m with which its inertia resists
};

/// A substep is the two stages of TR-BDF2 (Bank et al. 1985), or else one of backward Euler.
enum class Stage { trapezoid, backward_difference, backward_euler };

/// The share of a substep that each stage of TR-BDF2 has as its own length: 1 − 1/√2.
inline constexpr double stage_share = 1 - std::numbers::sqrt2 / 2;
/// The share of the first stage's change from which the second starts.
inline constexpr double carried_share = (1 - stage_share) / (2 * stage_share);

struct StepSize {
    double move = 0;     ///< m, the longest of any node
    double turn = 0;     ///< rad, the largest of any segment
    double stretch = 0;  ///< m that the turns of a strand's segments add to its length, unforeseen
};

/// Sums over the nodes at the end of a substep, as root mean squares by mass.
struct Speeds {
    double motion = 0;  ///< m/s against the mean of their lane
    double error = 0;   ///< m/s by which a rule of first order would differ
};

class Chain {
public:
    static constexpr std::size_t band_width = 11;  ///< with the diagonal
    /// Rows of zeros before the first, so that no loop has to know where it is.
    static constexpr std::size_t margin = band_width - 1;

    /// Each of its lanes gets so many nodes, which are then to be set.
    void resize(std::size_t lanes, std::size_t nodes_in_lane);
    std::size_t lanes() const { return lanes_; }
    std::size_t nodes_in_lane() const { return nodes_in_lane_; }
    std::uint32_t node_count() const { return static_cast<std::uint32_t>(lanes_ * nodes_in_lane_); }

    using Node = ChainNode<double>;
    NodeState<double> state(std::uint32_t node) const {
        return get<NodeState<double>>(node, offsetof(Node, now));
    }
    Vec3 position(std::uint32_t node) const { return get<Vec3>(node, offsetof(Node, now.place)); }
    Vec3 velocity(std::uint32_t node) const { return get<Vec3>(node, offsetof(Node, now.velocity)); }
    Quat frame(std::uint32_t node) const { return get<Quat>(node, offsetof(Node, now.frame)); }
    double tension(std::uint32_t node) const { return get<double>(node, offsetof(Node, now.tension)); }
    Vec3 tangent(std::uint32_t node) const { return get<Vec3>(node, offsetof(Node, tangent)); }
    double length(std::uint32_t node) const { return get<double>(node, offsetof(Node, length)); }
    void set(std::uint32_t node, const NodeState<double>& state) { put(node, offsetof(Node, now), state); }
    void set(std::uint32_t node, const NodeMaterial<double>& material) {
        put(node, offsetof(Node, material), material);
    }
    void set(std::uint32_t node, const NodeLoad<double>& load) { put(node, offsetof(Node, load), load); }

    // The passes over all nodes, in chain_simd.cpp.
    void begin_substep();
    /// Back to the start of the substep.
    void rewind();
    /// Moves the nodes to a first guess. `seconds` is the stage's own length.
    void begin_stage(Stage stage, double seconds);
    /// Fills the matrix and the right side with the strands' own terms. A narrow chain gets so many more
    /// blocks of four rows, for what it touches, which are left as zeros.
    void linearize(std::size_t more_blocks);
    /// Turns the right side into the solution.
    void solve_band();
    StepSize measure_step();
    void take_step(double share);
    void end_stage();
    Speeds measure_speeds();

    /// A block's rows in the matrix. The entry of `row` in the column `back` before the diagonal is at
    /// `(row * band_width + back) * lanes()`.
    double* rows_of(std::uint32_t block) {
        return band_.data() + at(block, 4 * band_width, margin * band_width);
    }
    /// Likewise on the right side, `lanes()` apart.
    double* right_of(std::uint32_t block) { return right_.data() + at(block, 4, margin); }
    std::size_t block_count() const { return block_count_; }

    // For the passes.
    Stage stage() const { return stage_; }
    double seconds() const { return seconds_; }
    template <class T>
    ChainNode<T>* nodes() {
        return reinterpret_cast<ChainNode<T>*>(nodes_.data());
    }
    template <class T>
    T* band() {
        return reinterpret_cast<T*>(rows_of(0));
    }
    template <class T>
    T* right() {
        return reinterpret_cast<T*>(right_of(0));
    }

private:
    static constexpr std::size_t number_size = sizeof(double);
    template <class Value>
    static constexpr std::size_t numbers_in = sizeof(Value) / number_size;

    /// Doubles that begin on a cache line.
    class Numbers {
    public:
        void assign_zeros(std::size_t count) { lines_.assign(count / lane_count + 1, {}); }
        /// New ones are zeros.
        void reserve(std::size_t count) { lines_.resize(max(lines_.size(), count / lane_count + 1)); }
        double* data() { return reinterpret_cast<double*>(lines_.data()); }
        const double* data() const { return reinterpret_cast<const double*>(lines_.data()); }

    private:
        struct alignas(64) Line {
            double numbers[lane_count];
        };
        std::vector<Line> lines_;
    };

    /// The index of a node's first number, if each has `size` and there are `first` before them.
    std::size_t at(std::uint32_t node, std::size_t size, std::size_t first) const {
        if (lanes_ == 1) return first + node * size;
        const auto [lane, place] = seats_[node];
        return (first + place * size) * lane_count + lane;
    }

    template <class Value>
    Value get(std::uint32_t node, std::size_t offset) const {
        const double* from = nodes_.data() + at(node, numbers_in<Node>, offset / number_size);
        std::array<double, numbers_in<Value>> numbers;
        for (std::size_t k = 0; k < numbers.size(); ++k) numbers[k] = from[k * lanes_];
        return std::bit_cast<Value>(numbers);
    }
    template <class Value>
    void put(std::uint32_t node, std::size_t offset, const Value& value) {
        double* to = nodes_.data() + at(node, numbers_in<Node>, offset / number_size);
        const auto numbers = std::bit_cast<std::array<double, numbers_in<Value>>>(value);
        for (std::size_t k = 0; k < numbers.size(); ++k) to[k * lanes_] = numbers[k];
    }

    std::size_t lanes_ = 1, nodes_in_lane_ = 0, block_count_ = 0;
    std::vector<std::array<std::uint32_t, 2>>
        seats_;  ///< by node of a wide chain: its lane, and its place in that
    Stage stage_ = Stage::trapezoid;
    double seconds_ = 0;
    Numbers nodes_, band_, right_;
};

}  // namespace sim::rods
