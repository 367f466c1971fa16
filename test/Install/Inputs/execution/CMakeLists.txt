cmake_minimum_required(VERSION 3.25)
project(Execution LANGUAGES C CXX)

find_package(FmtMlir 0.1 REQUIRED)
add_executable(execution execution.cpp)
target_link_libraries(execution PRIVATE FmtMlir::Execution)
