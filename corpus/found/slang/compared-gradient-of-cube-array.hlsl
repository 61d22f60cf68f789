// Slang 2026.14.1: crash
// `SampleCmpGrad` of a `TextureCubeArray`.
// Signature: assertion failed
// Priority: 2
// Confirmed: its assertion
// hlslsmith: flags -T cs_6_8
SamplerComparisonState b;
TextureCubeArray c;
RWStructuredBuffer<int> d;
[numthreads(1, 1, 1)]
void main() { d[0] = c.SampleCmpGrad(b, 0, 0, 0, 0); }
