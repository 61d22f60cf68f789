// Slang 2026.14.1: wrong-code
// A swizzle of a swizzle as an `inout` argument passes the wrong components.
// Signature: values differ with out-component, mutating-method, implicit-this, group-method, swizzle-store, swizzle-index, aggregate-copy
// Priority: 1
// Confirmed: lavapipe
// Like: https://github.com/shader-slang/slang/issues/12768
// hlslsmith: input b = [0, 78]
struct S {
  int m;
  int3 n;
  void f(inout uint2 p) { m = p.xy[1]; }
  void g() {
    uint3 v = n;
    f(v.zyx.xz);
  }
};
RWStructuredBuffer<S> b;
groupshared S c;
[numthreads(1, 1, 1)]
void main() {
  c = b[0];
  c.g();
  b[0] = c;
}
