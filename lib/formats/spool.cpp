#include "formats/spool.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "formats/core/errors.hpp"

namespace sim::formats {
namespace {

constexpr std::size_t spool_block = 1 << 20;

}  // namespace

void Spool::require(bool succeeded) const {
    if (succeeded) return;
    throw OutputError(destination_.string() +
                      ": cannot be written: " + std::generic_category().message(errno));
}

void Spool::write(std::string_view text) {
    latest_ += text;
    if (latest_.size() < spool_block) return;
    if (!file_) {
        std::string name = (destination_.parent_path() / ".sim-tmp-XXXXXX").string();
        const int descriptor = ::mkstemp(name.data());
        require(descriptor >= 0);
        ::unlink(name.c_str());
        file_.reset(::fdopen(descriptor, "w+"));
        require(file_ != nullptr);
    }
    require(std::fwrite(latest_.data(), 1, latest_.size(), file_.get()) == latest_.size());
    latest_.clear();
}

void Spool::drain_into(OutputFile& out) && {
    if (file_) {
        require(std::fseek(file_.get(), 0, SEEK_SET) == 0);
        std::string block(spool_block, '\0');
        while (const std::size_t size = std::fread(block.data(), 1, block.size(), file_.get()))
            out.write({block.data(), size});
        require(std::ferror(file_.get()) == 0);
        file_.reset();
    }
    out.write(latest_);
}

}  // namespace sim::formats
