# For add_subdirectory(), in a checkout. It gives usot::usot, which cargo builds.
cmake_minimum_required(VERSION 3.16)
project(usot NONE)
include(usot-processor.cmake)

set(built "${CMAKE_CURRENT_BINARY_DIR}/built")
set(archive "${built}/lib/${USOT_PROCESSOR}/libusot.a")
# It runs every time, since only cargo knows what has changed.
add_custom_target(usot_archive
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/build" "${built}" "${USOT_PROCESSOR}"
  BYPRODUCTS "${archive}"
  VERBATIM)

add_library(usot::usot STATIC IMPORTED GLOBAL)
add_dependencies(usot::usot usot_archive)
set_target_properties(usot::usot PROPERTIES
  IMPORTED_LOCATION "${archive}"
  INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_SOURCE_DIR}/include")
