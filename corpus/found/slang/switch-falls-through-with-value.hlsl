// Slang 2026.14.1: invalid
// A case that sets a struct and falls through branches into the middle of the next.
// Signature: structured-control-flow: OpSwitch: a case branches into another's middle
// Priority: 2
// Confirmed: spirv-val
// Upstream: https://github.com/shader-slang/slang/issues/9397
struct S { int m; };
struct R { S o; S l[1]; };
RWStructuredBuffer<S> c;
[numthreads(1, 1, 1)]
void main() {
  R b = {{0}, {{0}}};
  S u = b.l[0];
  switch (select(((float2)1)[0], 0, 0)) {
    case 1: u = b.o;
    case 0:;
  }
  c[0] = u;
}
