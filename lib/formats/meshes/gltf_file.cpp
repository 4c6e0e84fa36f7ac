#include "formats/meshes/gltf_file.hpp"

#include <cassert>

#include "formats/bytes.hpp"
#include "formats/core/errors.hpp"
#include "formats/core/number_text.hpp"
#include "formats/core/text.hpp"
#include "formats/meshes/gltf_tidy.hpp"
#include "formats/meshes/mesh_limits.hpp"

namespace sim::formats {
namespace {

/// A file system that holds nothing but the buffers, each under its number.
tinygltf::FsCallbacks holding(std::vector<std::string>& buffers) {
    tinygltf::FsCallbacks files{};
    files.user_data = &buffers;
    files.FileExists = [](const std::string& name, void*) { return exact_number(name).has_value(); };
    files.ExpandFilePath = [](const std::string& name, void*) { return name; };
    files.ReadWholeFile = [](std::vector<unsigned char>* out, std::string*, const std::string& name,
                             void* all) {
        const std::string bytes =
            std::move(static_cast<std::vector<std::string>*>(all)->at(std::stoul(name)));
        out->assign(bytes.begin(), bytes.end());
        return true;
    };
    return files;
}

/// tinygltf's complaints have several lines, and quote a data URI whole.
std::string first_complaint(const std::string& complaints) {
    if (complaints.find("data:") != complaints.npos)
        return "the data URI of a buffer is cut short or damaged";
    return with_invalid_utf8_marked(complaints.substr(0, std::min<std::size_t>(complaints.find('\n'), 200)));
}

}  // namespace

GltfFile::GltfFile(std::string_view bytes, std::string name, ReadBuffer read_buffer)
    : name_(std::move(name)) {
    TidyGltf tidy = tidy_gltf(bytes, name_, read_buffer);
    tinygltf::TinyGLTF loader;
    loader.SetFsCallbacks(holding(tidy.buffers));
    std::string complaints, warnings;
    if (!loader.LoadASCIIFromString(&model_, &complaints, &warnings, tidy.json.data(),
                                    static_cast<unsigned>(tidy.json.size()), ""))
        fail(first_complaint(complaints));
    for (const tinygltf::Buffer& buffer : model_.buffers) size_ += buffer.data.size();
}

void GltfFile::fail(const std::string& cause) const { throw InputError(name_ + ": " + cause); }

GltfAccessor::GltfAccessor(const GltfFile& file, int index, int type)
    : file_(file),
      index_(index),
      size_(file.model().accessors[index].count),
      is_normalized_(file.model().accessors[index].normalized) {
    const tinygltf::Accessor& own = file.model().accessors[index];
    const auto components = static_cast<std::size_t>(tinygltf::GetNumComponentsInType(type));
    if (own.type != type) fail("its use needs " + std::to_string(components) + " numbers in each element");
    // One without a view takes no room, but goes with one that does.
    if (size_ > file.size())
        fail("it states " + std::to_string(size_) + " elements, more than the buffers hold");
    if (own.bufferView >= 0)
        dense_ = locate(own.bufferView, own.byteOffset, size_, own.componentType, components);
    if (!own.sparse.isSparse) return;
    const auto& indices = own.sparse.indices;
    const auto& values = own.sparse.values;
    sparse_count_ = own.sparse.count;
    sparse_indices_ = locate(indices.bufferView, indices.byteOffset, sparse_count_, indices.componentType, 1);
    sparse_values_ =
        locate(values.bufferView, values.byteOffset, sparse_count_, own.componentType, components);
    double before = -1;
    for (std::size_t entry = 0; entry < sparse_count_; ++entry) {
        const double element = sparse_indices_.at(entry, 0);
        if (!(element > before && element < static_cast<double>(size_)))
            fail("its sparse indices must rise, and stay below its count");
        before = element;
    }
}

GltfAccessor::Component GltfAccessor::component_of(int type) const {
    switch (type) {
        case TINYGLTF_COMPONENT_TYPE_BYTE: return {1, number_at<std::int8_t>, INT8_MAX};
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE: return {1, number_at<std::uint8_t>, UINT8_MAX};
        case TINYGLTF_COMPONENT_TYPE_SHORT: return {2, number_at<std::int16_t>, INT16_MAX};
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT: return {2, number_at<std::uint16_t>, UINT16_MAX};
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT: return {4, number_at<std::uint32_t>, UINT32_MAX};
        case TINYGLTF_COMPONENT_TYPE_FLOAT: return {4, number_at<float>};
        default: fail("glTF has no componentType " + std::to_string(type));
    }
}

GltfAccessor::Strided GltfAccessor::locate(int view, std::size_t offset, std::size_t count, int type,
                                           std::size_t components) const {
    const tinygltf::BufferView& range = file_.model().bufferViews[view];
    const std::string_view buffer = bytes_of(file_.model().buffers[range.buffer].data);
    const std::string name = "bufferViews." + std::to_string(view);
    if (range.byteOffset + range.byteLength > buffer.size())
        file_.fail(name + ": runs past the end of its buffer");
    const Component component = component_of(type);
    const std::size_t width = component.size * components,
                      stride = range.byteStride == 0 ? width : range.byteStride;
    if (stride < width) fail("its elements are wider than the stride of " + name);
    if (offset + (count == 0 ? 0 : (count - 1) * stride + width) > range.byteLength)
        fail("runs past the end of " + name);
    return {buffer.data() + range.byteOffset + offset, stride, component};
}

void GltfAccessor::require_size(std::size_t size, const std::string& reason) const {
    if (size_ != size)
        fail("it has " + std::to_string(size_) + " elements, and needs " + std::to_string(size) + " for " +
             reason);
}

double GltfAccessor::at(std::size_t element, std::size_t component) const {
    assert(element < size_);
    std::size_t entry = 0;  // the first sparse one that is not before the element
    for (std::size_t end = sparse_count_; entry < end;) {
        const std::size_t middle = (entry + end) / 2;
        sparse_indices_.at(middle, 0) < static_cast<double>(element) ? entry = middle + 1 : end = middle;
    }
    const bool is_sparse =
        entry < sparse_count_ && sparse_indices_.at(entry, 0) == static_cast<double>(element);
    if (!is_sparse && !dense_) return 0;
    const Strided& source = is_sparse ? sparse_values_ : *dense_;
    const double value = source.at(is_sparse ? entry : element, component);
    if (!is_coordinate(value))
        fail("element " + std::to_string(element) + " is beyond 1e15, or not a number");
    return is_normalized_ ? max(value / source.component.largest, -1.0) : value;
}

std::uint32_t GltfAccessor::index(std::size_t element, std::size_t component, std::size_t count,
                                  const char* things) const {
    const double value = at(element, component);
    if (value < 0 || value >= static_cast<double>(count) || value != floor(value)) {
        fail("element " + std::to_string(element) + " has the index " + number_text(value) +
             ", but there are " + std::to_string(count) + ' ' + things);
    }
    return static_cast<std::uint32_t>(value);
}

void GltfAccessor::fail(const std::string& cause) const {
    file_.fail("accessors." + std::to_string(index_) + ": " + cause);
}

Affine affine_from_columns(FunctionRef<double(std::size_t)> entry) {
    const auto column = [&](std::size_t k) { return Vec3{entry(4 * k), entry(4 * k + 1), entry(4 * k + 2)}; };
    return {transpose(Mat3{column(0), column(1), column(2)}), column(3)};
}

}  // namespace sim::formats
