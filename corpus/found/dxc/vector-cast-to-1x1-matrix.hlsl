// DXC 1.9.2607: crash
// A vector is cast to a matrix of one element.
// Signature: assertion `isMat && rowCount == 2 && colCount == 2` in doCastExpr
// Priority: 3
// Confirmed: its assertion
[numthreads(1, 1, 1)]
void main() { (uint1x1)(uint2)5; }
