# What users compile into their programs. None of it runs in the tool.
harness_register_layer(linux_runtime PATHS linux USES core)
harness_register_layer(bare_runtime PATHS bare USES core headers armv7 armv8 cortex_m)
harness_register_layer(calls_runtime PATHS calls USES core bare_runtime)
harness_register_layer(suite_hooks PATHS suite USES core)
harness_register_layer(main_region PATHS main_region.c USES headers)

# The hooks for Google Benchmark come ready-made for this machine, which may have no compiler.
set(hooks ${PROJECT_BINARY_DIR}/lib/harness/suite-hooks)
file(GLOB hooks_sources suite/* ../core/*.h)
set(hooks_compiler ${CMAKE_C_COMPILER})
if(CMAKE_C_COMPILER_TARGET)
  list(APPEND hooks_compiler ${CMAKE_C_COMPILE_OPTIONS_TARGET}${CMAKE_C_COMPILER_TARGET})
endif()
add_custom_command(OUTPUT ${hooks} DEPENDS ${hooks_sources}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/lib/harness
  COMMAND ${hooks_compiler} @flags hooks.c -T hooks.ld -o ${hooks}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/suite VERBATIM)
add_custom_target(harness_suite_hooks DEPENDS ${hooks})
