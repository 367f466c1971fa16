# Installs the tools, the libraries, their headers and the package FmtMlir.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/FmtMlir)
set(tools fmt-opt fmt-run fmt-lab)
get_property(libraries GLOBAL PROPERTY FMT_LIBRARIES)

# One name for all that it takes to compile, run and grade a model.
add_library(FmtExecution INTERFACE)
target_link_libraries(FmtExecution INTERFACE FmtComparison FmtFlags FmtValidation)
list(APPEND libraries FmtExecution)

foreach(library IN LISTS libraries ITEMS FmtCAPI FmtPlugin)
  string(REGEX REPLACE "^Fmt" "" name ${library})
  set_target_properties(${library} PROPERTIES EXPORT_NAME ${name})
endforeach()
# The tree may move, but LLVM and MLIR stay where the build found them.
set_target_properties(${tools} FmtCAPI FmtPlugin PROPERTIES
  INSTALL_RPATH ${LLVM_LIBRARY_DIR})

# A project can use the first set without MLIR's headers and CMake files.
list(REMOVE_ITEM libraries FmtRuntime)
install(TARGETS FmtRuntime FmtCAPI FmtPlugin ${tools} EXPORT FmtMlirRuntime
  LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS ${libraries} EXPORT FmtMlirCompiler
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT FmtMlirRuntime NAMESPACE FmtMlir:: DESTINATION ${package_dir})
install(EXPORT FmtMlirCompiler NAMESPACE FmtMlir:: DESTINATION ${package_dir})

# Programs may include these headers from Execution or Transforms, too.
foreach(header
    Artifact/CHeader.h Artifact/CompiledProgram.h Artifact/Signature.h
    Comparison/Compare.h
    Driver/Model.h Driver/Program.h Driver/Rounder.h
    Flags/ModelFlags.h
    Jit/Jit.h Jit/ObjectCode.h
    Support/DiagnosticError.h Support/ModelText.h Support/OutputFile.h Support/Tool.h
    Tensor/DType.h Tensor/Tensor.h Tensor/TensorFile.h
    Validation/Oracle.h Validation/Validate.h)
  cmake_path(GET header FILENAME name)
  file(CONFIGURE OUTPUT include/fmt-mlir/Execution/${name}
    CONTENT "#include \"fmt-mlir/${header}\"\n")
endforeach()
foreach(name Emitters.h Expand.h)
  file(CONFIGURE OUTPUT include/fmt-mlir/Conversion/${name}
    CONTENT "#include \"fmt-mlir/Numerics/${name}\"\n")
endforeach()
file(CONFIGURE OUTPUT include/fmt-mlir/Transforms/Names.h
  CONTENT "#include \"fmt-mlir/Dialect/Names.h\"\n")

install(DIRECTORY include/fmt-mlir ${PROJECT_BINARY_DIR}/include/fmt-mlir
  TYPE INCLUDE
  FILES_MATCHING PATTERN *.h PATTERN *.h.inc PATTERN *.td
  PATTERN CMakeFiles EXCLUDE)

configure_file(cmake/FmtMlirConfig.cmake.in package/FmtMlirConfig.cmake @ONLY)
write_basic_package_version_file(package/FmtMlirConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_dir})
install(FILES cmake/FindLibzip.cmake cmake/FmtAddModel.cmake DESTINATION ${package_dir})
