# scripts/fuzz builds this, with instrumented libraries. None of them uses MLIR.
add_executable(fmt-fuzzer EXCLUDE_FROM_ALL fmt-fuzzer.cpp)
target_link_libraries(fmt-fuzzer PRIVATE FmtArtifact FmtPolicy)
target_link_options(fmt-fuzzer PRIVATE -fsanitize=fuzzer)
