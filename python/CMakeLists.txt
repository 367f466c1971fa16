if(SKBUILD)
  set(tools fmt-opt fmt-run fmt-lab)
  # The package finds LLVM and MLIR where the build did.
  set_target_properties(FmtCAPI ${tools} PROPERTIES
    INSTALL_RPATH ${LLVM_LIBRARY_DIR})
  install(TARGETS FmtCAPI ${tools}
    LIBRARY DESTINATION fmt_mlir/lib
    RUNTIME DESTINATION fmt_mlir/bin)
  return()
endif()

# The package as links into the source and build trees: build/python works as a
# PYTHONPATH.
set(package ${CMAKE_CURRENT_BINARY_DIR}/fmt_mlir)
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  fmt_mlir/*.py fmt_mlir/py.typed)
file(REMOVE_RECURSE ${package})
foreach(file IN LISTS files)
  cmake_path(GET file PARENT_PATH folder)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${CMAKE_CURRENT_BINARY_DIR}/${file}
    SYMBOLIC)
endforeach()
file(CREATE_LINK ${CMAKE_LIBRARY_OUTPUT_DIRECTORY} ${package}/lib SYMBOLIC)
file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${package}/bin SYMBOLIC)
