sim_add_library(export)
target_link_libraries(sim_export PUBLIC sim::recording)
