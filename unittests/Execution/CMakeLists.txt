add_fmt_unittest(ExecutionTests
  JitTest.cpp
  MemoryTest.cpp
  ProgramTest.cpp
  TallyBinsTest.cpp
  TensorTest.cpp
  ValidateTest.cpp

  LINK FmtValidation FmtTestSupport)
