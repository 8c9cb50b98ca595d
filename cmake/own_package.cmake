# For the toolchain files. An installed one makes find_package(harness) find its own installation,
# which a cross build would not search.
if(NOT harness_DIR AND EXISTS ${CMAKE_CURRENT_LIST_DIR}/harness-config.cmake)
  set(harness_DIR ${CMAKE_CURRENT_LIST_DIR} CACHE PATH "The folder of harness-config.cmake" FORCE)
endif()
