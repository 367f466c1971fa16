add_fmt_library(FmtExecution
  CHeader.cpp
  Compare.cpp
  CompiledProgram.cpp
  DiagnosticCollector.cpp
  EntrySignature.cpp
  Jit.cpp
  Model.cpp
  ModelFlags.cpp
  ObjectCode.cpp
  Oracle.cpp
  Origins.cpp
  Program.cpp
  Rounder.cpp
  Signature.cpp
  Validate.cpp
  Widen.cpp

  LINK FmtInit FmtPolicy FmtReport FmtRuntime FmtTensor)
