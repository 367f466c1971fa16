add_fmt_library(FmtRuntime
  Runtime.cpp
  TallyBins.cpp
  ThreadPool.cpp

  LINK Threads::Threads m)
