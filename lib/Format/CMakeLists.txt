add_fmt_library(FmtFormat
  BlockFormat.cpp
  Builtins.cpp
  Document.cpp
  FloatSpec.cpp
  Format.cpp
  FormatJSON.cpp
  FormatReader.cpp
  Keywords.cpp
  Layout.cpp
  Reference.cpp
  Scope.cpp
  TestValues.cpp
  Watch.cpp

  LINK FmtSupport)
