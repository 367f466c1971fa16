add_fmt_unittest(PolicyTests
  ExamplesTest.cpp
  MatchTest.cpp
  PolicyTest.cpp

  LINK FmtPolicy FmtTestSupport)
target_compile_definitions(PolicyTests PRIVATE ROOT="${PROJECT_SOURCE_DIR}")
