# find_package(harness) gives harness::harness and, where HARNESS_BOARD is set, harness::board.
if(CMAKE_VERSION VERSION_LESS 3.19)
  set(harness_FOUND FALSE)
  set(harness_NOT_FOUND_MESSAGE "harness needs CMake 3.19 or later")
  return()
endif()
cmake_policy(VERSION 3.19...3.25)

include(${CMAKE_CURRENT_LIST_DIR}/runtime.cmake)

foreach(harness_component IN LISTS harness_FIND_COMPONENTS)
  if(TARGET harness::${harness_component})
    set(harness_${harness_component}_FOUND TRUE)
  elseif(harness_FIND_REQUIRED_${harness_component})
    set(harness_FOUND FALSE)
    string(CONCAT harness_NOT_FOUND_MESSAGE
           "there is no harness::${harness_component}. The only component is board, which needs "
           "--toolchain ${CMAKE_CURRENT_LIST_DIR}/toolchains/board.cmake -DHARNESS_BOARD=NAME")
  endif()
endforeach()
