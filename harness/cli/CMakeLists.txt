harness_layer(cli
  SOURCES arguments.cpp collect.cpp common_options.cpp compare.cpp compare_options.cpp
          completion.cpp doctor.cpp help.cpp launch.cpp list.cpp option_values.cpp output.cpp
          output_options.cpp progress.cpp setup.cpp stat.cpp syntax.cpp terminal.cpp
  USES base binary result timing analyse analysis report formats measure runner perf_event exact
       native qemu qemu_setup qemu_system build ssh collect compare result_json wire
  LIBRARIES CLI11::CLI11)

set_source_files_properties(arguments.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(harness main.cpp)
target_compile_options(harness PRIVATE ${HARNESS_WARNINGS})
target_compile_definitions(harness PRIVATE HARNESS_VERSION="${PROJECT_VERSION}")
target_link_libraries(harness PRIVATE harness_cli)
add_dependencies(harness harness_plugin)

# The commands that read code are layers of their own, which a build without LLVM leaves out.
if(HARNESS_LLVM)
  add_subdirectory(size)
  add_subdirectory(memory)
  add_subdirectory(report)
  add_subdirectory(profile)
  add_subdirectory(instrument)
  target_link_libraries(harness PRIVATE harness_size_cli harness_memory_cli harness_profile_cli
                                        harness_instrument_cli)
else()
  target_sources(harness PRIVATE without_llvm.cpp)
endif()
