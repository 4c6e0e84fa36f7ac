// The object type `crowd`.
#include "kernels/crowd/crowd.hpp"

#include <algorithm>

#include "kernels/core/text.hpp"
#include "kernels/crowd/measures.hpp"
#include "scene/keys/keys.hpp"
#include "scene/objects/copied_faces.hpp"
#include "scene/objects/crowd/crowd_keys.hpp"
#include "scene/objects/crowd/crowd_reports.hpp"
#include "scene/objects/motion_statistics.hpp"
#include "scene/objects/write_object.hpp"
#include "scene/setup.hpp"

namespace sim::scene {
namespace {

/// A person is drawn as a pyramid that points ahead: nose, left, right and top, in radii ahead, to the left
/// and up.
constexpr std::array<Vec3, 4> person_vertices{{{1, 0, 0}, {-0.6, 0.8, 0}, {-0.6, -0.8, 0}, {-0.2, 0, 3}}};
constexpr std::array<Triangle, 4> person_triangles{{{0, 2, 1}, {0, 1, 3}, {1, 2, 3}, {2, 0, 3}}};

Vec3 in_world(const Vec2& on_plan, double height = 0) { return {on_plan.x, height, 0 - on_plan.y}; }

class CrowdSystem final : public System {
public:
    CrowdSystem(const CrowdKeys& keys, const Setup& setup)
        : model(keys.settings(setup.random())),
          state(crowd::initial_state(model)),
          time_(setup.settings().time) {
        for (const auto& [name, measure] : keys.measures) {
            if (const auto* map = std::get_if<CrowdKeys::Map>(&measure))
                maps.try_emplace(name, map->cell_size, keys.number_of(map->level, "measure." + name));
        }
        sample_maps_after(0);
    }

    Phase phase() const override { return Phase::agents; }
    void step(const Step& step) override {
        crowd::step(model, state, scratch_, step);
        sample_maps_after(step.index + 1);
    }
    void list_fields(const StateVisitor& visit) override {
        state.list_fields(visit);
        for (auto& [name, map] : maps) map.list_fields(visit);
    }
    void state_was_replaced() override { release_scratch(); }
    void release_scratch() override { scratch_ = {}; }
    double step_duration() const { return time_.step_duration(); }

    const crowd::Model model;
    crowd::State state;
    std::map<std::string, crowd::DensityMap> maps;

private:
    /// Maps see the frames, and neither the steps between them nor the pre-roll.
    void sample_maps_after(std::uint64_t steps) {
        const auto per_frame = static_cast<std::uint64_t>(time_.steps_per_frame);
        if (steps % per_frame != 0 || steps / per_frame < static_cast<std::uint64_t>(time_.preroll_frames))
            return;
        for (auto& [name, map] : maps) map.add_sample(model, state);
    }

    TimeSettings time_;
    crowd::Scratch scratch_;
};

class CrowdObject final : public Object {
public:
    explicit CrowdObject(CrowdSettings settings = {}) : keys_{std::move(settings)} {}

    void declare(Keys& keys) override { keys_.declare(keys); }

    System& build(Setup& setup) override {
        keys_.fill_in_radii();
        system_ = &setup.add_system<CrowdSystem>(keys_, setup);
        return *system_;
    }

    formats::Presentation presentation() const override {
        return {.form = formats::Presentation::Form::glyphs,
                .on_floor = true,
                .floor_plan = plan_to_show(keys_, model())};
    }

    void describe(Slot facts) const override {
        std::size_t walls = 0;
        for (const crowd::Surface& surface : model().building.surfaces())
            walls += surface.floor.walls().size();
        facts.add({{"people", model().person_count()}, {"groups", model().groups.size()}, {"walls", walls}});
        if (!keys_.levels.empty())
            facts.add({{"levels", keys_.levels.size()}, {"stairs", keys_.stairs.size()}});
        if (!keys_.doors.empty()) facts.add({{"doors", keys_.doors.size()}});
    }

    Refinement refinement() const override {
        const double longest = crowd::longest_whole_step(model());
        if (system_->step_duration() <= longest) return {};
        if (longest == 0)
            return {.is_refined = false, .caveat = "its people decide ten times a second, whatever the step"};
        return {.is_refined = false,
                .caveat = "its solver cuts a step into parts of at most " + text_of(longest, 3) +
                          " s; raise time.steps_per_frame until a step is no longer than that"};
    }

    formats::Table table() const override {
        const crowd::State& now = state();
        formats::Table table{.ids = {now.id.begin(), now.id.end()}};
        table.add("x", now.size(), [&](std::size_t row) { return now.position[row].x; });
        table.add("y", now.size(), [&](std::size_t row) { return now.position[row].y; });
        table.add("vx", now.size(), [&](std::size_t row) { return now.velocity[row].x; });
        table.add("vy", now.size(), [&](std::size_t row) { return now.velocity[row].y; });
        table.add("group", now.size(), [&](std::size_t row) { return model().group_indices[now.id[row]]; });
        for (const auto& [name, group] : keys_.groups) table.columns.back().labels.push_back(name);
        if (keys_.levels.empty()) return table;
        table.add("z", now.size(), [&](std::size_t row) { return height_of(row); });
        table.add("level", now.size(), [&](std::size_t row) {
            return min<std::size_t>(crowd::surface_of(model(), now, row), keys_.levels.size());
        });
        for (const auto& [name, level] : keys_.levels) table.columns.back().labels.push_back(name);
        table.columns.back().labels.emplace_back();  // on a stair
        return table;
    }

    formats::FrameMesh mesh() const override {
        formats::FrameMesh frame{{}, faces()};
        frame.vertices.reserve(state().size() * person_vertices.size());
        for (std::size_t index = 0; index < state().size(); ++index) {
            const double radius = model().person(state().id[index]).radius;
            const Vec2 heading = normalized(state().velocity[index]);
            const Vec2 ahead = (length(heading) > 0.5 ? heading : Vec2{1, 0}) * radius;
            const double height = height_of(index);
            for (const Vec3& vertex : person_vertices) {
                const Vec2 place =
                    state().position[index] + ahead * vertex.x + perpendicular(ahead) * vertex.y;
                frame.vertices.push_back(in_world(place, height + vertex.z * radius));
            }
        }
        return frame;
    }

    std::any view() const override { return CrowdState{state().id, state().position, state().velocity}; }

    std::vector<formats::Statistic> statistics() const override {
        std::vector<formats::Statistic> row{
            {"active", state().size()},
            {"exited", crowd::count_of(state(), crowd::Status::exited)},
            {"arrived", crowd::count_of(state(), crowd::Status::arrived)},
            {"evacuation_time", have_all_left() ? std::optional(state().last_exit_time) : std::nullopt},
            {"mean_speed", crowd::mean_speed(state())},
            {"max_overlap", crowd::max_overlap(model(), state())}};
        const std::vector<crowd::AreaMeasure> in_areas = measure_areas();
        std::size_t lines = 0, areas = 0;
        const auto add_crossings = [&](const std::string& name) {
            row.push_back({name + "_crossings", state().crossings[lines++]});
        };
        for (const auto& [name, measure] : keys_.measures) {
            if (std::holds_alternative<CrowdKeys::Area>(measure)) {
                const crowd::AreaMeasure& inside = in_areas[areas++];
                row.push_back({name + "_density", inside.density});
                row.push_back({name + "_speed", inside.mean_speed});
            } else if (std::holds_alternative<CrowdKeys::Line>(measure)) {
                add_crossings(name);
            }
        }
        for (const auto& [name, door] : keys_.doors) add_crossings(name);
        for (const auto& [name, stair] : keys_.stairs) add_crossings(name);
        const auto add = [this, &now = state()](PlaceSums& sums, std::size_t index) {
            sums.add(now.id[index], {now.position[index].x, now.position[index].y, height_of(index)});
        };
        sum_places(state().size(), add).append_to(row, keys_.levels.empty() ? 2 : 3);
        return row;
    }

    std::vector<formats::ReportName> report_names() const override {
        std::vector<formats::ReportName> names(1);
        for (const auto& [name, map] : system_->maps) names.push_back({name});
        return names;
    }

    formats::Table report(const formats::ReportName& name) const override {
        return name.map.empty() ? table_of_people(model(), state())
                                : table_of_map(system_->maps.at(name.map));
    }

    std::optional<std::string> closing_notice() const override { return who_is_left(model(), state()); }

    std::optional<std::vector<Motion>> motions() const override {
        std::vector<Motion> motions(state().size());
        for (std::size_t index = 0; index < state().size(); ++index) motions[index] = motion_at(index);
        return motions;
    }

    std::optional<Motion> motion_of(std::uint32_t id) const override {
        const std::size_t index = std::ranges::find(state().id, id) - state().id.begin();
        return index < state().size() ? std::optional(motion_at(index)) : std::nullopt;
    }

    /// Somebody who stands on the way may wait for a delay, a waypoint's time, a door or a gap in a jam.
    bool acts_after(double /*time*/) const override {
        for (std::size_t index = 0; index < state().size(); ++index) {
            if (has_somewhere_to_go(index)) return true;
        }
        return crowd::count_of(state(), crowd::Status::due) > 0;
    }

    std::optional<bool> is_finished() const override {
        return keys_.stop_when_empty ? std::optional(have_all_left()) : std::nullopt;
    }

private:
    const crowd::Model& model() const { return system_->model; }
    const crowd::State& state() const { return system_->state; }
    const crowd::Surface& surface_under(std::size_t index) const {
        return model().building.surface(crowd::surface_of(model(), state(), index));
    }
    double height_of(std::size_t index) const {
        return keys_.levels.empty() ? 0 : surface_under(index).height_at(state().position[index]);
    }

    Motion motion_at(std::size_t index) const {
        const Vec2 &position = state().position[index], &velocity = state().velocity[index];
        const std::optional<crowd::Flight>& flight = surface_under(index).flight;
        return {{in_world(position, height_of(index))},
                in_world(velocity, flight ? dot(flight->gradient_at(position), velocity) : 0)};
    }

    bool has_somewhere_to_go(std::size_t index) const {
        const std::uint32_t id = state().id[index];
        const bool has_settled = !state().halt.empty() && state().halt[index].until == crowd::Halt::for_good;
        return state().status[id] == crowd::Status::walking && model().person(id).speed > 0 && !has_settled;
    }

    /// In the order of their names.
    std::vector<crowd::AreaMeasure> measure_areas() const {
        std::vector<crowd::MeasuredArea> areas;
        for (const auto& [name, measure] : keys_.measures) {
            if (const auto* area = std::get_if<CrowdKeys::Area>(&measure))
                areas.push_back({area->points, keys_.number_of(area->level)});
        }
        return crowd::measure_areas(model(), state(), areas);
    }

    bool have_all_left() const {
        return state().size() == 0 && crowd::count_of(state(), crowd::Status::due) == 0;
    }

    std::shared_ptr<const Faces> faces() const {
        if (faces_ && faces_->triangles.size() == state().size() * person_triangles.size()) return faces_;
        const Faces one{{person_triangles.begin(), person_triangles.end()}};
        return faces_ = copied_faces(one, person_vertices.size(), state().size());
    }

    CrowdKeys keys_;
    CrowdSystem* system_ = nullptr;
    mutable std::shared_ptr<const Faces> faces_;  ///< kept while the number of people stays the same
};

}  // namespace

std::unique_ptr<Object> make_crowd() { return std::make_unique<CrowdObject>(); }

void write_keys(const Slot& slot, const CrowdSettings& settings) {
    write_object<CrowdObject>(slot, "crowd", settings);
}

}  // namespace sim::scene
