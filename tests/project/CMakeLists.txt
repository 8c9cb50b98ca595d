# Tests of the project's own machinery: the layering, the scripts and the benchmark driver.

find_program(HARNESS_PYTHON python3)
if(NOT HARNESS_PYTHON)
  harness_missing(Python python3)
endif()

get_property(layers GLOBAL PROPERTY HARNESS_LAYERS)
list(JOIN layers "|" layers)
add_test(NAME project.layers
         COMMAND ${HARNESS_PYTHON} -B ${PROJECT_SOURCE_DIR}/tests/layers.py ${PROJECT_SOURCE_DIR}
                 ${layers})
set_tests_properties(project.layers PROPERTIES LABELS project TIMEOUT 120)

foreach(name bench_driver layer_check lint_driver set_up)
  add_test(NAME project.${name}
           COMMAND ${HARNESS_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
  set_tests_properties(project.${name} PROPERTIES
    LABELS project TIMEOUT 300 SKIP_RETURN_CODE 77
    ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/bench:${PROJECT_SOURCE_DIR}/scripts/lib)
endforeach()

foreach(target x86_64 aarch64 armv7 riscv64)
  add_test(NAME Kernels.${target}
    COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/kernels_test.py ${target})
  set_tests_properties(Kernels.${target} PROPERTIES LABELS kernels TIMEOUT 300)
endforeach()
