add_fmt_library(FmtCommonCodegen
  Bufferize.cpp
  Buffers.cpp
  FormKernels.cpp
  FuseKernels.cpp
  InlineFunctions.cpp
  IsolateEntry.cpp
  Kernel.cpp
  LocateAssertions.cpp
  OutlineKernels.cpp
  PlanMemory.cpp
  Slopes.cpp

  LINK FmtImport FmtNumerics)
