#include "batch/version.hpp"

namespace sim::batch {

std::string version() { return SIM_VERSION; }

}  // namespace sim::batch
