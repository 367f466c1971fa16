add_fmt_tool(fmt-lab fmt-lab.cpp SearchFlags.cpp LINK FmtFlags FmtLab)
