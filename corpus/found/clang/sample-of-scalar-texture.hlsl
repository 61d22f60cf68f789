// Clang 23.1.3: invalid
// `SampleGrad` of a `Texture2D<float>` has a scalar as its result.
// Signature: Expected Result Type to be _ or _ vector type: OpImageSampleExplicitLod
// Priority: 2
// Confirmed: spirv-val
SamplerState b;
Texture2D<float> c;
RWStructuredBuffer<int> d;
[numthreads(1, 1, 1)]
void main() { d[0] = c.SampleGrad(b, 0, 0, 0); }
