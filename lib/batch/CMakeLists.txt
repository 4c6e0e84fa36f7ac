find_package(Threads REQUIRED)

sim_add_library(batch <filesystem> <set> ../scene/world.hpp)
target_link_libraries(sim_batch PUBLIC sim_scene_files PRIVATE Threads::Threads)

# `sim init` works without the checkout, so scenes/ is compiled in.
sim_embed_files(sim_batch FUNCTION sim::batch::example_files HEADER batch/folder/examples.hpp FOLDER ${PROJECT_SOURCE_DIR}/scenes
                EXCEPT "^(baselines/|suite\\.flags$)")

# The loops that take time are in the layers below, and more optimisation would only slow the build.
target_compile_options(sim_batch PRIVATE $<$<CONFIG:Release>:-O1>)
