harness_layer(build
  SOURCES bare_clang.cpp builder.cpp commands.cpp diagnostics.cpp flags.cpp machine.cpp
          object_cache.cpp resources.cpp suite_hooks.cpp target_choice.cpp toolchain.cpp
  USES base binary result result_json)

# The build tree offers the runtime and the boards where an installation has them.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/harness)
foreach(folder harness backends)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/share/harness/${folder}
       SYMBOLIC)
endforeach()
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/harness/cmake)
foreach(file installed/harness-config.cmake runtime.cmake)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/cmake/${file}
       ${PROJECT_BINARY_DIR}/share/harness/cmake/${name} SYMBOLIC)
endforeach()
include(CMakePackageConfigHelpers)
write_basic_package_version_file(
  ${PROJECT_BINARY_DIR}/share/harness/cmake/harness-config-version.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)

add_subdirectory(project)
