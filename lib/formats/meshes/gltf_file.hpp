// A glTF file as tinygltf parses it, and the numbers in its accessors.
#pragma once

#include <tiny_gltf.h>

#include "formats/meshes/gltf_reader.hpp"

namespace sim::formats {

/// Its functions throw InputError.
class GltfFile {
public:
    GltfFile(std::string_view bytes, std::string name, ReadBuffer read_buffer);

    /// Each index in it names something, but for a channel's sampler.
    const tinygltf::Model& model() const { return model_; }
    /// The bytes in all buffers.
    std::size_t size() const { return size_; }

    [[noreturn]] void fail(const std::string& cause) const;

private:
    std::string name_;
    tinygltf::Model model_;
    std::size_t size_ = 0;
};

/// Reads the elements of an accessor in any order, whatever their type, stride and sparseness. Its functions
/// throw InputError.
class GltfAccessor {
public:
    /// `type` is such as TINYGLTF_TYPE_VEC3.
    GltfAccessor(const GltfFile& file, int index, int type);

    std::size_t size() const { return size_; }
    /// Fails unless the accessor has so many elements, which `reason` asks for.
    void require_size(std::size_t size, const std::string& reason) const;

    /// Gives a finite number.
    double at(std::size_t element, std::size_t component = 0) const;
    Vec3 vector(std::size_t element) const { return {at(element, 0), at(element, 1), at(element, 2)}; }
    /// Gives the index of one of `count` things, which `things` names.
    std::uint32_t index(std::size_t element, std::size_t component, std::size_t count,
                        const char* things) const;

    [[noreturn]] void fail(const std::string& cause) const;

private:
    struct Component {
        std::size_t size = 0;
        double (*read)(const char*) = nullptr;
        double largest = 1;  ///< what a normalised value is divided by
    };
    /// Elements in a buffer.
    struct Strided {
        const char* first = nullptr;
        std::size_t stride = 0;
        Component component;

        double at(std::size_t element, std::size_t k) const {
            return component.read(first + element * stride + k * component.size);
        }
    };

    Component component_of(int type) const;
    Strided locate(int view, std::size_t offset, std::size_t count, int type, std::size_t components) const;

    const GltfFile& file_;
    int index_;
    std::size_t size_;
    bool is_normalized_;
    std::optional<Strided> dense_;  ///< none for zeros
    std::size_t sparse_count_ = 0;
    Strided sparse_indices_, sparse_values_;
};

/// Takes a 4×4 matrix column by column.
Affine affine_from_columns(FunctionRef<double(std::size_t)> entry);

}  // namespace sim::formats
