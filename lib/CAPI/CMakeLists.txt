add_library(FmtCAPI SHARED
  Formats.cpp
  Policies.cpp
  Programs.cpp
  Reports.cpp
  Support.cpp
  Tensors.cpp)
target_link_libraries(FmtCAPI PRIVATE FmtValidation)
target_link_options(FmtCAPI PRIVATE LINKER:--no-undefined)
