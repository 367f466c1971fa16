// RUN: fmt-opt %s --split-input-file --verify-diagnostics=only-expected

// expected-error @+1 {{format 'f' needs either 'exponent', 'mantissa' and 'bias'}}
#f = #fmt.format<"f", exponent = 6, mantissa = 9>

// -----

// expected-error @+1 {{format 'f': exponent must be from 1 to 11, but is 12 (constraint F1)}}
#f = #fmt.format<"f", exponent = 12, mantissa = 9, bias = 31>

// -----

// expected-error @+1 {{(constraint F4)}}
#f = #fmt.format<"f", exponent = 8, mantissa = 0, bias = 127>

// -----

// expected-error @+1 {{unknown rounding 'nearest_evn'; did you mean 'nearest_even'?}}
#f = #fmt.format<"f", exponent = 6, mantissa = 9, bias = 31, rounding = nearest_evn>

// -----

// expected-error @+1 {{expected the provenance of one of exponent, mantissa, bias}}
#f = #fmt.format<"f", exponent = 6, mantissa = 9, bias = 31, provenance = {bais = #fmt.origin<assumed, "">}>

// -----

// expected-error @+1 {{expected a #fmt.origin for "bias", but got "assumed"}}
#f = #fmt.format<"f", exponent = 6, mantissa = 9, bias = 31, provenance = {bias = "assumed"}>

// -----

// expected-error @+1 {{evidence needs both 'probe' and 'observed'}}
#f = #fmt.format<"f", exponent = 6, mantissa = 9, bias = 31, probe = "p.npy">

// -----

// expected-error @+1 {{a format's name, notes, sources and paths must be UTF-8}}
#f = #fmt.format<"d\E9j\E0", exponent = 6, mantissa = 9, bias = 31>

// -----

!t = !fmt.float<#fmt.format<"f", exponent = 6, mantissa = 9, bias = 31>>
func.func @shape(%x: tensor<3xf32>) {
  // expected-error @+1 {{requires the same shape}}
  %0 = fmt.quantize %x : tensor<3xf32> to tensor<4x!t>
  return
}

// -----

!t = !fmt.float<#fmt.format<"f", exponent = 6, mantissa = 9, bias = 31>>
func.func @too_wide(%x: f128) {
  // expected-error @+1 {{must be float, !fmt.float or integer values, but got 'f128'}}
  %0 = fmt.quantize %x : f128 to !t
  return
}

// -----

!t = !fmt.float<#fmt.format<"f", exponent = 6, mantissa = 9, bias = 31>>
func.func @unsigned_float(%x: f32) {
  // expected-error @+1 {{is 'unsigned', which needs an integer input, but got 'f32' (constraint D1)}}
  %0 = fmt.quantize unsigned %x : f32 to !t
  return
}

// -----

!t = !fmt.float<#fmt.format<"f", exponent = 6, mantissa = 9, bias = 31>>
func.func @inexact(%x: !t) {
  // expected-error @+1 {{'f16' does not hold every value of 'f'; dequantize to 'f32' instead (constraint D2)}}
  %0 = fmt.dequantize %x : !t to f16
  return
}

// -----

!t = !fmt.float<#fmt.format<"f", exponent = 3, mantissa = 2, bias = 3>>
func.func @loses_infinity(%x: !t) {
  // expected-error @+1 {{(constraint D2)}}
  %0 = fmt.dequantize %x : !t to f8E4M3FN
  return
}

// -----

func.func @two_integers(%x: i16) {
  // expected-error @+1 {{expected one !fmt.float and one integer, but got 'i16' and 'i16' (constraint D3)}}
  %0 = fmt.bitcast %x : i16 to i16
  return
}

// -----

!t = !fmt.float<#fmt.format<"f", exponent = 6, mantissa = 9, bias = 31>>
func.func @narrow_codes(%x: !t) {
  // expected-error @+1 {{needs at least 16 bits for the codes of 'f', but got 'i8' (constraint D3)}}
  %0 = fmt.bitcast %x : !t to i8
  return
}

// -----

#f = #fmt.format<"f", exponent = 9, mantissa = 9, bias = 255>
func.func @carrier(%x: f32) {
  // expected-error @+1 {{carrier type 'f64', but got 'f32' (constraint D4)}}
  %0 = fmt.round #f (%x) : f32 to f32
  return
}

// -----

#f = #fmt.format<"f", exponent = 6, mantissa = 9, bias = 31, rounding = stochastic>
func.func @no_random_bits(%x: f32) {
  // expected-error @+1 {{if, and only if, the format is stochastic (constraint D4)}}
  %0 = fmt.round #f (%x) : f32 to f32
  return
}

// -----

!t = !fmt.float<#fmt.format<"e5m2", exponent = 5, mantissa = 2, bias = 15>>
func.func @edge(%x: f32) -> !t {
  // expected-error @below {{(constraint D5)}}
  %0 = fmt.edge %x : f32 to !t
  return %0 : !t
}
