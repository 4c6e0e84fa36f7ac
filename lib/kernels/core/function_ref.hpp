// A reference to something callable, for callbacks that are used before the call returns.
#pragma once

#include <memory>
#include <type_traits>
#include <utility>

namespace sim {

template <class Signature>
class FunctionRef;

/// Never allocates and never owns: the callable must outlive it.
template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
public:
    template <class Callable, class = std::enable_if_t<!std::is_same_v<Callable, FunctionRef> &&
                                                       std::is_invocable_v<const Callable&, Arguments...>>>
    FunctionRef(const Callable& callable)
        : callable_(std::addressof(callable)),
          call_([](const void* target, Arguments... arguments) -> Result {
              return (*static_cast<const Callable*>(target))(std::forward<Arguments>(arguments)...);
          }) {}

    Result operator()(Arguments... arguments) const {
        return call_(callable_, std::forward<Arguments>(arguments)...);
    }

private:
    const void* callable_;
    Result (*call_)(const void*, Arguments...);
};

}  // namespace sim
