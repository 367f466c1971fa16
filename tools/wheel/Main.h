//===- Main.h - Gives a tool's renamed main a C name ------------*- C++ -*-===//

#ifndef FMT_MLIR_TOOLS_WHEEL_MAIN_H
#define FMT_MLIR_TOOLS_WHEEL_MAIN_H

extern "C" int main(int argc, char **argv);

#endif // FMT_MLIR_TOOLS_WHEEL_MAIN_H
