sim_add_library(scene setup.hpp keys/choice.hpp keys/types.hpp)
target_link_libraries(sim_scene PUBLIC sim::formats)
