add_fmt_library(FmtSupport
  ModelText.cpp
  OutputFile.cpp
  Tool.cpp

  LINK LLVM)
