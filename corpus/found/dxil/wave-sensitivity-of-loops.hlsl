// DXC (DXIL) 1.9.2607: crash
// Wave sensitivity analysis does not finish on two loops after a quad intrinsic.
// Signature: assertion `false && "Wave sensitivity analysis exited without finding " "results for all instructions"` in Analyze
// Priority: 3
// Confirmed: its assertion
// hlslsmith: stage pixel
SamplerComparisonState b;
TextureCubeArray c;
RWStructuredBuffer<int> d;
void main() {
  QuadReadLaneAt(0, 0);
  int s = 0;
  while (s < 3) {
    s++;
    d[0] = c.SampleCmp(b, 0, 0) + d[0];
  }
  for (int j = 0; j < 1; j = j + d[0]) d[0] = 1;
}
