add_fmt_unittest(ReportTests ReportTest.cpp LINK FmtReport FmtTestSupport)
