// DXC 1.9.2607: crash
// SPIRV-Tools folds a vector with an undefined component.
// Signature: assertion `false && "VectorConst should only has ScalarConst or NullConst as " "components"` in FoldVectors
// Priority: 3
// Confirmed: its assertion
struct S {
  int2 m;
  int f() {
    int2 v = 0;
    if (v[0]) return 1;
    v = m.yx & 0;
    return 0;
  }
};
static S b;
RWStructuredBuffer<int> c;
[numthreads(1, 1, 1)]
void main() { c[0] = b.f(); }
