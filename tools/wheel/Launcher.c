//===- Launcher.c - Starts a tool that lives in the library ---------------===//

int FMT_TOOL_MAIN(int argc, char **argv);

int main(int argc, char **argv) { return FMT_TOOL_MAIN(argc, argv); }
