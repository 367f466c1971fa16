add_library(FmtCAPI SHARED
  Devices.cpp
  Formats.cpp
  Policies.cpp
  Programs.cpp
  Reports.cpp
  Searches.cpp
  Support.cpp
  Sweeps.cpp
  Tensors.cpp)
target_compile_definitions(FmtCAPI PRIVATE FMT_VERSION="${PROJECT_VERSION}")
target_link_libraries(FmtCAPI PRIVATE FmtLab)
target_link_options(FmtCAPI PRIVATE LINKER:--no-undefined)
