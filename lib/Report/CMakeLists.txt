add_fmt_library(FmtReport
  Accuracy.cpp
  Charts.cpp
  Histogram.cpp
  Html.cpp
  Merge.cpp
  ModuleTree.cpp
  PageWriter.cpp
  Report.cpp
  ReportJSON.cpp
  Summary.cpp
  Table.cpp
  Verdict.cpp

  LINK FmtFormat)

fmt_embed_text(FmtReport Page.css Page.js)
