// The sum of the exponentials of each row, which docs/design.md follows.
func.func @main(%x: tensor<8x64xf32>) -> tensor<8xf32> {
  %exp = math.exp %x : tensor<8x64xf32>
  %zeros = arith.constant dense<0.0> : tensor<8xf32>
  %sums = linalg.reduce { arith.addf } ins(%exp : tensor<8x64xf32>)
      outs(%zeros : tensor<8xf32>) dimensions = [1]
  return %sums : tensor<8xf32>
}
