# For find_package(usot), beside the built files. It gives usot::usot, and on the host usot::shared.
include("${CMAKE_CURRENT_LIST_DIR}/usot-processor.cmake")
set(usot_lib "${CMAKE_CURRENT_LIST_DIR}/lib/${USOT_PROCESSOR}")

if(NOT EXISTS "${usot_lib}/libusot.a")
  set(usot_FOUND FALSE)
  set(usot_NOT_FOUND_MESSAGE "There is no ${usot_lib}/libusot.a: check USOT_PROCESSOR")
elseif(NOT TARGET usot::usot)
  add_library(usot::usot STATIC IMPORTED)
  set_target_properties(usot::usot PROPERTIES
    IMPORTED_LOCATION "${usot_lib}/libusot.a"
    INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_LIST_DIR}/include")
  if(USOT_PROCESSOR STREQUAL host)
    add_library(usot::shared SHARED IMPORTED)
    set_target_properties(usot::shared PROPERTIES
      IMPORTED_LOCATION "${usot_lib}/libusot.so"
      INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_LIST_DIR}/include")
  endif()
endif()
