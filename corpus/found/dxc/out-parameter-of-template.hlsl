// DXC 1.9.2607: crash
// A function template with an `out` parameter and a local.
// Signature: assertion `idx.hasValue()` in UninitializedValues.cpp
// Priority: 3
// Confirmed: its assertion
// Upstream: https://github.com/microsoft/DirectXShaderCompiler/issues/5293
template <typename U> void f(out U p) {
  p = 0;
  int v;
}
[numthreads(1, 1, 1)]
void main() {
  int u;
  f<int>(u);
}
