harness_layer(build
  SOURCES bare_clang.cpp builder.cpp diagnostics.cpp flags.cpp machine.cpp object_cache.cpp
          resources.cpp suite_hooks.cpp target_choice.cpp toolchain.cpp
  USES base binary result result_json)

# The build tree offers the runtime and the boards where an installation has them.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/harness)
foreach(folder harness backends)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/share/harness/${folder}
       SYMBOLIC)
endforeach()
