add_fmt_library(FmtPolicy
  Accumulator.cpp
  Choice.cpp
  MatchReader.cpp
  Policy.cpp
  PolicyJSON.cpp
  PolicyPrinter.cpp
  PolicyReader.cpp
  Recipes.cpp

  LINK FmtFormat)

file(GLOB recipes CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/recipes/*.yaml)
set(table "")
foreach(recipe IN LISTS recipes)
  get_filename_component(name ${recipe} NAME_WLE)
  file(READ ${recipe} text)
  string(APPEND table "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(CONFIGURE OUTPUT Recipes.inc CONTENT "@table@" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${recipes})
target_include_directories(FmtPolicy PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
