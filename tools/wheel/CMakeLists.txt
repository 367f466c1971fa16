# One library that holds LLVM, the C interface and the tools, and a launcher for each tool.

add_library(FmtStandIns OBJECT StandIns.c)
target_link_libraries(FmtCAPI PRIVATE FmtStandIns)
target_link_options(FmtCAPI PRIVATE -fuse-ld=lld
  LINKER:--gc-sections,--icf=safe,--as-needed
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# add_fmt_launcher(name library...) makes the `main` of tools/name a function of FmtCAPI.
function(add_fmt_launcher name)
  string(MAKE_C_IDENTIFIER ${name}_main entry)
  file(GLOB sources CONFIGURE_DEPENDS ../${name}/*.cpp)
  add_library(${entry} OBJECT ${sources})
  target_compile_definitions(${entry} PRIVATE main=${entry})
  target_compile_options(${entry} PRIVATE -include ${CMAKE_CURRENT_SOURCE_DIR}/Main.h)
  target_link_libraries(${entry} PRIVATE ${ARGN})
  target_link_libraries(FmtCAPI PRIVATE ${entry})

  add_executable(${name} Launcher.c)
  target_compile_definitions(${name} PRIVATE FMT_TOOL_MAIN=${entry})
  target_link_libraries(${name} PRIVATE FmtCAPI)
endfunction()

add_fmt_launcher(fmt-lab FmtFlags FmtLab)
add_fmt_launcher(fmt-opt FmtInit FmtSupport)
add_fmt_launcher(fmt-run FmtComparison FmtFlags FmtValidation)
