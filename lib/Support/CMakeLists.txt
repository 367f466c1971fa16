add_fmt_library(FmtSupport
  Memory.cpp
  ModelText.cpp
  OutputFile.cpp
  Tool.cpp

  LINK LLVM)
target_compile_definitions(FmtSupport PRIVATE FMT_VERSION="${PROJECT_VERSION}")
