add_fmt_tool(fmt-run fmt-run.cpp LINK FmtComparison FmtFlags FmtValidation)
