#include "scene/keys/asset_store.hpp"

#include <algorithm>

#include "formats/core/errors.hpp"
#include "formats/core/hash.hpp"
#include "formats/core/text.hpp"
#include "kernels/core/errors.hpp"
#include "kernels/core/limits.hpp"
#include "kernels/crowd/plan/floor_plan.hpp"

namespace sim::scene {
namespace {

constexpr const char* reads_no_files =
    "this library reads no files; give the values themselves, or use sim::World";

void check_indices(const std::string& name, const std::vector<Triangle>& triangles, std::size_t count) {
    for (std::size_t index = 0; index < triangles.size(); ++index) {
        const std::uint32_t highest = std::ranges::max(triangles[index]);
        if (highest < count) continue;
        throw InvalidSetting("", "the mesh's " + name + " " + std::to_string(index) + " has the index " +
                                     std::to_string(highest) + ", and needs indices below " +
                                     std::to_string(count));
    }
}

template <class Point>
void check_coordinates(const std::string& name, const std::vector<Point>& points) {
    for (std::size_t index = 0; index < points.size(); ++index) {
        if (length(points[index]) <= limits::largest_coordinate) continue;
        throw InvalidSetting(
            "", "the mesh's " + name + " " + std::to_string(index) + " is beyond 1e15, or not a number");
    }
}

void check_given_mesh(const Mesh& mesh) {
    if (mesh.triangles.empty()) throw InvalidSetting("", "a mesh needs a triangle");
    if (!mesh.uv_triangles.empty() && mesh.uv_triangles.size() != mesh.triangles.size())
        throw InvalidSetting("", "a mesh has no uv_triangles, or one for each triangle");
    check_coordinates("vertex", mesh.vertices);
    check_coordinates("uv", mesh.uvs);
    check_indices("triangle", mesh.triangles, mesh.vertices.size());
    check_indices("uv triangle", mesh.uv_triangles, mesh.uvs.size());
}

template <class... Elements>
std::string hash_of_arrays(const std::vector<Elements>&... arrays) {
    return formats::hash_of((formats::hash_of(std::as_bytes(std::span(arrays))) + ...));
}

}  // namespace

void AssetStore::put(const std::filesystem::path& path, const TextFile& file) {
    files_[path] = {formats::normalize_text(file.text, path.string()), formats::hash_of(file.text)};
}

void AssetStore::put(const std::filesystem::path& path, std::shared_ptr<const Mesh> mesh) {
    if (mesh == nullptr) throw InvalidSetting("", "the mesh is null");
    check_given_mesh(*mesh);
    const std::string hash = hash_of_arrays(mesh->vertices, mesh->triangles, mesh->uvs, mesh->uv_triangles);
    meshes_[path] = {std::move(mesh), {hash}};
}

void AssetStore::put(const std::filesystem::path& path, std::shared_ptr<const Bitmap> bitmap) {
    if (bitmap == nullptr) throw InvalidSetting("", "the bitmap is null");
    if (min(bitmap->width, bitmap->height) < 1 ||
        std::ssize(bitmap->pixels) != std::int64_t{bitmap->width} * bitmap->height)
        throw InvalidSetting("", "a bitmap needs width × height pixels, and at least one");
    const std::string hash = hash_of_arrays(std::vector{bitmap->width}, bitmap->pixels);
    images_[path] = {std::move(bitmap), hash};
}

std::string AssetStore::free_name(const std::string& wish) const {
    std::string name = std::filesystem::path(wish).filename().string();
    for (std::size_t number = files_.size() + meshes_.size() + images_.size(); name.empty() || holds(name);
         ++number)
        name = "given_" + std::to_string(number);
    return name;
}

std::string AssetStore::obstacle_to(const std::filesystem::path& /*path*/, bool /*is_relative*/) const {
    return reads_no_files;
}

const Asset& AssetStore::file(const std::filesystem::path& path) {
    used_.insert(path);
    if (const auto known = files_.find(path); known != files_.end()) return known->second;
    return files_.emplace(path, read_text(path)).first->second;
}

void AssetStore::use(const std::filesystem::path& path, const ModelHashes& hashes) {
    used_.insert(path);
    for (const auto& [part, hash] : hashes.parts) used_.insert(path.parent_path() / part);
}

const ModelAsset<Mesh>& AssetStore::mesh(const std::filesystem::path& path) {
    if (!meshes_.contains(path)) meshes_.emplace(path, read_mesh(path));
    use(path, meshes_.at(path).hashes);
    return meshes_.at(path);
}

const ModelAsset<formats::Character>& AssetStore::character(const std::filesystem::path& path) {
    if (!characters_.contains(path)) characters_.emplace(path, read_character(path));
    use(path, characters_.at(path).hashes);
    return characters_.at(path);
}

const ImageAsset& AssetStore::image(const std::filesystem::path& path) {
    used_.insert(path);
    if (const auto known = images_.find(path); known != images_.end()) return known->second;
    return images_.emplace(path, read_image(path)).first->second;
}

std::vector<crowd::Region> AssetStore::regions_of(const TextFile& /*file*/, const PlanFile& /*plan*/) const {
    throw InputError(reads_no_files);
}
std::vector<crowd::Polygon> AssetStore::polygons_of(const TextFile& /*file*/,
                                                    const PlanFile& /*plan*/) const {
    throw InputError(reads_no_files);
}
Asset AssetStore::read_text(const std::filesystem::path& /*path*/) const { throw InputError(reads_no_files); }
ModelAsset<Mesh> AssetStore::read_mesh(const std::filesystem::path& /*path*/) const {
    throw InputError(reads_no_files);
}
ModelAsset<formats::Character> AssetStore::read_character(const std::filesystem::path& /*path*/) const {
    throw InputError(reads_no_files);
}
ImageAsset AssetStore::read_image(const std::filesystem::path& /*path*/) const {
    throw InputError(reads_no_files);
}

}  // namespace sim::scene
