add_fmt_library(FmtSupport
  DiagnosticError.cpp
  DiagnosticRecord.cpp
  FatalErrors.cpp
  Memory.cpp
  ModelText.cpp
  OutputFile.cpp
  Printable.cpp
  Tool.cpp

  LINK FmtRuntime ${fmt_llvm})
target_compile_definitions(FmtSupport PRIVATE FMT_VERSION="${PROJECT_VERSION}")
