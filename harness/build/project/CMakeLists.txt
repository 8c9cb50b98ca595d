harness_layer(project
  SOURCES cmake_build.cpp cmake_files.cpp command_build.cpp job_slots.cpp kept_build.cpp
          kept_folder.cpp missing.cpp outside.cpp project_builder.cpp scripts.cpp
          source_tree.cpp tree_copy.cpp
  USES base binary result result_json build
  LIBRARIES nlohmann_json::nlohmann_json)
