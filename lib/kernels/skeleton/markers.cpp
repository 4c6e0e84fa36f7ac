#include "kernels/skeleton/markers.hpp"

#include <algorithm>

#include "kernels/math/cubics.hpp"
#include "kernels/math/functions.hpp"
#include "kernels/math/matrix.hpp"
#include "kernels/skeleton/ik.hpp"

namespace sim::skeleton {
namespace {

struct LocalFit {
    Vec3 position, velocity;
};

/// Fits p(s) = c₀ + c₁s + c₂s² about a frame at which the marker was seen, by weighted least squares: with
/// φ = (1, s, s²), the normal equations are (Σ w φφᵀ) c = Σ w φ pᵀ. None if too few neighbours were seen.
std::optional<LocalFit> fit_parabola(const Trajectory& path, std::span<const double> times, std::size_t frame,
                                     double width) {
    constexpr double widths_in_reach = 3;
    const double now = times[frame], reach = widths_in_reach * width;
    Mat3 moments, sums;
    for (std::size_t other = std::ranges::lower_bound(times, now - reach) - times.begin();
         other < times.size() && times[other] <= now + reach; ++other) {
        if (!path[other]) continue;
        const double lag = (times[other] - now) / width;
        const Vec3 powers{1, lag, square(lag)}, weighted = powers * math::exp(-square(lag) / 2);
        moments += outer(weighted, powers);
        sums += outer(weighted, *path[other] - *path[frame]);
    }
    if (determinant(moments) <= 1e-9 * moments.x.x * moments.y.y * moments.z.z) return std::nullopt;
    const Mat3 coefficients = inverse(moments) * sums;
    return LocalFit{*path[frame] + coefficients.x, coefficients.y / width};
}

void fill_gap(const Trajectory& path, std::span<const double> times, std::size_t from, std::size_t to,
              Trajectory& filled) {
    const double span = times[to] - times[from];
    const double width = max(span / 8, span / static_cast<double>(to - from));
    const Vec3 chord = *path[to] - *path[from];
    const auto bulge_at = [&](std::size_t end) {
        const std::optional<LocalFit> fit = fit_parabola(path, times, end, width);
        return fit ? fit->velocity * span - chord : Vec3{};
    };
    const Vec3 leaving = bulge_at(from), arriving = bulge_at(to);
    for (std::size_t frame = from + 1; frame < to; ++frame) {
        const double t = (times[frame] - times[from]) / span;
        filled[frame] = *path[from] + chord * t + hermite_bulge(leaving, arriving, t);
    }
}

constexpr IkSolver first_fit{.iterations = 200, .tolerance = 1e-6},
    next_fit{.iterations = 30, .tolerance = 1e-5};

/// Moves and turns the skeleton as a whole, so that no limb has to make up for its facing the wrong way.
std::vector<Pose> aligned(const Skeleton& skeleton, std::span<const Limit> limits,
                          std::span<const Goal> goals, std::vector<Pose> local) {
    std::vector<bool> is_root;
    for (const Joint& joint : skeleton.joints()) is_root.push_back(!joint.parent);
    const Reach reach(skeleton, limits, goals, is_root, true);
    return reach.solve(reach.stance(std::move(local)), first_fit).local;
}

Clip fitted_clip(const Skeleton& skeleton, std::span<const Limit> limits, std::span<const double> times,
                 std::span<const Attachment> attachments, std::span<const Trajectory> paths) {
    Clip clip{{times.begin(), times.end()}};
    std::vector<Pose> local = skeleton.rest();
    for (std::size_t joint = 0; joint < local.size(); ++joint)
        local[joint].rotation = limited(limits[joint], {});
    std::size_t most_seen = 0;
    for (std::size_t frame = 0; frame < times.size(); ++frame) {
        std::vector<Goal> goals;
        for (std::size_t index = 0; index < paths.size(); ++index) {
            if (paths[index][frame])
                goals.push_back({attachments[index].joint, attachments[index].offset, *paths[index][frame]});
        }
        if (most_seen == 0 && goals.empty()) continue;
        if (most_seen == 0) local = aligned(skeleton, limits, goals, std::move(local));
        const Reach reach(skeleton, limits, goals, std::vector<bool>(skeleton.size(), true), true);
        Stance start = reach.stance(std::move(local));
        local = goals.size() > most_seen ? reach.solve(std::move(start), first_fit).local
                                         : reach.descend(std::move(start), next_fit).local;
        most_seen = max(most_seen, goals.size());
        // The first pose also stands for the frames before any marker was seen.
        while (clip.poses.size() <= frame * skeleton.size())
            clip.poses.insert(clip.poses.end(), local.begin(), local.end());
    }
    while (clip.poses.size() < times.size() * skeleton.size())
        clip.poses.insert(clip.poses.end(), local.begin(), local.end());
    return clip;
}

}  // namespace

Trajectory smoothed(const Trajectory& path, std::span<const double> times, double width) {
    Trajectory result = path;
    for (std::size_t frame = 0; frame < path.size() && width > 0; ++frame) {
        if (!path[frame]) continue;
        if (const auto fit = fit_parabola(path, times, frame, width)) result[frame] = fit->position;
    }
    return result;
}

Trajectory with_gaps_filled(const Trajectory& path, std::span<const double> times, double longest) {
    Trajectory filled = path;
    std::optional<std::size_t> last_seen;
    for (std::size_t frame = 0; frame < path.size(); ++frame) {
        if (!path[frame]) continue;
        if (last_seen && frame > *last_seen + 1 && times[frame] - times[*last_seen] <= longest)
            fill_gap(path, times, *last_seen, frame, filled);
        last_seen = frame;
    }
    return filled;
}

MarkerFit fit_markers(const Skeleton& skeleton, std::span<const Limit> limits, const Markers& markers,
                      std::span<const Attachment> attachments, const MarkerCleaning& cleaning) {
    std::vector<Trajectory> paths;
    for (const Attachment& attachment : attachments) {
        const Trajectory smooth =
            smoothed(markers.trajectories[attachment.marker], markers.times, cleaning.smoothing);
        paths.push_back(with_gaps_filled(smooth, markers.times, cleaning.longest_gap));
    }
    MarkerFit fit{.clip = fitted_clip(skeleton, limits, markers.times, attachments, paths),
                  .by_frame = std::vector<Residual>(markers.times.size()),
                  .by_attachment = std::vector<Residual>(attachments.size())};
    for (std::size_t frame = 0; frame < markers.times.size(); ++frame) {
        const std::vector<Pose> poses = skeleton.place(fit.clip.frame(frame));
        for (std::size_t index = 0; index < attachments.size(); ++index) {
            const auto& [marker, joint, offset] = attachments[index];
            const std::optional<Vec3>& measured = markers.trajectories[marker][frame];
            fit.filled += !measured && paths[index][frame] ? 1 : 0;
            if (!measured) continue;
            for (Residual* residual : {&fit.whole, &fit.by_frame[frame], &fit.by_attachment[index]})
                residual->add(distance(*measured, poses[joint].to_world(offset)));
        }
    }
    return fit;
}

Skeleton with_measured_lengths(const Skeleton& skeleton, const Markers& markers,
                               std::span<const Attachment> attachments) {
    std::vector<const Trajectory*> on_joint(skeleton.size());
    for (const auto& [marker, joint, offset] : attachments) {
        if (offset == Vec3{}) on_joint[joint] = &markers.trajectories[marker];
    }
    std::vector<Joint> joints = skeleton.joints();
    for (std::size_t index = 0; index < joints.size(); ++index) {
        Joint& joint = joints[index];
        if (!joint.parent || on_joint[index] == nullptr || on_joint[*joint.parent] == nullptr) continue;
        std::vector<double> lengths;
        for (std::size_t frame = 0; frame < markers.times.size(); ++frame) {
            const std::optional<Vec3>&own = (*on_joint[index])[frame],
                  &above = (*on_joint[*joint.parent])[frame];
            if (own && above) lengths.push_back(distance(*own, *above));
        }
        if (lengths.empty()) continue;
        std::sort(lengths.begin(), lengths.end());
        joint.offset = normalized(joint.offset) * lengths[lengths.size() / 2];
    }
    return Skeleton(std::move(joints));
}

}  // namespace sim::skeleton
