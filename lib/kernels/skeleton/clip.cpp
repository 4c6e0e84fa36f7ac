#include "kernels/skeleton/clip.hpp"

#include <algorithm>
#include <cassert>

#include "kernels/core/errors.hpp"
#include "kernels/core/text.hpp"
#include "kernels/math/cubics.hpp"

namespace sim::skeleton {

std::size_t Clip::nearest_frame(double time) const {
    const std::size_t next = std::ranges::upper_bound(times, time) - times.begin();
    if (next == 0) return 0;
    return next < times.size() && times[next] - time < time - times[next - 1] ? next : next - 1;
}

std::vector<Pose> Clip::at(double time) const {
    if (curves) return curves(time);
    assert(!times.empty() && poses.size() % times.size() == 0);
    const std::size_t next = std::ranges::upper_bound(times, time) - times.begin();
    const std::span<const Pose> before = frame(next == 0 ? 0 : next - 1);
    std::vector<Pose> local(before.begin(), before.end());
    if (next == 0 || next == times.size()) return local;
    const double fraction = (time - times[next - 1]) / (times[next] - times[next - 1]);
    for (std::size_t joint = 0; joint < local.size(); ++joint) {
        const Pose &from = before[joint], &to = frame(next)[joint];
        if (from == to) continue;
        local[joint] = {mix(from.position, to.position, fraction),
                        slerp(from.rotation, to.rotation, fraction)};
    }
    return local;
}

void Playback::fit_to(const Clip& clip) {
    if (!loop) return;
    if (clip.times.size() == 1) throw InvalidSetting("loop", "a clip of one frame cannot loop");
    if (!loop->to) loop->to = clip.duration();
    // A file's frame time is rounded, so its end may fall a little short of a round number.
    if (*loop->to > clip.duration() * 1.001)
        throw InvalidSetting("loop.to", "the clip ends at " + text_of(clip.duration(), 6) + " s");
    if (loop->from >= *loop->to) throw InvalidSetting("loop.from", "must be before the end of the loop");
    if (loop->blend > *loop->to - loop->from) throw InvalidSetting("loop.blend", "is longer than the loop");
}

double Playback::rounds_at(double time) const {
    return loop ? max(floor((start + time - loop->from) / (*loop->to - loop->from)), 0.0) : 0;
}

double Playback::clip_time(double time) const {
    return start + time - (loop ? rounds_at(time) * (*loop->to - loop->from) : 0);
}

std::vector<Pose> Playback::poses_at(double time, const Clip& clip, const Skeleton& skeleton) const {
    std::vector<Pose> local = clip.at(clip_time(time));
    if (!loop) return local;
    const std::vector<Pose> first = clip.at(loop->from), last = clip.at(*loop->to);
    const double into_blend = loop->blend > 0 ? max(1 - (*loop->to - clip_time(time)) / loop->blend, 0.0) : 0;
    const double led = smooth_step(into_blend);
    for (std::size_t joint = 0; joint < local.size(); ++joint) {
        const Vec3 change = last[joint].position - first[joint].position;
        const Vec3 stride = loop->travel && !skeleton[joint].parent ? Vec3{change.x, 0, change.z} : Vec3{};
        local[joint].position += stride * rounds_at(time) - (change - stride) * led;
        if (led == 0) continue;
        const Quat seam = first[joint].rotation * inverse(last[joint].rotation);
        local[joint].rotation = slerp({}, seam, led) * local[joint].rotation;
    }
    return local;
}

}  // namespace sim::skeleton
