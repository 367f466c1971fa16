add_fmt_library(FmtFormat
  BlockFormat.cpp
  Builtins.cpp
  Codebook.cpp
  Document.cpp
  FloatSpec.cpp
  Format.cpp
  FormatJSON.cpp
  FormatReader.cpp
  Keywords.cpp
  Layout.cpp
  Reference.cpp
  Scope.cpp
  StepGraph.cpp
  TestValues.cpp
  Watch.cpp

  LINK FmtSupport)

fmt_embed_text(FmtFormat Blocks.yaml)
