if(SKBUILD)
  set(tools fmt-opt fmt-run fmt-lab)
  if(FMT_SELF_CONTAINED)
    set_target_properties(${tools} PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
    install(DIRECTORY ${FMT_LICENSES}/ DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
  else()
    # The package finds LLVM and MLIR where the build did.
    set_target_properties(FmtCAPI ${tools} PROPERTIES
      INSTALL_RPATH ${LLVM_LIBRARY_DIR})
  endif()
  install(DIRECTORY ../examples/formats ../examples/policies DESTINATION fmt_mlir)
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
foreach(folder formats policies)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/examples/${folder} ${package}/${folder} SYMBOLIC)
endforeach()
