"""The PyTorch front end. Only this package imports PyTorch and torch-mlir."""
