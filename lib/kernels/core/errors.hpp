// The two ways in which a solver refuses to go on.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace sim {

/// Settings that cannot be simulated. `key` is the dotted path of the setting at fault, relative to the
/// settings given ("pins.0.vertices.3"), so that a scene reader can point at its line.
class InvalidSetting : public std::invalid_argument {
public:
    InvalidSetting(std::string key, const std::string& cause)
        : std::invalid_argument(cause), key_(std::move(key)) {}
    const std::string& key() const { return key_; }

private:
    std::string key_;
};

/// A state that has left the physical range. The message gives the cause.
class Divergence : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

}  // namespace sim
