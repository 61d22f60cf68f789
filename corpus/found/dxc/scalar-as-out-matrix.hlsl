// DXC 1.9.2607: crash
// A scalar is the argument for an `out` matrix.
// Signature: assertion `isMat && numRows == toNumRows && numCols == toNumCols` in castToInt
// Priority: 3
// Confirmed: its assertion
void fill(out int3x3 matrix_value) { matrix_value = 1; }
[numthreads(1, 1, 1)]
void main() {
  int corner;
  fill(corner);
}
