// DXC 1.9.2607: crash
// A `switch` on a literal bool.
// Signature: assertion `selectorType->getKind() == SpirvType::TK_Integer` in visitInstruction
// Priority: 3
// Confirmed: its assertion
[numthreads(1, 1, 1)]
void main() {
  switch (false) {}
}
