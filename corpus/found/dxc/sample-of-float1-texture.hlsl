// DXC 1.9.2607: crash
// `SampleGrad` of a `Texture1D<float1>`.
// Signature: assertion `vecType->isBuiltinType() || vecType->isDependentType()` in getExtVectorType
// Priority: 3
// Confirmed: its assertion
SamplerState b;
Texture1D<float1> c;
[numthreads(1, 1, 1)]
void main() { c.SampleGrad(b, 0, 0, 0); }
