// DXC 1.9.2607: invalid
// A function that returns from both arms of an `if` is inlined into the step of a loop with its `OpUnreachable`.
// Signature: structured-control-flow: OpUnreachable: it leaves a continue construct before the back edge
// Priority: 2
// Confirmed: spirv-val
// Like: https://github.com/KhronosGroup/SPIRV-Tools/issues/2433
RWTexture2D<int> b;
int f(int p) {
  if (p) return 0;
  else return 1;
}
[numthreads(1, 1, 1)]
void main() {
  for (int v = 0; v < 1; v = f(b[(int2)0])) b[(int2)0] = 0;
}
