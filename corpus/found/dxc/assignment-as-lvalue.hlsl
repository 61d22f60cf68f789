// DXC 1.9.2607: crash
// An assignment is assigned to.
// Signature: assertion `getValueKind() == VK_LValue` in ClassifyImpl
// Priority: 3
// Confirmed: its assertion
[numthreads(1, 1, 1)]
void main() {
  int v;
  (v = 0) = 0;
}
