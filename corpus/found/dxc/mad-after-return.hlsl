// DXC 1.9.2607: crash
// `mad` in unreachable code.
// Signature: assertion `def && "Definition is not registered."` in AnalyzeInstUse
// Priority: 3
// Confirmed: its assertion
RWStructuredBuffer<int> b;
[numthreads(1, 1, 1)]
void main() {
  return;
  mad(0, 0, 0);
}
