add_fmt_library(FmtArtifact
  CHeader.cpp
  CompiledProgram.cpp
  Signature.cpp

  LINK FmtJit FmtPolicy FmtReport FmtTensor)
