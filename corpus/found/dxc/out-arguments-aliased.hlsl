// DXC 1.9.2607: wrong-code
// Two `out` arguments that name one variable are passed by address.
// Signature: values differ with out-alias
// Priority: 1
// Confirmed: lavapipe
// Upstream: https://github.com/microsoft/DirectXShaderCompiler/issues/5158
RWStructuredBuffer<int> b;
int f(out int p, out int q) {
  p = 1;
  q = 0;
  return p;
}
[numthreads(1, 1, 1)]
void main() {
  int v;
  b[0] = f(v, v);
}
