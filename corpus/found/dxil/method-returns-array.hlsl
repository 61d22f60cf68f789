// DXC (DXIL) 1.9.2607: invalid
// A method returns an array, which also crashes several passes.
// Signature: Pointer type bitcast must be have same size.
// Priority: 2
// Confirmed: its validator
struct R {
  int m[4];
  int f()[4] {
    m[0] = 0;
    return m;
  }
};
[numthreads(1, 1, 1)]
void main() {
  R v;
  v.f();
}
