add_fmt_library(FmtDriver
  DiagnosticCollector.cpp
  EntrySignature.cpp
  Model.cpp
  Origins.cpp
  Program.cpp
  Rounder.cpp
  Widen.cpp

  LINK FmtArtifact FmtInit FmtPolicy)
