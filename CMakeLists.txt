cmake_minimum_required(VERSION 3.25)
project(FmtMlir VERSION 0.1.0 LANGUAGES C CXX)

option(FMT_BUILD_TESTS "Build the tests" ON)
option(FMT_PRECOMPILE_HEADERS "Precompile MLIR's headers" OFF)
option(FMT_ENABLE_ASSERTIONS "Keep assertions in a release build" OFF)
option(FMT_SANITIZE "Build with AddressSanitizer and UBSan" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_package(MLIR REQUIRED CONFIG)
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "fmt-mlir needs MLIR 22, but ${MLIR_DIR} holds "
    "${LLVM_PACKAGE_VERSION}. Set MLIR_DIR, or run scripts/build.")
endif()
find_package(Threads REQUIRED)

list(APPEND CMAKE_MODULE_PATH
  ${PROJECT_SOURCE_DIR}/cmake ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)
include(AddFmt)
if(FMT_SANITIZE)
  include(Sanitize)
endif()

include_directories(SYSTEM ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS}
  ${PROJECT_BINARY_DIR}/include)
include_directories(${PROJECT_SOURCE_DIR}/include)

# The reference rounding must compute exactly what its source says.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wno-unused-parameter)
if(FMT_ENABLE_ASSERTIONS)
  add_compile_options(-UNDEBUG -D_GLIBCXX_ASSERTIONS)
endif()
if(NOT LLVM_ENABLE_RTTI)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>)
endif()

add_subdirectory(include/fmt-mlir)
add_subdirectory(lib)
if(FMT_PRECOMPILE_HEADERS)
  include(PrecompileHeaders)
endif()
add_subdirectory(tools)
add_subdirectory(python)
# A wheel holds only what the Python package installs.
if(NOT SKBUILD)
  include(Install)
endif()
if(FMT_BUILD_TESTS)
  add_subdirectory(unittests)
  add_subdirectory(test)
endif()
