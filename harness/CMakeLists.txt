# Users compile these into their programs.
harness_register_layer(headers PATHS harness.h harness.hpp firmware.h catch2.hpp gbench.hpp USES core)
harness_register_layer(runtime_source PATHS harness.c harness.cpp
                       USES core headers linux_runtime bare_runtime perf_probe)
add_subdirectory(core)
add_subdirectory(runtime)

# These run in the tool.
add_subdirectory(base)
add_subdirectory(isa)
add_subdirectory(result)
add_subdirectory(binary)
add_subdirectory(timing)
add_subdirectory(trace)
add_subdirectory(instrument)
add_subdirectory(analysis)
add_subdirectory(report)
add_subdirectory(build)
add_subdirectory(git)
add_subdirectory(measure)
add_subdirectory(cli)
