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
  MarkPrepared.cpp
  NarrowPrepared.cpp
  OutlineKernels.cpp
  PlanMemory.cpp
  Pointers.cpp
  Slopes.cpp
  SplitPrepared.cpp

  LINK FmtImport FmtNumerics)
