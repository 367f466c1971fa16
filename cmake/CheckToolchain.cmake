# Tells a user of pip what to install, before CMake looks for a compiler in vain.

find_program(found_c ${CMAKE_C_COMPILER} NO_CACHE)
find_program(found_cxx ${CMAKE_CXX_COMPILER} NO_CACHE)
if(NOT EXISTS ${MLIR_DIR}/MLIRConfig.cmake)
  set(missing "there is no MLIR in ${MLIR_DIR}")
elseif(NOT found_c OR NOT found_cxx)
  set(missing "${CMAKE_C_COMPILER} or ${CMAKE_CXX_COMPILER} is not on the PATH")
else()
  return()
endif()
message(FATAL_ERROR
  "Building fmt-mlir from source needs LLVM and MLIR 22 and a C++20 compiler, but "
  "${missing}. Install the wheel, which needs none of these, or on Debian run\n"
  "  sudo apt-get install libmlir-22-dev mlir-22-tools llvm-22-dev clang-22 "
  "libzip-dev zlib1g-dev libzstd-dev\n"
  "For another toolchain, set CC, CXX and MLIR_DIR (the folder of MLIRConfig.cmake).")
