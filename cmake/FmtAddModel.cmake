# fmt_add_model(name model.mlir [FLAGS flag...] [DEPENDS file...])
#
# Compiles a model with `fmt-run FLAGS` into the library `name`, whose header is
# `name.h`. Paths are relative to the current source directory. DEPENDS lists
# the format and policy files that the flags name.
function(fmt_add_model name model)
  cmake_parse_arguments(PARSE_ARGV 2 ARG "" "" "FLAGS;DEPENDS")
  if(DEFINED ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "fmt_add_model(${name}) takes one model; write FLAGS "
      "before '${ARG_UNPARSED_ARGUMENTS}'.")
  endif()
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name}.model)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${folder}/${name}.o ${folder}/${name}.h
    COMMAND FmtMlir::fmt-run ${model} ${ARG_FLAGS} --emit-object ${folder}/${name}.o
    DEPENDS FmtMlir::fmt-run ${model} ${ARG_DEPENDS}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    VERBATIM)
  add_library(${name} STATIC ${folder}/${name}.o ${folder}/${name}.h)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
  target_include_directories(${name} INTERFACE ${folder})
  target_link_libraries(${name} INTERFACE FmtMlir::Runtime)
endfunction()
