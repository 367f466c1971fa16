find_package(Libzip MODULE REQUIRED)

add_fmt_library(FmtTensor
  Conversion.cpp
  DType.cpp
  Npy.cpp
  Npz.cpp
  Safetensors.cpp
  Tensor.cpp
  TensorFile.cpp

  LINK FmtRuntime FmtSupport Libzip::Libzip)
