add_fmt_library(FmtDriver
  DeviceRun.cpp
  DeviceTensors.cpp
  DiagnosticCollector.cpp
  EntrySignature.cpp
  Model.cpp
  Origins.cpp
  Program.cpp
  Rounder.cpp
  Widen.cpp

  LINK FmtArtifact FmtCuda FmtInit FmtPolicy)
