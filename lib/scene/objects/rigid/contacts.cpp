// The object type `contacts`, whose frame CSV lists where rigid bodies pressed on something.
#include "kernels/core/errors.hpp"
#include "scene/keys/keys.hpp"
#include "scene/objects/collider/collider_system.hpp"
#include "scene/objects/motion_statistics.hpp"
#include "scene/objects/rigid/rigid_system.hpp"
#include "scene/setup.hpp"
#include "sim/rigid.hpp"

namespace sim::scene {
namespace {

class ContactsObject final : public Object {
public:
    void declare(Keys& /*keys*/) override {}

    System& build(Setup& setup) override {
        system_ = &setup.shared<RigidSystem>();
        system_->keep_contact_reports();
        return *system_;
    }

    void connect(Setup& setup) override {
        if (system_->ranges().empty())
            throw InvalidSetting("type", "the scene has no rigid object whose contacts to list");
        for (const RigidSystem::Range& range : system_->ranges()) owners_.push_back(range.owner);
        const ColliderSystem& colliders = setup.shared<ColliderSystem>();
        for (std::size_t index = 0; index < colliders.colliders().size(); ++index)
            owners_.push_back(colliders.owner(index));
    }

    formats::Presentation presentation() const override {
        return {.form = formats::Presentation::Form::none};
    }
    void describe(Slot /*facts*/) const override {}

    Refinement refinement() const override {
        return {.caveat = "each step lists its own contact points, so they are not compared",
                .has_lasting_rows = false};
    }

    formats::Table table() const override {
        const std::span<const rigid::ContactReport> reports = system_->contact_reports();
        formats::Table table;
        const auto add_side = [&](const std::string& prefix, std::uint32_t rigid::ContactReport::*side) {
            table.add(prefix + "object", reports.size(),
                      [&](std::size_t row) { return locate(reports[row].*side).owner; });
            table.columns.back().labels = owners_;
            table.add(prefix + "body", reports.size(),
                      [&](std::size_t row) { return locate(reports[row].*side).member; });
        };
        add_side("", &rigid::ContactReport::body);
        add_side("other_", &rigid::ContactReport::other);
        table.add_vectors("", reports.size(), [&](std::size_t row) { return reports[row].point; });
        table.add_vectors("normal_", reports.size(), [&](std::size_t row) { return reports[row].normal; });
        table.add_vectors("impulse_", reports.size(), [&](std::size_t row) { return reports[row].impulse; });
        return table;
    }

    formats::FrameMesh mesh() const override { return {}; }

    std::vector<formats::Statistic> statistics() const override {
        const std::span<const rigid::ContactReport> reports = system_->contact_reports();
        double largest = 0;
        for (const rigid::ContactReport& report : reports) largest = max(largest, length(report.impulse));
        StatisticsRow row{{"points", static_cast<double>(reports.size())}, {"max_impulse", largest}};
        append_places(row, reports.size(), [&](std::size_t id) { return reports[id].point; });
        return row;
    }

private:
    struct Location {
        std::uint32_t owner, member;
    };

    Location locate(std::uint32_t index) const {
        const rigid::Bodies& bodies = system_->model().bodies;
        if (index >= bodies.count())
            return {static_cast<std::uint32_t>(bodies.kinds.size() + index - bodies.count()), 0};
        return {bodies.kind_of[index], index - system_->ranges()[bodies.kind_of[index]].first};
    }

    RigidSystem* system_ = nullptr;
    std::vector<std::string> owners_;  ///< the rigid objects, then the colliders
};

}  // namespace

std::unique_ptr<Object> make_contacts() { return std::make_unique<ContactsObject>(); }

void write_keys(const Slot& slot, const ContactsSettings& /*settings*/) { slot.add("type").set("contacts"); }

}  // namespace sim::scene
