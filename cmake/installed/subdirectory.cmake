# Installed as CMakeLists.txt, so that add_subdirectory() takes an installation as it takes a checkout.
cmake_minimum_required(VERSION 3.19...3.25)
include(cmake/runtime.cmake)
