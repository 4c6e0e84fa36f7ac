#include "kernels/deform/stack.hpp"

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::deform {

Stack::Stack(std::span<Settings> settings, const Shape& shape, const Mesh& rest, const Pose& pose,
             std::vector<std::string>& notices)
    : rest_(rest.vertices) {
    Mesh mesh = rest;
    for (std::size_t index = 0; index < settings.size(); ++index) {
        const std::string key = "deformers." + std::to_string(index);
        std::vector<std::string> own_notices;
        const Binding binding{shape, rest_, mesh, pose, own_notices};
        try {
            deformers_.push_back(
                std::visit([&](auto& own) { return deform::bind(own, binding); }, settings[index]));
            deformers_.back()->apply(0, mesh.vertices);
        } catch (const InvalidSetting& error) {
            throw InvalidSetting(error.key().empty() ? key : key + "." + error.key(), error.what());
        } catch (const Divergence& error) {
            throw InvalidSetting(key, error.what());
        }
        if (!std::ranges::all_of(mesh.vertices,
                                 [](const Vec3& at) { return std::isfinite(squared_length(at)); }))
            throw InvalidSetting(key, "this moves a vertex beyond the range of numbers");
        for (const std::string& text : own_notices) notices.push_back((key + ": ").append(text));
    }
}

void Stack::evaluate(double time, std::vector<Vec3>& vertices) {
    vertices.resize(rest_.size());
    parallel_for(rest_.size(), 4 * vertex_grain,
                 [&](std::size_t vertex) { vertices[vertex] = rest_[vertex]; });
    for (const auto& deformer : deformers_) deformer->apply(time, vertices);
}

std::vector<Reading> Stack::readings() const {
    std::vector<Reading> all;
    for (std::size_t index = 0; index < deformers_.size(); ++index) {
        for (Reading& reading : deformers_[index]->readings()) {
            while (std::ranges::count(all, reading.name, &Reading::name) > 0)
                reading.name += "_" + std::to_string(index);
            all.push_back(std::move(reading));
        }
    }
    return all;
}

}  // namespace sim::deform
