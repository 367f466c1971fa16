add_fmt_library(FmtInit
  Init.cpp

  LINK
  FmtCodegen
  FmtConversion
  FmtDialect
  FmtGpuCodegen
  FmtImport
  FmtTransforms
  )
