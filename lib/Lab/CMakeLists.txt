add_fmt_library(FmtLab
  Equivalence.cpp
  FindingWriter.cpp
  Grid.cpp
  Identify.cpp
  Infer.cpp
  ModelSearch.cpp
  ModelWorkload.cpp
  Probe.cpp
  Recipe.cpp
  Round.cpp
  Search.cpp
  Sensitivity.cpp
  Sharing.cpp
  Show.cpp
  Sweep.cpp
  UnitValidation.cpp
  Validation.cpp
  ValuesWorkload.cpp
  Workload.cpp

  LINK FmtComparison FmtSearch FmtValidation)
