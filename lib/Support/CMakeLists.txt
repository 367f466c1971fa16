add_fmt_library(FmtSupport
  Memory.cpp
  ModelText.cpp
  OutputFile.cpp
  Tool.cpp

  LINK LLVM)
