add_fmt_library(FmtCuda
  Call.cpp
  Device.cpp
  DeviceHeap.cpp
  Driver.cpp
  Executable.cpp
  Launcher.cpp
  LoadedCode.cpp
  Stream.cpp

  LINK FmtRuntime FmtSupport ${CMAKE_DL_LIBS})
