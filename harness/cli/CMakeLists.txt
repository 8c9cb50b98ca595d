# The commands that read code, which a build without LLVM leaves out.
if(HARNESS_LLVM)
  set(reading_code
    SOURCES collect_profiles.cpp instrument.cpp memory.cpp profile.cpp report.cpp result_output.cpp
            size.cpp
    USES binary memory_view perf_event probes profile result_input result_report size_report
         symbols)
else()
  set(reading_code SOURCES without_llvm.cpp)
endif()

harness_layer(cli
  SOURCES arguments.cpp collect.cpp command.cpp common_options.cpp compare.cpp completion.cpp
          doctor.cpp help.cpp history.cpp launch.cpp list.cpp option_values.cpp output_options.cpp
          setup.cpp stat.cpp
  USES analysis base build collect compare git measure output qemu_setup report result result_json
       ssh timing
  LIBRARIES CLI11::CLI11
  ${reading_code})

set_source_files_properties(arguments.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(harness main.cpp)
target_compile_options(harness PRIVATE ${HARNESS_WARNINGS})
target_compile_definitions(harness PRIVATE HARNESS_VERSION="${PROJECT_VERSION}")
target_link_libraries(harness PRIVATE harness_cli)
add_dependencies(harness harness_plugin harness_suite_hooks)
