// Slang 2026.14.1: invalid
// A `sample` input brings no `SampleRateShading` capability.
// Signature: capability: OpDecorate: Sample needs the capability SampleRateShading
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: stage pixel
int main(sample float c : C) : SV_Target0 { return c; }
