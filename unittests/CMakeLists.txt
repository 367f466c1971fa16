find_package(GTest REQUIRED)

# MPFR is an oracle for the tests; the product does not use it.
find_path(MPFR_INCLUDE_DIR mpfr.h REQUIRED)
find_library(MPFR_LIBRARY mpfr REQUIRED)
add_library(MPFR INTERFACE)
target_include_directories(MPFR SYSTEM INTERFACE ${MPFR_INCLUDE_DIR})
target_link_libraries(MPFR INTERFACE ${MPFR_LIBRARY})

# Optimising the expanded test macros further takes longer than it saves.
add_compile_options($<$<CONFIG:Release>:-O1>)

add_subdirectory(Support)
add_subdirectory(Format)
add_subdirectory(Policy)
add_subdirectory(Kernels)
add_subdirectory(Report)
add_subdirectory(Execution)
add_subdirectory(Lab)
add_subdirectory(StandIn)
