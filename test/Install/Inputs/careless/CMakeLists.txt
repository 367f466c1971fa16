cmake_minimum_required(VERSION 3.25)
project(Careless ${LANGUAGES})
find_package(FmtMlir REQUIRED COMPONENTS Runtime)
fmt_add_model(model model.mlir --format f16)
