fmt_tablegen(FmtDialect.td
  FmtDialect.h.inc "-gen-dialect-decls"
  FmtDialect.cpp.inc "-gen-dialect-defs")
fmt_tablegen(FmtAttributes.td
  FmtAttributes.h.inc "-gen-attrdef-decls -attrdefs-dialect=fmt"
  FmtAttributes.cpp.inc "-gen-attrdef-defs -attrdefs-dialect=fmt")
fmt_tablegen(FmtTypes.td
  FmtTypes.h.inc "-gen-typedef-decls -typedefs-dialect=fmt"
  FmtTypes.cpp.inc "-gen-typedef-defs -typedefs-dialect=fmt")
fmt_tablegen(FmtInterfaces.td
  FmtInterfaces.h.inc "-gen-op-interface-decls"
  FmtInterfaces.cpp.inc "-gen-op-interface-defs")
fmt_tablegen(FmtOps.td
  FmtOps.h.inc "-gen-op-decls"
  FmtOps.cpp.inc "-gen-op-defs")
fmt_tablegen(KernelOps.td
  KernelOps.h.inc "-gen-op-decls"
  KernelOps.cpp.inc "-gen-op-defs")
