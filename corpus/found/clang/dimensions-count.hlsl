// Clang 23.1.3: crash
// `GetDimensions` of a structured buffer cannot be selected.
// Signature: error in backend: cannot select: G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.spv.resource.getdimensions.x)
// Priority: 2
// Confirmed: its crash
// Upstream: https://github.com/llvm/llvm-project/issues/164008
RWStructuredBuffer<int> b;
[numthreads(1, 1, 1)]
void main() {
  int v;
  b.GetDimensions(b[0], v);
}
