add_fmt_unittest(KernelTests
  BackEnds.cpp
  Cases.cpp
  FunctionsTest.cpp
  KernelTest.cpp

  LINK FmtDriver FmtTestSupport)
add_dependencies(KernelTests fmt-opt)
target_compile_definitions(KernelTests PRIVATE
  FMT_OPT="$<TARGET_FILE:fmt-opt>"
  LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}"
  UPSTREAM_FLAGS="${PROJECT_SOURCE_DIR}/test/Inputs/upstream-to-llvm.flags")
