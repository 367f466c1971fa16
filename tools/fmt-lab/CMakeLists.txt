add_fmt_tool(fmt-lab fmt-lab.cpp LINK FmtFlags FmtLab)
