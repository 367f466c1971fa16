# A stand-in for NVIDIA's driver, which interprets PTX. It needs nothing of the
# rest, so scripts/without-gpu can build it alone.
cmake_minimum_required(VERSION 3.25)
project(FmtStandIn LANGUAGES CXX)

file(GLOB packages ${PROJECT_SOURCE_DIR}/../../.deps/*/lib/python*/site-packages/nvidia/cuda_runtime)
find_path(CUDA_HEADER_DIR cuda.h HINTS ${packages} /usr/local/cuda PATH_SUFFIXES include)
if(NOT CUDA_HEADER_DIR)
  message(WARNING "Without NVIDIA's cuda.h, the tests of the GPU back end are skipped. "
    "scripts/test installs it.")
  return()
endif()

add_library(FmtStandIn SHARED
  Block.cpp
  Devices.cpp
  Graphs.cpp
  Instructions.cpp
  Linker.cpp
  Memory.cpp
  Parser.cpp
  Streams.cpp)
target_compile_features(FmtStandIn PRIVATE cxx_std_20)
target_compile_options(FmtStandIn PRIVATE -O2 -march=native -ffp-contract=off -fno-math-errno)
target_include_directories(FmtStandIn SYSTEM PRIVATE ${CUDA_HEADER_DIR})
set(FMT_STAND_IN_DIR ${CMAKE_BINARY_DIR}/stand-in CACHE PATH "Where libcuda.so.1 goes")
set_target_properties(FmtStandIn PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${FMT_STAND_IN_DIR})
