# Sets USOT_PROCESSOR, which names a folder under lib/, unless the user has.
if(NOT USOT_PROCESSOR AND NOT CMAKE_CROSSCOMPILING)
  set(USOT_PROCESSOR host)
elseif(NOT USOT_PROCESSOR)
  message(FATAL_ERROR "Set USOT_PROCESSOR to cortex-m0, cortex-m3, cortex-m4f, cortex-m33 or rv32imc")
endif()
