add_fmt_library(FmtGpuCodegen
  Accesses.cpp
  CallDriver.cpp
  Contraction.cpp
  Count.cpp
  Distribute.cpp
  ExpandOps.cpp
  FlattenKernels.cpp
  GatherScalars.cpp
  Histograms.cpp
  Indices.cpp
  LoopNest.cpp
  MatchNaNs.cpp
  MoveScalars.cpp
  ParallelizeLoops.cpp
  PointMapping.cpp
  Staging.cpp
  ThreadCode.cpp
  ThreadCounts.cpp
  Threads.cpp
  TileMapping.cpp
  ToGpu.cpp
  ToNVVM.cpp

  LINK FmtCodegen)
