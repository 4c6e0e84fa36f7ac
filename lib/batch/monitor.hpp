// How long jobs talk to whoever started them, and learn that they should stop.
#pragma once

#include <cstddef>
#include <string>

namespace sim::batch {

/// From now on SIGINT and SIGTERM ask for a stop instead of ending the process, unless they were being
/// ignored. Another one, a second or more after the first, ends it at once.
void catch_stop_signals();

/// The signal that asked for a stop, or 0.
int stop_signal();

/// While one lives, a signal that asks for a stop ends the process at once, with the status that a shell
/// gives for it. For work that has nothing to save, such as loading a scene.
class NothingToSave {
public:
    NothingToSave();
    NothingToSave(const NothingToSave&) = delete;
    NothingToSave& operator=(const NothingToSave&) = delete;
    ~NothingToSave();
};

/// This one shows nothing.
class Monitor {
public:
    virtual ~Monitor() = default;

    /// Something that was assumed or repaired.
    virtual void notice(const std::string& /*text*/) {}
    /// Something that has gone wrong, or is about to, without ending the job. It must not be hidden.
    virtual void warning(const std::string& text) { notice(text); }
    /// Something that is only shown on request.
    virtual void detail(const std::string& /*text*/) {}
    /// `unit` is what is counted: "frames".
    virtual void progress(std::size_t /*done*/, std::size_t /*total*/, const char* /*unit*/) {}
    virtual bool wants_stop() { return stop_signal() != 0; }
};

}  // namespace sim::batch
