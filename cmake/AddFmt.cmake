# Helpers that declare the project's libraries, tools and unit tests.

# Every header that TableGen writes.
add_custom_target(FmtGeneratedHeaders)

# fmt_tablegen(Ops.td Ops.h.inc "-gen-op-decls" Ops.cpp.inc "-gen-op-defs" ...)
function(fmt_tablegen source)
  set(LLVM_TARGET_DEFINITIONS ${source})
  while(ARGN)
    list(POP_FRONT ARGN output flags)
    separate_arguments(flags)
    mlir_tablegen(${output} ${flags})
  endwhile()
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  cmake_path(GET source STEM stem)
  add_public_tablegen_target(Fmt${folder}${stem}IncGen)
  add_dependencies(FmtGeneratedHeaders Fmt${folder}${stem}IncGen)
endfunction()

# add_fmt_library(Name source... LINK library...)
function(add_fmt_library name)
  cmake_parse_arguments(ARG "" "" LINK ${ARGN})
  add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC ${ARG_LINK})
  add_dependencies(${name} FmtGeneratedHeaders)
  set_property(GLOBAL APPEND PROPERTY FMT_LIBRARIES ${name})
endfunction()

# fmt_embed_text(target file...)
# In the target's sources, `#include "<file>.inc"` is the file as a string literal.
function(fmt_embed_text target)
  foreach(file IN LISTS ARGN)
    file(READ ${file} text)
    file(CONFIGURE OUTPUT ${file}.inc CONTENT [[R"embedded(@text@)embedded"]] @ONLY)
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

# add_fmt_tool(name source... LINK library...)
function(add_fmt_tool name)
  cmake_parse_arguments(ARG "" "" LINK ${ARGN})
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE ${ARG_LINK})
endfunction()

# add_fmt_unittest(NameTests source... LINK library...)
# lit runs every program in the build's unittests folder whose name ends in Tests.
function(add_fmt_unittest name)
  cmake_parse_arguments(ARG "" "" LINK ${ARGN})
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE ${ARG_LINK} GTest::gtest_main)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/unittests)
endfunction()
