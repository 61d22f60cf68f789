// DXC 1.9.2607: invalid
// A swizzle of a bool vector, through `this` in a buffer, shuffles words as bools.
// Signature: composite: OpVectorShuffle: the operands do not fit the result type
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: stage pixel
struct R {
  bool4 n;
  int o;
  void f() { o = 1 & n.rb; }
};
RWStructuredBuffer<R> b;
void main() { b[0].f(); }
