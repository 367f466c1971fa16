add_fmt_library(FmtRuntime
  Heap.cpp
  Interrupt.cpp
  Resources.cpp
  Runtime.cpp
  TallyBins.cpp
  ThreadPool.cpp

  LINK Threads::Threads m)
