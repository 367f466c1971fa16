add_fmt_library(FmtCommonCodegen
  Bufferize.cpp
  Buffers.cpp
  FormKernels.cpp
  FuseKernels.cpp
  InlineFunctions.cpp
  IsolateEntry.cpp
  Kernel.cpp
  LLVMConversion.cpp
  LocateAssertions.cpp
  OutlineKernels.cpp
  PlanMemory.cpp
  Pointers.cpp
  Slopes.cpp

  LINK FmtImport FmtNumerics)
