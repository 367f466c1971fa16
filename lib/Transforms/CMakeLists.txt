add_fmt_library(FmtTransforms
  Accumulate.cpp
  Blocks.cpp
  Chooser.cpp
  Constants.cpp
  Emulate.cpp
  Emulator.cpp
  Instrument.cpp
  ModelOps.cpp
  OpEmulator.cpp
  Proxies.cpp
  Roles.cpp
  Rules.cpp
  Scalars.cpp
  SiteBuilder.cpp
  Sites.cpp
  Sources.cpp
  SplitGradient.cpp
  Units.cpp

  LINK FmtDialect FmtPolicy FmtSupport)
