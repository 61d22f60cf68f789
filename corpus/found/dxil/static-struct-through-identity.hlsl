// DXC (DXIL) 1.9.2607: invalid
// A `static` struct that is assigned the result of a function of itself becomes undefined.
// Signature: Assignment of undefined values to UAV.
// Priority: 2
// Confirmed: its validator
template <typename T> T f(T p) { return p; }
struct R { int m; };
static R b = {0};
RWStructuredBuffer<R> c;
[numthreads(1, 1, 1)]
void main() {
  b = f<R>(b);
  c[0] = b;
}
