sim_add_library(recording)
target_link_libraries(sim_recording PUBLIC sim::formats)
