// RUN: fmt-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{'fmt.entri' is no mark of the fmt dialect; correct or remove it}}
module attributes {fmt.entri = "main"} {}

// -----

// expected-error @below {{'fmt.entry' takes a string, but got @main}}
module attributes {fmt.entry = @main} {}

// -----

// expected-error @below {{'fmt.sites' belongs on a module}}
func.func private @main() attributes {fmt.sites = []}

// -----

// expected-error @below {{'fmt.operand_role' takes 'weight', 'activation' or 'gradient', but got "weights"}}
func.func private @main(f32 {fmt.operand_role = "weights"})

// -----

// expected-error @below {{'fmt.proxy' takes a float type of at most 64 bits, but got i16}}
func.func private @main() -> (f32 {fmt.proxy = i16})

// -----

func.func @main(%x: f32) {
  // expected-error @below {{'fmt.once' belongs on a tensor.extract}}
  %0 = arith.negf %x {fmt.once} : f32
  return
}

// -----

!h = !fmt.float<#fmt.format<"h", exponent = 5, mantissa = 10, bias = 15>>
func.func @main(%x: f32) {
  // expected-error @below {{'fmt.operand_formats' takes a format or unit for each operand}}
  %0 = fmt.add %x, %x {fmt.operand_formats = [unit]} : f32, f32 to !h
  return
}
