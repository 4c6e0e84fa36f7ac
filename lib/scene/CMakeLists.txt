sim_add_library(scene)
target_link_libraries(sim_scene PUBLIC sim::formats)
