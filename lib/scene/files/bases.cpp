#include "scene/files/bases.hpp"

#include <algorithm>

#include "formats/core/errors.hpp"
#include "formats/core/text.hpp"
#include "formats/file.hpp"
#include "kernels/core/limits.hpp"
#include "scene/files/assets.hpp"
#include "scene/inheritance.hpp"

namespace sim::scene {
namespace {

/// A file, and how it names the next.
struct Link {
    Source source;
    BaseName base;

    std::filesystem::path base_file() const { return source.file.parent_path() / base.path; }

    [[noreturn]] void fail(const std::string& cause) const {
        if (source.file.empty()) throw InputError("extends: " + cause);
        throw InputError(source.file.string(), base.line, "extends: " + cause);
    }
};

/// Fails unless the last file's base is a file that can be read, and is none of the chain.
void require_a_new_base(const std::vector<Link>& chain) {
    const Link& last = chain.back();
    const std::filesystem::path file = last.base_file();
    if (const std::string obstacle = Assets().obstacle_to(file, last.base.path.is_relative());
        !obstacle.empty())
        last.fail(obstacle);
    std::string circle;
    // The first may be a text that only bears a file's name. If it is in a circle, it comes round again.
    for (const Link& link : std::span(chain).subspan(1)) {
        if (std::error_code error; !circle.empty() || equivalent(link.source.file, file, error))
            circle += link.source.file.lexically_normal().string() + " extends ";
    }
    if (!circle.empty()) last.fail("the scenes form a circle: " + circle + file.lexically_normal().string());
    if (chain.size() > limits::deepest_nesting)
        last.fail("a scene has at most " + std::to_string(limits::deepest_nesting) + " bases");
}

}  // namespace

Source with_bases(Source source) {
    std::vector<Link> chain;
    std::size_t bytes_left = limits::most_scene_bytes;  // for all bases, which keeps their lines countable
    while (const std::optional<BaseName> base = base_named_by(source)) {
        chain.push_back({std::move(source), *base});
        require_a_new_base(chain);
        const std::filesystem::path file = chain.back().base_file();
        const std::string bytes = formats::read_input(file, bytes_left);
        bytes_left -= bytes.size();
        source = parse_source(formats::decode_text(bytes, file.string()), file);
    }
    for (; !chain.empty(); chain.pop_back())
        source = extended(std::move(source), chain.back().base, std::move(chain.back().source));
    return source;
}

}  // namespace sim::scene
